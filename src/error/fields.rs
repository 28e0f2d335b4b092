//! Validation errors of a request's fields.

use domain::{
    error::ValidationError,
    form::{Form, FormSchema, RowId, ShapeError, Violation},
    values::{ParseInput, sanitize_text},
};

use super::{Result, ServiceError};

/// A validation error, and the JSON path of its field in the request.
#[derive(Clone, Debug)]
pub struct FieldValidationError {
    pub path: String,
    /// The id of the row that has the field, if it is in a list.
    pub row: Option<RowId>,
    pub error: ValidationError,
}

impl FieldValidationError {
    /// Returns the error for a `violation` in the details of a change, whose field name is its JSON path.
    pub fn from_detail(violation: Violation) -> Self {
        Self {
            path: violation.path.field,
            row: None,
            error: violation.error,
        }
    }

    /// Returns one error per violation of `form`, which was read from the JSON at `parent_path`.
    pub fn from_violations(
        parent_path: &str,
        schema: &FormSchema,
        form: &Form,
        violations: Vec<Violation>,
    ) -> Vec<Self> {
        let mut field_errors = Vec::new();
        for violation in violations {
            let relative = ShapeError {
                path: schema.format_json_path(form, &violation.path),
                error: violation.error,
            };
            let absolute = relative.with_parent_path(parent_path);
            field_errors.push(Self {
                path: absolute.path,
                row: violation.path.row,
                error: absolute.error,
            });
        }
        field_errors
    }
}

/// Parses `text` as people type it. Returns `None` if it is blank, and fails with an error at `path` if it is invalid.
pub fn parse_optional<T: ParseInput>(path: &str, text: &str) -> Result<Option<T>> {
    let to_service_error = |error: ValidationError| ServiceError::invalid_field(path, error);
    let text = sanitize_text(text).map_err(to_service_error)?;
    if text.is_empty() {
        return Ok(None);
    }
    T::parse(&text).map(Some).map_err(to_service_error)
}

/// Parses `text` as people type it. Fails with an error at `path` if it is blank or invalid.
pub fn parse_required<T: ParseInput>(path: &str, text: &str) -> Result<T> {
    parse_optional(path, text)?.ok_or_else(|| ServiceError::invalid_field(path, ValidationError::Required))
}
