//! The schema of a form: its fields, with their labels and types.

use super::{FieldPath, Form};
use crate::{
    i18n::MessageFn,
    values::{Money, OptionsFn, ParseInput, Phone, Share},
};

/// Maximum number of beneficiaries, and of coverage items, in a policy.
pub const MAX_ROWS: usize = 100;

/// Determines a field's input control, its JSON type and its display format.
#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    Text,
    Phone,
    Identity,
    Date,
    Money,
    Share,
    Integer,
    Boolean,
    Choice(OptionsFn),
}

/// The definition of one field.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The path in the JSON, with dots between its segments.
    pub name: &'static str,
    pub label: MessageFn,
    pub field_type: FieldType,
}

impl Field {
    /// Returns the definition of the field at the JSON path `name`.
    pub const fn new(name: &'static str, label: MessageFn, field_type: FieldType) -> Self {
        Self {
            name,
            label,
            field_type,
        }
    }

    /// Returns the stored value `text` in the spelling for an input control, which parses to the same value.
    /// Invalid text is returned unchanged.
    pub fn to_editable_text(&self, text: &str) -> String {
        let formatted = match self.field_type {
            FieldType::Money => Money::from_stored(text).map(Money::format_grouped),
            FieldType::Share => Share::parse(text).map(Share::format_share),
            FieldType::Phone => Phone::parse(text).map(|phone| phone.format_grouped()),
            _ => return text.to_owned(),
        };
        formatted.unwrap_or_else(|_| text.to_owned())
    }
}

/// Whether a field belongs to the form itself or to each of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldLevel {
    Form,
    Row,
}

impl FieldLevel {
    /// Returns `Row` if `row`, which is a row's id, index or title, is present.
    pub fn from_row<T>(row: Option<T>) -> Self {
        match row {
            Some(_) => Self::Row,
            None => Self::Form,
        }
    }
}

/// The fields of a form and of its rows.
#[derive(Clone, Copy, Debug)]
pub struct FormSchema {
    pub fields: &'static [Field],
    /// The JSON key of the list of rows. It is empty if the form has no rows.
    pub list_name: &'static str,
    pub row_fields: &'static [Field],
    /// Whether the named form-level field, or the list, applies given the form's other values. One that does not is
    /// hidden and is not saved, but the form retains its text in case it applies again.
    pub is_applicable: fn(&Form, &str) -> bool,
}

impl FormSchema {
    /// Returns the fields at `level`, in display order.
    pub fn get_fields(&self, level: FieldLevel) -> &'static [Field] {
        match level {
            FieldLevel::Form => self.fields,
            FieldLevel::Row => self.row_fields,
        }
    }

    /// Returns the field at `level` that has `name`, if there is one.
    pub fn find_field(&self, level: FieldLevel, name: &str) -> Option<&'static Field> {
        self.get_fields(level).iter().find(|field| field.name == name)
    }

    /// Returns a copy of `form` without the fields and rows that do not apply.
    pub fn filter_applicable(&self, form: &Form) -> Form {
        let mut applicable = form.clone();
        applicable.values.retain(|name, _| (self.is_applicable)(form, name));
        if !(self.is_applicable)(form, self.list_name) {
            applicable.rows.clear();
        }
        applicable
    }

    /// Returns the location of `path` in the JSON of `form`, such as `entries[1].share`.
    pub fn format_json_path(&self, form: &Form, path: &FieldPath) -> String {
        match form.rows.iter().position(|row| Some(row.id) == path.row) {
            Some(index) => format!("{}[{index}].{}", self.list_name, path.field),
            None => path.field.clone(),
        }
    }
}
