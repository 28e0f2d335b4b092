//! Phone numbers, with their extensions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ParseInput, normalize_text};
use crate::error::ValidationError;

/// The characters that separate groups of digits.
const SEPARATORS: [char; 5] = [' ', '-', '.', '(', ')'];
/// The lowercase words that introduce an extension. A word comes before any word that it contains.
const EXTENSION_MARKERS: [&str; 9] = ["extension", "ext", "x", "#", "转分机", "分机号", "分机", "转", "轉"];
const MAX_EXTENSION_DIGITS: usize = 6;
/// The E.164 country codes of two digits. `1` and `7` have one digit, and all others have three.
const TWO_DIGIT_COUNTRY_CODES: [u8; 44] = [
    20, 27, 30, 31, 32, 33, 34, 36, 39, 40, 41, 43, 44, 45, 46, 47, 48, 49, 51, 52, 53, 54, 55, 56, 57, 58, 60, 61, 62,
    63, 64, 65, 66, 81, 82, 84, 86, 90, 91, 92, 93, 94, 95, 98,
];
/// The country codes after which a leading zero is part of the number, as in Italy.
const SIGNIFICANT_ZERO_COUNTRY_CODES: [&str; 7] = ["39", "225", "229", "241", "242", "378", "379"];

/// A phone number as digits, with a leading `+` if it has a country code. An extension follows an `x`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Phone(String);

impl ParseInput for Phone {
    /// Every stored number parses to itself, so saving a form never changes a number that was not edited.
    fn parse(text: &str) -> Result<Self, ValidationError> {
        let text = normalize_text(text).to_ascii_lowercase();
        let (number, extension) = split_extension(&text);
        let number = join_groups(number);
        if !is_digits(number.strip_prefix('+').unwrap_or(&number), 5, 15) {
            return Err(ValidationError::BadPhone);
        }
        match extension {
            None => Ok(Self(number)),
            Some(extension) if is_digits(extension, 1, MAX_EXTENSION_DIGITS) => {
                Ok(Self([&number, "x", extension].concat()))
            }
            Some(_) => Err(ValidationError::BadPhone),
        }
    }
}

impl Phone {
    /// Returns the stored form, such as `+16085550100x11`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the number without its extension.
    pub fn get_main_number(&self) -> &str {
        self.0.split_once('x').map_or(&self.0, |(number, _)| number)
    }

    /// Returns the digits of the extension, if there is one.
    pub fn get_extension(&self) -> Option<&str> {
        self.0.split_once('x').map(|(_, extension)| extension)
    }

    /// Returns the number with a space before its extension. A Chinese mobile or North American number with a country
    /// code also gets spaces between its conventional groups.
    pub fn format_grouped(&self) -> String {
        let number = self.get_main_number();
        let space_indexes: &[usize] = match (number.as_bytes(), number.len()) {
            ([b'+', b'8', b'6', b'1', ..], 14) => &[10, 6, 3],
            ([b'+', b'1', ..], 12) => &[8, 5, 2],
            _ => &[],
        };
        let mut formatted = self.0.replace('x', " x");
        for &index in space_indexes {
            formatted.insert(index, ' ');
        }
        formatted
    }
}

fn is_digits(text: &str, min_length: usize, max_length: usize) -> bool {
    (min_length..=max_length).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits at an extension marker, or before a last group of digits that follows a complete number.
fn split_extension(text: &str) -> (&str, Option<&str>) {
    for marker in EXTENSION_MARKERS {
        if let Some((number, extension)) = text.split_once(marker) {
            let number = number.trim_end_matches([' ', ',', ';']);
            return (number, Some(extension.trim_matches([' ', '-', '.', ':', '=', ')'])));
        }
    }
    match text.rsplit_once(['-', ' ']) {
        Some((number, last_group)) if is_digits(last_group, 1, MAX_EXTENSION_DIGITS) && is_complete_number(number) => {
            (number, Some(last_group))
        }
        _ => (text, None),
    }
}

/// Whether `text` has all the digits of a Chinese or North American number.
fn is_complete_number(text: &str) -> bool {
    let number = join_groups(text);
    if let Some(international) = number.strip_prefix('+').or(number.strip_prefix("00")) {
        return match international.strip_prefix("86") {
            Some(national) => is_chinese_landline(national) || is_chinese_mobile(national),
            None => international.starts_with('1') && international.len() == 11,
        };
    }
    if let Some(national) = number.strip_prefix('0') {
        return is_chinese_landline(national);
    }
    let group_lengths: Vec<usize> = split_groups(text).map(str::len).collect();
    let is_local_landline = group_lengths == [8] && !number.starts_with('1');
    is_local_landline || is_chinese_mobile(&number) || matches!(group_lengths[..], [3, 3, 4] | [1, 3, 3, 4])
}

/// Whether `national`, which has an area code and no trunk zero, has the length of a Chinese landline number.
fn is_chinese_landline(national: &str) -> bool {
    match national.as_bytes() {
        [b'1', b'0', subscriber @ ..] | [b'2', _, subscriber @ ..] => subscriber.len() == 8,
        [b'3'..=b'9', _, _, subscriber @ ..] => matches!(subscriber.len(), 7 | 8),
        _ => false,
    }
}

fn is_chinese_mobile(national: &str) -> bool {
    national.len() == 11 && matches!(national.as_bytes(), [b'1', b'3'..=b'9', ..])
}

fn split_groups(text: &str) -> impl Iterator<Item = &str> {
    text.split(SEPARATORS).filter(|group| !group.is_empty())
}

/// Removes the separators, and a trunk zero that follows a separated country code, as in `+44 (0)20`.
fn join_groups(text: &str) -> String {
    let mut number = String::new();
    let mut is_past_trunk_zero = false;
    for group in split_groups(text) {
        match group.strip_prefix('0') {
            Some(rest) if !is_past_trunk_zero && has_trunk_zero(&number) => {
                number.push_str(rest);
                is_past_trunk_zero = true;
            }
            _ => number.push_str(group),
        }
    }
    number
}

/// Whether `prefix` is a complete country code, with its `+` or `00`, after which a zero is never dialed.
fn has_trunk_zero(prefix: &str) -> bool {
    let Some(code) = prefix.strip_prefix('+').or(prefix.strip_prefix("00")) else {
        return false;
    };
    if !is_digits(code, 2, 3) || code.starts_with(['0', '1', '7']) || SIGNIFICANT_ZERO_COUNTRY_CODES.contains(&code) {
        return false;
    }
    let is_two_digit_code = code[..2]
        .parse()
        .is_ok_and(|start| TWO_DIGIT_COUNTRY_CODES.contains(&start));
    is_two_digit_code == (code.len() == 2)
}
