//! Parses the fields of a form, and collects every violation instead of stopping at the first.

use super::{FieldPath, FieldValues, RowId, Violation};
use crate::{
    error::ValidationError,
    values::{Currency, Money, ParseInput, is_blank, sanitize_text},
};

/// Reads the form-level fields or one row. An invalid field reads as its type's default, so that the rules can still
/// be applied to the other fields.
pub(crate) struct FormReader<'a> {
    values: &'a FieldValues,
    row_id: Option<RowId>,
    violations: &'a mut Vec<Violation>,
}

impl<'a> FormReader<'a> {
    /// Returns a reader of `values`, which belong to the row `row_id`. It appends to `violations`.
    pub fn new(values: &'a FieldValues, row_id: Option<RowId>, violations: &'a mut Vec<Violation>) -> Self {
        Self {
            values,
            row_id,
            violations,
        }
    }

    /// Returns the trimmed text of `field`, which is empty if it has no visible character.
    pub fn get_text(&self, field: &str) -> &'a str {
        let text = self.values.get_text(field);
        if is_blank(text) { "" } else { text.trim() }
    }

    /// Records `error` at `field`.
    pub fn reject_field(&mut self, field: &str, error: ValidationError) {
        let path = FieldPath::new(self.row_id, field);
        self.violations.push(Violation::new(path, error));
    }

    /// Returns the value of `field`, or `None` if it is empty or invalid.
    pub fn read_optional<T: ParseInput>(&mut self, field: &str) -> Option<T> {
        self.parse_field(field, T::parse)
    }

    /// Returns the value of `field`. If it is empty or invalid, records a violation and returns the default.
    pub fn read_required<T: ParseInput + Default>(&mut self, field: &str) -> T {
        self.require_field(field);
        self.read_optional(field).unwrap_or_default()
    }

    /// As [`Self::read_optional`], for an amount in `currency`.
    pub fn read_optional_money(&mut self, field: &str, currency: Currency) -> Option<Money> {
        self.parse_field(field, |text| Money::parse(text, currency))
    }

    /// As [`Self::read_required`], for an amount in `currency`.
    pub fn read_required_money(&mut self, field: &str, currency: Currency) -> Money {
        self.require_field(field);
        self.read_optional_money(field, currency).unwrap_or_default()
    }

    fn require_field(&mut self, field: &str) {
        if self.get_text(field).is_empty() {
            self.reject_field(field, ValidationError::Required);
        }
    }

    fn parse_field<T>(&mut self, field: &str, parse_text: impl Fn(&str) -> Result<T, ValidationError>) -> Option<T> {
        let text = self.get_text(field);
        if text.is_empty() {
            return None;
        }
        match sanitize_text(text).and_then(|text| parse_text(&text)) {
            Ok(value) => Some(value),
            Err(error) => {
                self.reject_field(field, error);
                None
            }
        }
    }
}
