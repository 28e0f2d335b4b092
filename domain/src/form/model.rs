//! A form, its rows, and the path of a field.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::FieldValues;

/// Identifies a row through every edit, so that a change never depends on the row's index.
pub type RowId = Uuid;

/// The text of a section's fields, valid or not. Field names are JSON paths, such as `owner.name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Form {
    pub values: FieldValues,
    pub rows: Vec<Row>,
}

/// The text of the fields of one beneficiary or coverage item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub id: RowId,
    pub values: FieldValues,
}

/// Identifies a field of a form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Spot")]
pub struct FieldPath {
    /// The id of the row that has the field, or null for a field outside the rows.
    pub row: Option<RowId>,
    pub field: String,
}

impl FieldPath {
    /// Returns the path of `field` in `row`, or at the form level if `row` is `None`.
    pub fn new(row: Option<RowId>, field: impl Into<String>) -> Self {
        Self {
            row,
            field: field.into(),
        }
    }
}

impl Form {
    /// Returns a form with no rows. `values` are pairs of a field name and its text.
    pub fn new(values: &[(&str, &str)]) -> Self {
        let mut form = Self::default();
        for (field, text) in values {
            form.values.set_text(field, text);
        }
        form
    }

    /// Returns the row with `id`, if there is one.
    pub fn find_row(&self, id: RowId) -> Option<&Row> {
        self.rows.iter().find(|row| row.id == id)
    }

    /// Returns the values of the row `row_id`, or the form-level values for `None`. Returns `None` for a missing row.
    pub fn get_values(&self, row_id: Option<RowId>) -> Option<&FieldValues> {
        match row_id {
            Some(id) => Some(&self.find_row(id)?.values),
            None => Some(&self.values),
        }
    }

    /// Returns the text of `field` in the row `row_id`, which is empty if the field or the row is absent.
    pub fn get_text(&self, row_id: Option<RowId>, field: &str) -> &str {
        self.get_values(row_id).map_or("", |values| values.get_text(field))
    }

    /// Sets the field at `path` to `text`. Does nothing if the row is absent.
    pub fn set_text(&mut self, path: &FieldPath, text: &str) {
        let Some(row_id) = path.row else {
            self.values.set_text(&path.field, text);
            return;
        };
        if let Some(row) = self.rows.iter_mut().find(|row| row.id == row_id) {
            row.values.set_text(&path.field, text);
        }
    }
}

impl Row {
    /// Returns a row with `id`. `values` are pairs of a field name and its text.
    pub fn new(id: RowId, values: &[(&str, &str)]) -> Self {
        Self {
            id,
            values: Form::new(values).values,
        }
    }

    /// Returns the text of `field`, which is empty if the field is absent.
    pub fn get_text(&self, field: &str) -> &str {
        self.values.get_text(field)
    }

    /// Returns the text that identifies the row to users: a beneficiary's name or a coverage item's plan.
    pub fn get_title(&self) -> &str {
        match self.values.get("name") {
            Some(name) => name,
            None => self.get_text("plan"),
        }
    }
}

/// Whether the rows that are in both forms have a different order in `after` than in `before`.
pub(crate) fn is_reordered(before: &Form, after: &Form) -> bool {
    list_shared_row_ids(before, after) != list_shared_row_ids(after, before)
}

fn list_shared_row_ids(form: &Form, other: &Form) -> Vec<RowId> {
    let row_ids = form.rows.iter().map(|row| row.id);
    row_ids.filter(|id| other.find_row(*id).is_some()).collect()
}
