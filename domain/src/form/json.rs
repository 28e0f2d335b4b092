//! Conversion between forms and the nested JSON of the API.

use serde_json::{Map, Value};

use super::{Field, FieldType, FieldValues, Form, FormSchema, MAX_ROWS, Row, RowId};
use crate::{
    error::ValidationError,
    values::{Identity, ParseInput},
};

/// The key in an identity object whose value a form appends to the masked number.
const REVISION_KEY: &str = "revision";

/// JSON whose structure does not match a form's schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError {
    /// The location in the JSON, such as `entries[1].share`.
    pub path: String,
    pub error: ValidationError,
}

impl ShapeError {
    fn new(path: &str, error: ValidationError) -> Self {
        Self {
            path: path.to_owned(),
            error,
        }
    }

    fn from_expected_type(path: &str, expected: &'static str) -> Self {
        Self::new(path, ValidationError::WrongType { expected })
    }

    /// Returns this error with `parent_path` prepended to its path.
    pub fn with_parent_path(mut self, parent_path: &str) -> Self {
        self.path = [parent_path, &self.path].join(".").trim_matches('.').to_owned();
        self
    }
}

impl FormSchema {
    /// Flattens `data` to a form. A row without an id gets one from `generate_id`. Fails on an unknown field, a wrong
    /// JSON type, an invalid or duplicate row id, or more than [`MAX_ROWS`] rows.
    pub fn parse_json(&self, data: &Value, generate_id: &mut dyn FnMut() -> RowId) -> Result<Form, ShapeError> {
        let mut form = Form::default();
        for (name, value) in require_object(data, "")? {
            if !name.is_empty() && name == self.list_name {
                form.rows = self.parse_rows(value, generate_id)?;
            } else {
                flatten_value(self.fields, name, value, &mut form.values)?;
            }
        }
        Ok(form)
    }

    /// Flattens stored `data` to a form whose values are spelled for input controls. Fails as [`Self::parse_json`].
    pub fn parse_editable_form(&self, data: &Value) -> Result<Form, ShapeError> {
        let mut form = self.parse_json(data, &mut RowId::nil)?;
        convert_to_editable_text(self.fields, &mut form.values);
        for row in &mut form.rows {
            convert_to_editable_text(self.row_fields, &mut row.values);
        }
        Ok(form)
    }

    /// Returns the JSON of the fields and rows of `form` that apply.
    pub fn to_applicable_json(&self, form: &Form) -> Value {
        self.to_json(&self.filter_applicable(form))
    }

    /// Returns the JSON of all of `form`, including fields that do not apply.
    pub fn to_json(&self, form: &Form) -> Value {
        let mut data = nest_values(self.fields, &form.values);
        if !form.rows.is_empty() {
            data[self.list_name] = form.rows.iter().map(|row| self.serialize_row(row)).collect();
        }
        data
    }

    fn serialize_row(&self, row: &Row) -> Value {
        let mut data = nest_values(self.row_fields, &row.values);
        data["id"] = row.id.to_string().into();
        data
    }

    fn parse_rows(&self, list: &Value, generate_id: &mut dyn FnMut() -> RowId) -> Result<Vec<Row>, ShapeError> {
        let elements = match list {
            Value::Null => return Ok(Vec::new()),
            Value::Array(elements) => elements,
            _ => return Err(ShapeError::from_expected_type(self.list_name, "array")),
        };
        if elements.len() > MAX_ROWS {
            let error = ValidationError::TooMany { limit: MAX_ROWS };
            return Err(ShapeError::new(self.list_name, error));
        }
        let mut rows = Vec::with_capacity(elements.len());
        for (index, element) in elements.iter().enumerate() {
            let row = self
                .parse_row(element, &rows, generate_id)
                .map_err(|error| error.with_parent_path(&format!("{}[{index}]", self.list_name)))?;
            rows.push(row);
        }
        Ok(rows)
    }

