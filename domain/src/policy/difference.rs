//! The differences between two states of a section, field by field.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Section;
use crate::{
    form::{FieldLevel, FieldType, FieldValues, Form, Row, is_reordered},
    values::{IdentityNumber, ParseInput},
};

/// The type of a difference: a field `changed`, a row was `added` or `removed`, or the rows were `reordered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Change")]
pub enum ChangeKind {
    Changed,
    Added,
    Removed,
    Reordered,
}

/// One change to a section. Identity numbers in it are masked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub section: Section,
    pub change: ChangeKind,
    /// The beneficiary's name or the coverage item's plan, if the change is to a row.
    pub row: Option<String>,
    /// The field that changed. It is empty, as are `before` and `after`, unless `change` is `changed`.
    pub field: String,
    pub before: String,
    pub after: String,
    /// The fields of a row that was added or removed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: FieldValues,
}

impl Difference {
    fn new(section: Section, change: ChangeKind, row_title: Option<&str>) -> Self {
        Self {
            section,
            change,
            row: row_title.map(str::to_owned),
            field: String::new(),
            before: String::new(),
            after: String::new(),
            fields: FieldValues::default(),
        }
    }

    /// Returns the difference for a `row` that was added or removed.
    fn from_row(section: Section, change: ChangeKind, row: &Row) -> Self {
        let mut difference = Self::new(section, change, Some(row.get_title()));
        for (name, text) in row.values.iter() {
            let field = section.get_schema().find_field(FieldLevel::Row, name);
            let field_type = field.map_or(FieldType::Text, |field| field.field_type);
            difference.fields.set_text(name, &mask_if_identity(field_type, text));
        }
        difference
    }
}

/// Returns the changes from `before` to `after`, which are forms of `section`. The order is: form-level fields,
/// removed rows, changed and added rows, and a reordering.
pub fn compute_differences(section: Section, before: &Form, after: &Form) -> Vec<Difference> {
    let mut differences = compare_fields(section, None, &before.values, &after.values);
    for row in &before.rows {
        if after.find_row(row.id).is_none() {
            differences.push(Difference::from_row(section, ChangeKind::Removed, row));
        }
    }
    for row in &after.rows {
        match before.find_row(row.id) {
            Some(previous) => {
                differences.extend(compare_fields(
                    section,
                    Some(row.get_title()),
                    &previous.values,
                    &row.values,
                ));
            }
            None => differences.push(Difference::from_row(section, ChangeKind::Added, row)),
        }
    }
    if is_reordered(before, after) {
        differences.push(Difference::new(section, ChangeKind::Reordered, None));
    }
    differences
}

/// Compares the fields of the row with `row_title`, or the form-level fields for `None`.
fn compare_fields(
    section: Section,
    row_title: Option<&str>,
    before: &FieldValues,
    after: &FieldValues,
) -> Vec<Difference> {
    let mut differences = Vec::new();
    for field in section.get_schema().get_fields(FieldLevel::from_row(row_title)) {
        if before.get(field.name) != after.get(field.name) {
            differences.push(Difference {
                field: field.name.to_owned(),
                before: mask_if_identity(field.field_type, before.get_text(field.name)),
                after: mask_if_identity(field.field_type, after.get_text(field.name)),
                ..Difference::new(section, ChangeKind::Changed, row_title)
            });
        }
    }
    differences
}

/// Returns `text`, masked if it is an identity number. An invalid identity number becomes empty.
fn mask_if_identity(field_type: FieldType, text: &str) -> String {
    match field_type {
        FieldType::Identity => {
            IdentityNumber::parse(text).map_or_default(|number| number.to_masked().as_str().to_owned())
        }
        _ => text.to_owned(),
    }
}
