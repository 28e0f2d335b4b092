//! Finds identity numbers in text and phone fields, which pages and exports show unmasked.

use domain::{
    form::{Field, FieldLevel, FieldPath, FieldType, Form},
    policy::Section,
    values::{IdentityNumber, normalize_text},
};

use super::redaction::count_digits;

/// The digit count of an SSN. A resident ID has more.
const MIN_DIGIT_COUNT: usize = 9;

/// Returns the path of each field of `form`, a form of `section`, that [`is_misplaced_identity`] is true of.
pub(super) fn list_misplaced_identities(section: Section, form: &Form) -> Vec<FieldPath> {
    let row_values = form.rows.iter().map(|row| (Some(row.id), &row.values));
    let mut paths = Vec::new();
    for (row_id, values) in [(None, &form.values)].into_iter().chain(row_values) {
        for (name, text) in values.iter() {
            // The digit count is checked first, so that most values need no field lookup.
            if count_digits(text) >= MIN_DIGIT_COUNT
                && let Some(field) = section.get_schema().find_field(FieldLevel::from_row(row_id), name)
                && is_misplaced_identity(field, text)
            {
                paths.push(FieldPath::new(row_id, field.name));
            }
        }
    }
    paths
}

/// Returns whether `field` is unmasked text or a phone, and `text` is a dashed SSN or a valid resident ID. Each part of
/// a name or an address counts, since it may be a joined column. A policy number is exempt.
pub(super) fn is_misplaced_identity(field: &Field, text: &str) -> bool {
    if !matches!(field.field_type, FieldType::Text | FieldType::Phone) || field.name == "number" {
        return false;
    }
    let is_separator = |character: char| match character {
        ' ' => field.name.ends_with("name"),
        ',' => field.name.ends_with("address"),
        _ => false,
    };
    let normalized = normalize_text(text);
    let mut parts = normalized.split(is_separator).map(str::trim);
    parts.any(|part| IdentityNumber::is_dashed_ssn(part) || IdentityNumber::is_resident_id(part))
}