    fn parse_row(
        &self,
        data: &Value,
        previous_rows: &[Row],
        generate_id: &mut dyn FnMut() -> RowId,
    ) -> Result<Row, ShapeError> {
        let id = match &data["id"] {
            Value::Null => Some(generate_id()),
            value => value.as_str().and_then(|text| text.parse().ok()),
        };
        let Some(id) = id.filter(|id| previous_rows.iter().all(|row| row.id != *id)) else {
            return Err(ShapeError::new("id", ValidationError::BadRowId));
        };
        let mut values = FieldValues::default();
        for (name, value) in require_object(data, "")? {
            if name != "id" {
                flatten_value(self.row_fields, name, value, &mut values)?;
            }
        }
        Ok(Row { id, values })
    }
}

fn convert_to_editable_text(fields: &[Field], values: &mut FieldValues) {
    for field in fields {
        if let Some(text) = values.get_mut(field.name) {
            *text = field.to_editable_text(text);
        }
    }
}

fn require_object<'a>(data: &'a Value, path: &str) -> Result<&'a Map<String, Value>, ShapeError> {
    data.as_object()
        .ok_or_else(|| ShapeError::from_expected_type(path, "object"))
}

/// Stores `value`, which is at `path` in the JSON, in `values`.
fn flatten_value(fields: &[Field], path: &str, value: &Value, values: &mut FieldValues) -> Result<(), ShapeError> {
    let Some(field) = fields.iter().find(|field| field.name == path) else {
        return flatten_object(fields, path, value, values);
    };
    match (field.field_type, value) {
        (_, Value::Null) | (FieldType::Boolean, Value::Bool(false)) => {}
        (FieldType::Boolean, Value::Bool(true)) => values.set_text(path, "true"),
        (FieldType::Boolean, _) => return Err(ShapeError::from_expected_type(path, "boolean")),
        (FieldType::Integer, Value::Number(number)) => values.set_text(path, &number.to_string()),
        (_, Value::String(text)) => values.set_text(path, text),
        (FieldType::Integer, _) => return Err(ShapeError::from_expected_type(path, "number")),
        _ => return Err(ShapeError::from_expected_type(path, "string")),
    }
    Ok(())
}

/// Stores the members of `value` in `values`. Fails unless `path` is the parent of one of `fields`.
fn flatten_object(fields: &[Field], path: &str, value: &Value, values: &mut FieldValues) -> Result<(), ShapeError> {
    let is_descendant = |field: &Field| field.name.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
    if !fields.iter().any(is_descendant) {
        return Err(ShapeError::new(path, ValidationError::UnknownField));
    }
    if value.is_null() {
        return Ok(());
    }
    let members = require_object(value, path)?;
    let is_identity = path.ends_with("identity");
    for (name, member) in members {
        if !(is_identity && name == REVISION_KEY) {
            flatten_value(fields, &[path, name].join("."), member, values)?;
        }
    }
    if is_identity && let Some(revision) = members.get(REVISION_KEY).and_then(Value::as_str) {
        let number_field = [path, "number"].join(".");
        let text = Identity::join_revision(values.get_text(&number_field), revision);
        values.set_text(&number_field, &text);
    }
    Ok(())
}

/// Returns `values` as a JSON object with one level for each segment of a field's name.
fn nest_values(fields: &[Field], values: &FieldValues) -> Value {
    let mut data = Value::Object(Map::new());
    for field in fields {
        let Some(text) = values.get(field.name) else {
            continue;
        };
        let (parent_path, name) = field.name.rsplit_once('.').unwrap_or(("", field.name));
        let mut parent = &mut data;
        for segment in parent_path.split_terminator('.') {
            parent = &mut parent[segment];
        }
        parent[name] = match field.field_type {
            FieldType::Boolean => true.into(),
            FieldType::Integer => u32::parse(text).map_or_else(|_| text.as_str().into(), Value::from),
            FieldType::Identity => {
                let (number, revision) = Identity::split_revision(text);
                if let Some(revision) = revision {
                    parent[REVISION_KEY] = revision.into();
                }
                number.into()
            }
            _ => text.as_str().into(),
        };
    }
    data
}
