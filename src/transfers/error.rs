//! Errors of starting a transfer.

use std::time::Duration;

use domain::{
    api::{ErrorCode, Problem},
    i18n::Language,
};

use crate::error::{ServiceError, TRANSIENT_RETRY_DELAY, ToProblem, build_problem};

/// Why an upload, an import or an export was not started.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    /// This server is running as many transfers as it may.
    #[error("{}", self.format_english_detail())]
    TooManyTransfers,
    #[error(transparent)]
    Service(ServiceError),
}

impl<E: Into<ServiceError>> From<E> for TransferError {
    fn from(error: E) -> Self {
        Self::Service(error.into())
    }
}

impl ToProblem for TransferError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::TooManyTransfers => build_problem(ErrorCode::TooManyRequests, language.too_many_transfers()),
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::TooManyTransfers => Some(TRANSIENT_RETRY_DELAY),
            Self::Service(error) => error.retry_after(),
        }
    }
}
