//! Why a draft was not stored.

use std::time::Duration;

use domain::{
    api::{ErrorCode, Problem},
    i18n::Language,
};

use crate::error::{ServiceError, ToProblem, build_problem};

/// Why a write of a draft failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DraftError {
    /// The stored draft has a version that the write neither replaces nor includes.
    #[error("{}", self.format_english_detail())]
    Conflict,
    /// A cause that is not specific to drafts.
    #[error(transparent)]
    Service(ServiceError),
}

impl<Cause: Into<ServiceError>> From<Cause> for DraftError {
    fn from(cause: Cause) -> Self {
        Self::Service(cause.into())
    }
}

impl ToProblem for DraftError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::Conflict => build_problem(ErrorCode::DraftConflict, language.draft_conflict()),
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Conflict => None,
            Self::Service(error) => error.retry_after(),
        }
    }
}
