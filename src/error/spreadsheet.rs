//! Conversion of a spreadsheet's errors to the errors of a request.

use super::ServiceError;
use crate::infra::spreadsheet::SpreadsheetError;

impl From<SpreadsheetError> for ServiceError {
    fn from(error: SpreadsheetError) -> Self {
        match error {
            SpreadsheetError::Invalid { field, error } => Self::invalid_field(field, error),
            SpreadsheetError::TooLarge { limit } => Self::TooLarge { limit },
            SpreadsheetError::Stopped | SpreadsheetError::Internal(_) => Self::internal(error),
        }
    }
}
