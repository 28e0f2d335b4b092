//! The errors of a change to the calendar.

use std::time::Duration;

use domain::{
    api::{ErrorCode, Problem},
    i18n::Language,
};

use crate::error::{ServiceError, ToProblem, build_problem};

/// Why the calendar was not replaced.
#[derive(Debug, thiserror::Error)]
pub enum CalendarError {
    /// The request's `version` is not the calendar's.
    #[error("{}", self.format_english_detail())]
    VersionConflict,
    #[error(transparent)]
    Service(ServiceError),
}

impl<E: Into<ServiceError>> From<E> for CalendarError {
    fn from(error: E) -> Self {
        Self::Service(error.into())
    }
}

impl ToProblem for CalendarError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::VersionConflict => build_problem(ErrorCode::VersionConflict, language.calendar_version_conflict()),
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::VersionConflict => None,
            Self::Service(error) => error.retry_after(),
        }
    }
}
