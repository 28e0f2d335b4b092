//! Masks identity numbers in the cells that a profile, a review or a report quotes.

use std::mem::discriminant;

use domain::{
    api::Mapping,
    form::FieldType,
    presentation::ColumnTarget,
    values::{Currency, IdentityNumber, Money, ParseInput},
};

use super::{
    dates::is_date,
    headers::match_header,
    plan::{FieldSource, ImportPlan},
    profile::strip_column_suffix,
};
use crate::infra::spreadsheet::SheetRow;

/// In characters.
pub(super) const MAX_SAMPLE_LENGTH: usize = 60;
/// Text with this many digits may be an identity number.
const MIN_DIGITS_OF_NUMBER: usize = 7;
/// So may a mix of letters and this many digits, such as a passport's number.
const MIN_DIGITS_OF_ALPHANUMERIC_CODE: usize = 5;
/// A code with more digits is as likely to be a passport's number.
const MAX_DIGITS_OF_CODE: usize = 5;
/// A code that many rows repeat may have this many, which is fewer than an SSN has.
const MAX_DIGITS_OF_REPEATED_CODE: usize = 8;
/// The digits of the largest valid amount.
const MAX_DIGITS_OF_AMOUNT: usize = 12;
/// In bytes. A shorter cell may occur in a message by chance.
const MIN_QUOTED_CELL_LENGTH: usize = 5;

/// Which cells of a column are masked. An SSN with its dashes and a valid resident ID always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Redaction {
    /// All, because the header or the mapping says that they are identity numbers.
    Identity,
    /// No others, because the header and the mapping agree that they are something else.
    Confirmed,
    /// Any that may be an identity number, unless it has at most `max_digit_count` digits.
    Code { max_digit_count: usize },
    /// Any that may be an identity number, unless it is a multiple of 10,000.
    Amount,
    /// Any that may be an identity number, unless it is a valid date.
    Date,
    /// Any that may be an identity number.
    Unconfirmed,
}

impl Redaction {
    /// Returns the redaction of the column with `header`, which is mapped to `target` or is ignored.
    pub fn for_column(header: &str, target: Option<ColumnTarget>) -> Self {
        let header_type = match_header(strip_column_suffix(header)).map(|header| header.target.field.field_type);
        let mapped_type = target.map(|target| target.field.field_type);
        match (header_type, mapped_type) {
            (Some(FieldType::Identity), _) | (_, Some(FieldType::Identity)) => Self::Identity,
            (Some(header_type), Some(mapped_type)) if discriminant(&header_type) == discriminant(&mapped_type) => {
                Self::Confirmed
            }
            (_, Some(FieldType::Choice(_) | FieldType::Boolean)) => Self::Code {
                max_digit_count: MAX_DIGITS_OF_CODE,
            },
            (_, Some(FieldType::Money)) => Self::Amount,
            (_, Some(FieldType::Date)) => Self::Date,
            _ => Self::Unconfirmed,
        }
    }

    /// Returns the redaction for a column whose values repeat, as identity numbers don't.
    pub fn for_repeated_values(self) -> Self {
        match self {
            Self::Code { .. } => Self::Code {
                max_digit_count: MAX_DIGITS_OF_REPEATED_CODE,
            },
            other => other,
        }
    }

    /// Returns whether the header, the mapping or its own shape says that the cell `text` is an identity number.
    pub fn is_identity_number(self, text: &str) -> bool {
        !text.is_empty()
            && (self == Self::Identity || IdentityNumber::is_dashed_ssn(text) || IdentityNumber::is_resident_id(text))
    }

    /// Returns whether the cell `text` is masked.
    pub fn must_mask(self, text: &str) -> bool {
        if self.is_identity_number(text) {
            return true;
        }
        let is_exempt = match self {
            Self::Confirmed => true,
            Self::Code { max_digit_count } => count_digits(text) <= max_digit_count,
            Self::Amount => text.ends_with("0000") && count_digits(text) <= MAX_DIGITS_OF_AMOUNT,
            Self::Date => is_date(text),
            Self::Identity | Self::Unconfirmed => false,
        };
        !is_exempt && may_be_identity_number(text)
    }

    /// Returns the mask of the cell `text`, or else its first `max_length` characters.
    pub fn redact_cell(self, text: &str, max_length: usize) -> String {
        if self.must_mask(text) {
            return mask_identity_number(text);
        }
        text.chars().take(max_length).collect()
    }
}

impl FieldSource {
    /// Returns whether any of this field's cells in `row` is masked.
    pub fn has_masked_cell(&self, row: &SheetRow) -> bool {
        self.columns
            .iter()
            .any(|column| column.redaction.must_mask(row.get_cell(column.index)))
    }

    /// Returns `text`, in which each masked cell of this field in `row` is replaced by its mask.
    pub fn redact_quoted_cells(&self, mut text: String, row: &SheetRow) -> String {
        for column in &self.columns {
            let cell = row.get_cell(column.index);
            if cell.len() >= MIN_QUOTED_CELL_LENGTH && column.redaction.must_mask(cell) {
                text = mask_quotations(&text, cell);
            }
        }
        text
    }
}

