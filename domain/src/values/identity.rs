//! Identity documents: their validation and their masking.

mod recognition;

use std::fmt;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ParseInput, choices, normalize_text};
use crate::error::ValidationError;

const MASK: char = '•';

/// A number of this many characters or more may be a resident ID. Most of its digits follow from the birth date
/// that is displayed beside it, so its mask shows one character.
const LONG_NUMBER_LENGTH: usize = 15;

/// The lengths of a resident ID. The older one has neither the century of the birth date, which is 19, nor a check
/// character.
const RESIDENT_ID_LENGTH: usize = 18;
const OLDER_RESIDENT_ID_LENGTH: usize = 15;

/// Separates a mask from its revision in a form's text.
const REVISION_SEPARATOR: char = '#';

choices!(
    /// The type of an identity document.
    IdentityKind {
        ResidentId = "resident_id" resident_id,
        Ssn = "ssn" ssn,
        Itin = "itin" itin,
        Passport = "passport" passport,
        Other = "other" other_document,
    }
);

choices!(
    /// A person's sex, as an identity document records it.
    Sex {
        Female = "female" female,
        Male = "male" male,
    }
);

/// The number of an identity document. Responses contain it masked, such as `•••••0481`.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct IdentityNumber(String);

impl IdentityNumber {
    /// What every mask starts with, whatever the length of its number.
    pub const MASK_PREFIX: &str = "•••••";

    /// Returns the number, or its mask if it is masked.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is a mask and not a full number.
    pub fn is_masked(&self) -> bool {
        self.0.contains(MASK)
    }

    /// Returns the mask. It shows at most the last four characters, never more than half, and not the length.
    /// A number of `LONG_NUMBER_LENGTH` characters or more shows one.
    pub fn to_masked(&self) -> Self {
        let is_long = self.0.chars().count() >= LONG_NUMBER_LENGTH;
        self.mask_except_last(if is_long { 1 } else { 4 })
    }

    /// Whether this mask matches `stored`, which may be full or masked. A long number also matches a mask of its
    /// last four characters, which exported files and drafts contain.
    pub fn is_mask_of(&self, stored: &Self) -> bool {
        if stored.is_masked() {
            return self.0.ends_with(stored.0.trim_start_matches(MASK));
        }
        *self == stored.to_masked() || *self == stored.mask_except_last(4)
    }

    /// Returns the kind of document that has numbers of this shape, or `Other`. The number may still be invalid.
    pub fn infer_kind(&self) -> IdentityKind {
        let number = self.as_str();
        match number.len() {
            RESIDENT_ID_LENGTH if Identity::compute_check_character(number).is_some() => IdentityKind::ResidentId,
            OLDER_RESIDENT_ID_LENGTH if ResidentId::from_number(number).is_some() => IdentityKind::ResidentId,
            9 if is_valid_itin(number) => IdentityKind::Itin,
            9 if is_digits(number) => IdentityKind::Ssn,
            _ => IdentityKind::Other,
        }
    }

    /// Returns the same resident ID in its other length: 18 characters for 15 digits, or the reverse. Returns `None` if
    /// this is no valid resident ID, or its holder was not born in the 1900s.
    pub fn convert_resident_id(&self) -> Option<Self> {
        let number = self.as_str();
        ResidentId::from_number(number)?;
        if number.len() == OLDER_RESIDENT_ID_LENGTH {
            return expand_older_resident_id(number).map(Self);
        }
        let without_century = number[6..17].strip_prefix("19")?;
        Some(Self([&number[..6], without_century].concat()))
    }

    fn mask_except_last(&self, max_visible_count: usize) -> Self {
        if self.is_masked() {
            return self.clone();
        }
        let length = self.0.chars().count();
        let hidden_count = length - (length / 2).min(max_visible_count);
        Self(
            Self::MASK_PREFIX
                .chars()
                .chain(self.0.chars().skip(hidden_count))
                .collect(),
        )
    }
}

impl ParseInput for IdentityNumber {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        let (text, _revision) = Identity::split_revision(text);
        let number = normalize_text(text)
            .replace([' ', '-', '(', ')', '.', '/'], "")
            .to_ascii_uppercase();
        let is_allowed = |character: char| character.is_alphanumeric() || character == MASK;
        if !(3..=40).contains(&number.chars().count()) || !number.chars().all(is_allowed) {
            return Err(ValidationError::BadIdentity);
        }
        Ok(Self(number))
    }
}

/// Writes the mask, so that no log line contains the full number.
impl fmt::Debug for IdentityNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.to_masked().0)
    }
}

/// An identity document of a party or a beneficiary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub kind: IdentityKind,
    pub number: IdentityNumber,
    /// Accompanies a masked `number`. Within one policy, two masks have the same revision only if they hide the same
    /// number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
}

impl Identity {
    /// Returns the text that a form holds for `number`. A mask includes its `revision` there, so that a merge
    /// compares both, and an edit replaces both.
    pub fn join_revision(number: &str, revision: &str) -> String {
        if number.contains(MASK) {
            format!("{number}{REVISION_SEPARATOR}{revision}")
        } else {
            number.to_owned()
        }
    }

