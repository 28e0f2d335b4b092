//! Conversion of errors to problem documents (RFC 9457), in the client's language.

use std::time::Duration;

use axum::http::StatusCode;
use domain::{
    api::{ErrorCode, FieldError, Problem},
    i18n::Language,
};

use super::{FieldValidationError, ServiceError};
use crate::infra::{error::StoreError, postgres::find_save_obstacle};

/// The `Retry-After` of a failure that is expected to pass by itself.
pub const TRANSIENT_RETRY_DELAY: Duration = Duration::from_secs(1);

/// An error that can be reported to a client.
pub trait ToProblem {
    /// Returns the problem document, with its messages in `language`.
    fn to_problem(&self, language: Language) -> Problem;

    /// Returns how long the client should wait before it retries, or `None` if a retry would not help.
    fn retry_after(&self) -> Option<Duration>;

    /// Returns the problem's `detail` in English, for an implementation of `Display`.
    fn format_english_detail(&self) -> String {
        self.to_problem(Language::English).detail
    }
}

impl ToProblem for ServiceError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::Unauthenticated(message) => build_problem(ErrorCode::Unauthenticated, message(language)),
            Self::RoleRequired(role) => build_problem(ErrorCode::Forbidden, language.role_needed(role.label(language))),
            Self::Forbidden(message) => build_problem(ErrorCode::Forbidden, message(language)),
            Self::NotFound(message) => build_problem(ErrorCode::NotFound, message(language)),
            Self::Invalid(field_errors) => build_validation_problem(field_errors, language),
            Self::TooLarge { limit } => Problem {
                limit: Some(*limit),
                ..build_problem(ErrorCode::TooLarge, language.too_large(*limit))
            },
            Self::RequestTimeout => build_problem(ErrorCode::RequestTimeout, language.request_timeout()),
            Self::ClientOverLimit(message) => build_problem(ErrorCode::TooManyRequests, message(language)),
            Self::Store(error) => error.to_problem(language),
            Self::Internal(_) => build_problem(ErrorCode::Internal, language.internal_error()),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::ClientOverLimit(_) => Some(TRANSIENT_RETRY_DELAY),
            Self::Store(error) => error.retry_after(),
            _ => None,
        }
    }
}

impl ToProblem for StoreError {
    fn to_problem(&self, language: Language) -> Problem {
        let (code, detail) = match self {
            Self::DatabaseUnavailable(source) => match find_save_obstacle(source) {
                Some(obstacle) => {
                    let detail = language.database_rejected(obstacle.describe(language));
                    return build_problem(ErrorCode::DatabaseUnavailable, detail);
                }
                None => (ErrorCode::DatabaseUnavailable, language.database_unavailable()),
            },
            Self::DatabaseOverloaded => (ErrorCode::TooManyRequests, language.overloaded()),
            Self::RedisUnavailable => (ErrorCode::LocksUnavailable, language.locks_unavailable()),
            Self::ClockSkew => (ErrorCode::DatabaseUnavailable, language.clock_skew()),
            Self::Query(_) | Self::Decode(_) | Self::Task(_) => (ErrorCode::Internal, language.internal_error()),
        };
        build_problem(code, detail)
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::DatabaseUnavailable(_) | Self::DatabaseOverloaded | Self::RedisUnavailable | Self::ClockSkew => {
                Some(TRANSIENT_RETRY_DELAY)
            }
            Self::Query(_) | Self::Decode(_) | Self::Task(_) => None,
        }
    }
}

/// Returns a problem with `code`, the HTTP status that belongs to it, and `detail`.
pub fn build_problem(code: ErrorCode, detail: impl Into<String>) -> Problem {
    let status = get_http_status(code);
    Problem {
        status: status.as_u16(),
        title: status.canonical_reason().unwrap_or_default().to_owned(),
        code,
        detail: detail.into(),
        ..Problem::default()
    }
}

fn get_http_status(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorCode::Forbidden => StatusCode::FORBIDDEN,
        ErrorCode::NotFound => StatusCode::NOT_FOUND,
        ErrorCode::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ErrorCode::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        ErrorCode::Locked => StatusCode::LOCKED,
        ErrorCode::LockLost
        | ErrorCode::LockRevoked
        | ErrorCode::VersionConflict
        | ErrorCode::RatingFactorsChanged
        | ErrorCode::RequestOverlap
        | ErrorCode::RequestConflict
        | ErrorCode::DraftConflict => StatusCode::CONFLICT,
        ErrorCode::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::LocksUnavailable | ErrorCode::DatabaseUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::Internal | ErrorCode::NetworkError => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Lists every field error, and repeats the first as the problem's `detail`.
fn build_validation_problem(field_errors: &[FieldValidationError], language: Language) -> Problem {
    let mut errors = Vec::new();
    for field_error in field_errors {
        errors.push(FieldError {
            path: field_error.path.clone(),
            code: field_error.error.code().to_owned(),
            message: field_error.error.format_message(language),
            row: field_error.row,
        });
    }
    let detail = match errors.first() {
        None => String::new(),
        Some(first) if first.path.is_empty() => first.message.clone(),
        Some(first) => language.invalid_at(&first.path, &first.message),
    };
    Problem {
        errors,
        ..build_problem(ErrorCode::Invalid, detail)
    }
}
