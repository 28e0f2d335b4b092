//! Why a verification has no result.

use std::time::Duration;

use domain::{
    api::{ErrorCode, Problem},
    i18n::Language,
};

use crate::error::{ServiceError, ToProblem, build_problem};

/// What a limit on mismatches applies to.
#[derive(Clone, Copy, Debug)]
pub enum LimitScope {
    User,
    Policy,
}

/// Why a caller's answer was not judged.
#[derive(Debug, thiserror::Error)]
pub enum VerificationError {
    /// The user or the policy has had too many recent mismatches.
    #[error("{}", self.format_english_detail())]
    Blocked { scope: LimitScope, retry_after: Duration },
    #[error(transparent)]
    Service(#[from] ServiceError),
}

impl ToProblem for VerificationError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::Blocked { scope, retry_after } => {
                // Rounded up, since `format_duration` drops the seconds.
                let delay = language.format_duration(retry_after.as_secs().next_multiple_of(60).cast_signed());
                let detail = match scope {
                    LimitScope::User => language.user_verifications_blocked(delay),
                    LimitScope::Policy => language.policy_verifications_blocked(delay),
                };
                build_problem(ErrorCode::TooManyRequests, detail)
            }
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Blocked { retry_after, .. } => Some(*retry_after),
            Self::Service(error) => error.retry_after(),
        }
    }
}
