//! Failures of reading or writing a spreadsheet.

use std::error::Error;

use domain::{error::ValidationError, i18n::Language};

pub(super) type Result<T> = std::result::Result<T, SpreadsheetError>;

/// Why a file can't be read or written.
#[derive(Debug, thiserror::Error)]
pub enum SpreadsheetError {
    /// The file or one of its options is invalid. `field` is `file`, `sheet`, `encoding` or `format`.
    #[error("{field}: {}", .error.format_message(Language::English))]
    Invalid {
        field: &'static str,
        error: ValidationError,
    },
    /// The file has more than `limit` bytes.
    #[error("the file is larger than {limit} bytes")]
    TooLarge { limit: usize },
    /// A row callback returns this to stop the reading, when it needs no more rows.
    #[error("the consumer of a spreadsheet's rows has stopped")]
    Stopped,
    /// A failure that the file's contents did not cause, such as a full disk.
    #[error("could not process a spreadsheet")]
    Internal(#[source] Box<dyn Error + Send + Sync>),
}

impl SpreadsheetError {
    /// Returns the error that rejects the whole file because of `error`.
    pub fn invalid_file(error: ValidationError) -> Self {
        Self::Invalid { field: "file", error }
    }

    /// Returns the error for a file that can't be parsed. `cause` is shown to the user.
    pub(super) fn malformed_file(cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self::invalid_file(ValidationError::Malformed { cause })
    }

    /// Returns the error for the row at `row_number`, counted from 1, which exceeds the byte limit of a row.
    pub(super) fn row_too_long(row_number: u64) -> Self {
        let row = row_number as usize;
        Self::invalid_file(ValidationError::RowTooLong { row })
    }

    /// Wraps an unexpected error, or a message.
    pub fn internal(source: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Internal(source.into())
    }
}