    /// Splits a form's `text` into the number and, if it is a mask that has one, the revision.
    pub fn split_revision(text: &str) -> (&str, Option<&str>) {
        match text.split_once(REVISION_SEPARATOR) {
            Some((mask, revision)) if mask.contains(MASK) => (mask, Some(revision)),
            _ => (text, None),
        }
    }

    /// Whether this masked document matches `stored`. Revisions are compared if both have one.
    pub fn is_mask_of(&self, stored: &Self) -> bool {
        match (&self.revision, &stored.revision) {
            (Some(actual), Some(expected)) => actual == expected && self.number == stored.number,
            _ => self.number.is_mask_of(&stored.number),
        }
    }

    /// Whether `other` is this document. A resident ID is the same in both of its lengths.
    pub fn is_same_document(&self, other: &Self) -> bool {
        let are_resident_ids = self.kind == IdentityKind::ResidentId && other.kind == IdentityKind::ResidentId;
        self == other || (are_resident_ids && self.number.convert_resident_id().as_ref() == Some(&other.number))
    }

    /// Returns the GB 11643 check character for the first 17 of `digits`, or `None` if one of them is not a digit.
    pub fn compute_check_character(digits: &str) -> Option<char> {
        const WEIGHTS: [u32; 17] = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2];
        const CHECK_CHARACTERS: &[u8; 11] = b"10X98765432";
        let mut sum = 0;
        for (digit, weight) in digits.chars().zip(WEIGHTS) {
            sum += digit.to_digit(10)? * weight;
        }
        Some(char::from(CHECK_CHARACTERS[(sum % 11) as usize]))
    }

    /// Returns the birth date that a valid, unmasked resident ID encodes, or `None` for any other document.
    pub fn get_birth_date(&self) -> Option<NaiveDate> {
        if self.kind != IdentityKind::ResidentId {
            return None;
        }
        Some(ResidentId::from_number(self.number.as_str())?.born_on)
    }

    /// Returns the error if this document is invalid, or contradicts `born_on` or `sex`. A masked number has no
    /// error: the server validates the full number.
    pub fn find_error(&self, born_on: Option<NaiveDate>, sex: Option<Sex>) -> Option<ValidationError> {
        if self.number.is_masked() {
            return None;
        }
        let number = self.number.as_str();
        match self.kind {
            IdentityKind::ResidentId => find_resident_id_error(number, born_on, sex),
            IdentityKind::Ssn if is_valid_itin(number) => Some(ValidationError::ItinAsSsn),
            IdentityKind::Ssn if !is_valid_ssn(number) => Some(ValidationError::BadSsn),
            IdentityKind::Itin if !is_valid_itin(number) => Some(ValidationError::BadItin),
            IdentityKind::Ssn | IdentityKind::Itin | IdentityKind::Passport | IdentityKind::Other => None,
        }
    }
}

/// The data that a Chinese resident ID encodes.
struct ResidentId {
    born_on: NaiveDate,
    sex: Sex,
}

impl ResidentId {
    /// Returns `None` if the length, the check character or the birth date of `number` is invalid.
    fn from_number(number: &str) -> Option<Self> {
        if number.len() == OLDER_RESIDENT_ID_LENGTH {
            return Self::from_number(&expand_older_resident_id(number)?);
        }
        if number.len() != RESIDENT_ID_LENGTH || !number.is_ascii() {
            return None;
        }
        if !number.ends_with(Identity::compute_check_character(number)?) {
            return None;
        }
        let is_sequence_odd = number.as_bytes()[16] % 2 == 1;
        Some(Self {
            born_on: NaiveDate::parse(&number[6..14]).ok()?,
            sex: if is_sequence_odd { Sex::Male } else { Sex::Female },
        })
    }
}

/// Returns the 18 characters that replaced the 15 of `number`, or `None` unless those are all digits.
fn expand_older_resident_id(number: &str) -> Option<String> {
    let (region, birth_and_sequence) = number.split_at_checked(6)?;
    let mut expanded = [region, "19", birth_and_sequence].concat();
    expanded.push(Identity::compute_check_character(&expanded)?);
    Some(expanded)
}

fn find_resident_id_error(number: &str, born_on: Option<NaiveDate>, sex: Option<Sex>) -> Option<ValidationError> {
    let Some(encoded) = ResidentId::from_number(number) else {
        return Some(ValidationError::BadResidentId);
    };
    if born_on.is_some_and(|born_on| born_on != encoded.born_on) {
        return Some(ValidationError::IdentityBirthDate);
    }
    if sex.is_some_and(|sex| sex != encoded.sex) {
        return Some(ValidationError::IdentitySex);
    }
    None
}

fn is_digits(number: &str) -> bool {
    number.bytes().all(|byte| byte.is_ascii_digit())
}

/// An ITIN starts with 9, and its fourth and fifth digits are in the ranges that the IRS assigns.
fn is_valid_itin(number: &str) -> bool {
    number.len() == 9
        && is_digits(number)
        && number.starts_with('9')
        && matches!(number[3..5].parse::<u8>(), Ok(50..=65 | 70..=88 | 90..=92 | 94..=99))
}

fn is_valid_ssn(number: &str) -> bool {
    number.len() == 9
        && is_digits(number)
        && !["000", "666", "9"].iter().any(|area| number.starts_with(area))
        && &number[3..5] != "00"
        && &number[5..] != "0000"
}
