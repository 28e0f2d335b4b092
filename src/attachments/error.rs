//! Why an upload is rejected.

use std::time::Duration;

use domain::{
    api::{ErrorCode, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENT_MEGABYTES, Problem},
    i18n::Language,
};

use crate::error::{ServiceError, ToProblem, build_problem};

/// Why an upload stored no attachment.
#[derive(Debug, thiserror::Error)]
pub enum UploadError {
    /// The file is larger than [`MAX_ATTACHMENT_BYTES`].
    #[error("{}", self.format_english_detail())]
    TooLarge,
    #[error(transparent)]
    Service(#[from] ServiceError),
}

impl ToProblem for UploadError {
    fn to_problem(&self, language: Language) -> Problem {
        match self {
            Self::TooLarge => Problem {
                limit: Some(MAX_ATTACHMENT_BYTES),
                ..build_problem(
                    ErrorCode::TooLarge,
                    language.attachment_too_large(MAX_ATTACHMENT_MEGABYTES),
                )
            },
            Self::Service(error) => error.to_problem(language),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::TooLarge => None,
            Self::Service(error) => error.retry_after(),
        }
    }
}
