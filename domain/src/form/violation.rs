//! A validation error with its location in a form.

use super::FieldPath;
use crate::error::ValidationError;

/// A validation error at one field or list of a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub path: FieldPath,
    pub error: ValidationError,
}

impl Violation {
    /// Returns the violation for `error` at `path`.
    pub fn new(path: FieldPath, error: ValidationError) -> Self {
        Self { path, error }
    }
}
