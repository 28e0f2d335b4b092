//! Validation errors that a page shows at its form's fields, in place of an error page.

use domain::{api::FieldError, i18n::Language};

use crate::error::{Result, ServiceError, ToProblem};

/// Moves the validation errors of `result` into the inner result, in `language`. Fails with any other error.
pub(super) fn separate_field_errors<T>(result: Result<T>, language: Language) -> Result<Result<T, Vec<FieldError>>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error @ ServiceError::Invalid(_)) => Ok(Err(error.to_problem(language).errors)),
        Err(error) => Err(error),
    }
}
