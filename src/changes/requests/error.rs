//! Why a call on a change request was refused, and the problem document for each cause.

use std::time::Duration;

use domain::{
    api::{ErrorCode, Problem, RequestState},
    i18n::Language,
};
use uuid::Uuid;

use crate::{
    changes::ChangeError,
    error::{ServiceError, ToProblem, build_problem},
};

pub(super) type Result<T> = std::result::Result<T, DecisionError>;

/// Why a request was not decided, withdrawn or opened for revision.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DecisionError {
    /// The request `id` is in `state`, which does not allow the call.
    #[error("{}", self.format_english_detail())]
    WrongState { id: Uuid, state: RequestState },
    /// The call names a revision of the request `id` other than its `latest_revision`.
    #[error("{}", self.format_english_detail())]
    StaleRevision { id: Uuid, latest_revision: i32 },
    /// The request `id` was approved, could not commit, and was returned. `cause` is in the caller's language.
    #[error("{}", self.format_english_detail())]
    CommitFailed { id: Uuid, cause: String },
    /// The caller has another draft of one of the request's sections.
    #[error("{}", self.format_english_detail())]
    DraftExists,
    /// A cause that is not specific to decisions.
    #[error(transparent)]
    Change(ChangeError),
}

impl From<ChangeError> for DecisionError {
    fn from(error: ChangeError) -> Self {
        Self::Change(error)
    }
}

impl<Cause: Into<ServiceError>> From<Cause> for DecisionError {
    fn from(cause: Cause) -> Self {
        Self::Change(ChangeError::Service(cause.into()))
    }
}

impl ToProblem for DecisionError {
    fn to_problem(&self, language: Language) -> Problem {
        let build_conflict = |id: &Uuid, detail: String| Problem {
            request: Some(*id),
            ..build_problem(ErrorCode::RequestConflict, detail)
        };
        match self {
            Self::WrongState { id, state } => build_conflict(id, language.decision_wrong_state(state.label(language))),
            Self::StaleRevision { id, latest_revision } => {
                build_conflict(id, language.decision_stale_revision(latest_revision))
            }
            Self::CommitFailed { id, cause } => build_conflict(id, language.decision_commit_failed(cause)),
            Self::DraftExists => build_problem(ErrorCode::DraftConflict, language.revision_draft_exists()),
            Self::Change(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::WrongState { .. } | Self::StaleRevision { .. } | Self::CommitFailed { .. } | Self::DraftExists => {
                None
            }
            Self::Change(error) => error.retry_after(),
        }
    }
}
