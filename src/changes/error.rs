//! Why a change was rejected, and the problem document for each cause.

use std::{collections::BTreeMap, time::Duration};

use domain::{
    api::{ErrorCode, MaskedSectionData, Problem},
    error::ValidationError,
    i18n::Language,
    policy::{Difference, Section, Status, Versioned},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{authorize::IDEMPOTENCY_KEY_PATH, request_rejection::RequestRejection};
use crate::{
    error::{ServiceError, TRANSIENT_RETRY_DELAY, ToProblem, build_problem},
    locks::LockError,
};

/// The limit per policy that the SQL function `has_max_open_requests()` enforces.
const MAX_OPEN_REQUESTS: usize = 50;

pub(super) type Result<T> = std::result::Result<T, ChangeError>;

/// Why a change was not committed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ChangeError {
    /// A section's base version is not its current version. The value has the current state of each such section.
    #[error("{}", self.format_english_detail())]
    VersionConflict(BTreeMap<Section, Versioned<MaskedSectionData>>),
    /// The policy's status is not the one that the caller read. The value is its current status.
    #[error("{}", self.format_english_detail())]
    StatusChanged(Status),
    /// The rating factors on which the caller based a premium differ from those at `current_basic_version`.
    #[error("{}", self.format_english_detail())]
    RatingFactorsChanged {
        differences: Vec<Difference>,
        current_basic_version: i32,
    },
    /// A different request with the same idempotency key created this policy.
    #[error("{}", self.format_english_detail())]
    KeyCreatedPolicy(PolicyNumber),
    /// The change conflicts with the change request `id`, or is a stored revision of it that can't commit.
    #[error("{}", self.format_english_detail())]
    Request { id: Uuid, cause: RequestRejection },
    /// The approval rules are not at the version that the caller read.
    #[error("{}", self.format_english_detail())]
    RulesChanged,
    /// Every attempt lost a race with another change.
    #[error("{}", self.format_english_detail())]
    TooManyRetries,
    /// A section is locked by another editor, or the caller's lock is not valid.
    #[error(transparent)]
    Lock(LockError),
    /// A cause that is not specific to changes.
    #[error(transparent)]
    Service(ServiceError),
}

impl ChangeError {
    /// Returns the error for a new request on a policy that has [`MAX_OPEN_REQUESTS`] open ones.
    pub(super) fn from_open_request_limit() -> Self {
        let limit = MAX_OPEN_REQUESTS;
        ServiceError::invalid_field("", ValidationError::TooManyOpenRequests { limit }).into()
    }

    /// Returns the error for an intake that has `signed_on` after `received_on` once it is merged onto its request's.
    pub(super) fn from_merged_intake() -> Self {
        ServiceError::invalid_field("intake.signed_on", ValidationError::SignedAfterReceipt).into()
    }
}

impl<Cause: Into<ServiceError>> From<Cause> for ChangeError {
    fn from(cause: Cause) -> Self {
        Self::Service(cause.into())
    }
}

/// A cause that both types have gets one representation, so that callers match one variant.
impl From<LockError> for ChangeError {
    fn from(error: LockError) -> Self {
        match error {
            LockError::Service(error) => Self::Service(error),
            LockError::TooManyRetries => Self::TooManyRetries,
            error => Self::Lock(error),
        }
    }
}

impl ToProblem for ChangeError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::VersionConflict(current) => Problem {
                current: current.clone(),
                ..build_problem(ErrorCode::VersionConflict, language.version_conflict())
            },
            Self::StatusChanged(status) => build_problem(
                ErrorCode::VersionConflict,
                language.status_changed(status.label(language)),
            ),
            Self::RatingFactorsChanged {
                differences,
                current_basic_version,
            } => Problem {
                rating_factors: differences.clone(),
                read_versions: BTreeMap::from([(Section::Basic, *current_basic_version)]),
                ..build_problem(ErrorCode::RatingFactorsChanged, language.rating_factors_changed())
            },
            Self::KeyCreatedPolicy(number) => Problem {
                created_policy: Some(number.clone()),
                ..ServiceError::invalid_field(IDEMPOTENCY_KEY_PATH, ValidationError::KeyReused).to_problem(language)
            },
            Self::Request { id, cause } => cause.to_request_problem(*id, language),
            Self::RulesChanged => build_problem(ErrorCode::VersionConflict, language.stale_approval_rules()),
            Self::TooManyRetries => build_problem(ErrorCode::TooManyRequests, language.policy_contended()),
            Self::Lock(error) => error.to_problem(language),
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::VersionConflict(_)
            | Self::StatusChanged(_)
            | Self::RatingFactorsChanged { .. }
            | Self::KeyCreatedPolicy(_)
            | Self::Request { .. }
            | Self::RulesChanged => None,
            Self::TooManyRetries => Some(TRANSIENT_RETRY_DELAY),
            Self::Lock(error) => error.retry_after(),
            Self::Service(error) => error.retry_after(),
        }
    }
}