impl ImportPlan {
    /// Returns `text`, in which each masked cell of `rows` other than a policy number is replaced by its mask.
    pub(super) fn redact_quoted_cells(&self, mut text: String, rows: &[SheetRow]) -> String {
        for row in rows {
            for source in &self.sources[1..] {
                text = source.redact_quoted_cells(text, row);
            }
        }
        text
    }

    /// Returns `number`, the policy number in `row`, or its mask if it is read from an identity number. A number that
    /// only may be one stays, since nothing else says which policy a finding is about.
    pub(super) fn redact_policy_number(&self, number: String, row: &SheetRow) -> String {
        let mut columns = self.get_number_source().columns.iter();
        if columns.any(|column| column.redaction.is_identity_number(row.get_cell(column.index))) {
            return mask_identity_number(&number);
        }
        number
    }
}

/// Replaces each constant of `mapping` that is the mask of the one in `previous`, since a page has only the mask.
pub fn restore_masked_constants(mapping: &mut Mapping, previous: &Mapping) {
    for (path, text) in &mut mapping.constants {
        if let Some(previous_text) = previous.constants.get(path)
            && *text == mask_identity_number(previous_text)
        {
            text.clone_from(previous_text);
        }
    }
}

/// Returns `text` cut to [`MAX_SAMPLE_LENGTH`], or masked if it may be an identity number. Before a column is mapped,
/// nothing but its text says what it holds.
pub(super) fn redact_sample(text: &str) -> String {
    Redaction::Unconfirmed.redact_cell(text, MAX_SAMPLE_LENGTH)
}

/// Returns the mask that a page would show for the identity number `text`.
pub(super) fn mask_identity_number(text: &str) -> String {
    let number = IdentityNumber::parse(text).unwrap_or_default();
    number.to_masked().as_str().to_owned()
}

/// Returns `text` with the mask of `cell` in place of `cell`, and of each amount or phone number that has its digits.
fn mask_quotations(text: &str, cell: &str) -> String {
    let mask = mask_identity_number(cell);
    let mut masked_text = text.replace(cell, &mask);
    let cell_digits = extract_digits(cell);
    let significant_digits = cell_digits.trim_start_matches('0');
    if significant_digits.len() < MIN_DIGITS_OF_NUMBER {
        return masked_text;
    }
    for number in text.split(|character: char| !character.is_ascii_digit() && !"+(), .-".contains(character)) {
        if extract_digits(number).contains(significant_digits) {
            masked_text = masked_text.replace(number.trim(), &mask);
        }
    }
    masked_text
}

fn extract_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// Returns the number of digits in `text`, of any script.
pub(super) fn count_digits(text: &str) -> usize {
    text.chars().filter(|character| character.is_numeric()).count()
}

fn may_be_identity_number(text: &str) -> bool {
    let digit_count = count_digits(text);
    let is_alphanumeric_code = digit_count >= MIN_DIGITS_OF_ALPHANUMERIC_CODE
        && digit_count < text.len()
        && text.chars().all(|character| character.is_ascii_alphanumeric());
    if digit_count < MIN_DIGITS_OF_NUMBER && !is_alphanumeric_code {
        return false;
    }
    let is_only_digits = text.chars().all(char::is_numeric);
    is_only_digits || !(is_date(text) || is_amount(text))
}

fn is_amount(text: &str) -> bool {
    text.contains(['.', ',']) && Money::parse(text, Currency::default()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_redaction(header: &str, path: &str) -> Redaction {
        Redaction::for_column(header, ColumnTarget::from_path(path))
    }

    #[test]
    fn masks_identity_numbers_but_not_dates_or_amounts() {
        for text in ["123-45-6789", "19800301", "E12345678"] {
            assert!(redact_sample(text).contains('•'), "{text}");
        }
        for text in ["1980-03-01", "01/03/1980", "500,000.00", "Term 20"] {
            assert_eq!(redact_sample(text), text);
        }
    }

    #[test]
    fn masks_identity_numbers_under_an_unknown_header_for_every_field() {
        for target in ColumnTarget::list_mappable(&[0], &[0]) {
            let redaction = Redaction::for_column("XQ7", Some(target));
            for text in ["123-45-6789", "123456789", "E12345678", "11010519491231002X"] {
                assert!(redaction.must_mask(text), "{text} as {}", target.to_path());
            }
        }
    }

    #[test]
    fn shows_a_value_that_the_header_or_its_own_shape_explains() {
        for (header, path, text) in [
            ("Policy No", "number", "10009854"),
            ("Plan type", "coverage.items[0].kind", "TL2010001"),
            ("XQ7", "coverage.items[0].kind", "TL20100"),
            ("XQ7", "coverage.items[0].sum_insured", "1000000"),
            ("XQ7", "issued_on", "20200301"),
        ] {
            assert!(!get_redaction(header, path).must_mask(text), "{text}");
        }
        assert!(get_redaction("SSN", "status").must_mask("A1234"));
        assert!(get_redaction("Phone", "basic.owner.phone").must_mask("123-45-6789"));
    }
}
