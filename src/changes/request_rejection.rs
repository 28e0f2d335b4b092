//! Why a change can't be stored in a change request, or why a stored one can't commit.

use domain::{
    api::{ErrorCode, Problem},
    i18n::Language,
    policy::Section,
};
use uuid::Uuid;

use super::error::ChangeError;
use crate::error::build_problem;

/// The cause of a [`ChangeError::Request`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestRejection {
    /// The open request with this `number` changes one of the same fields.
    Overlap {
        number: i64,
    },
    /// The change names a request that its policy doesn't have.
    NotFound,
    /// The change names a request that is neither received nor returned.
    NotRevisable,
    /// The change names a returned request, of which the caller is neither the author nor the assignee.
    NotAssigned,

    /// The stored revision is not the latest one of a request that is approved or due.
    StateChanged,
    /// The rules hold the stored revision, and no second person has approved it.
    ApprovalNeeded,
    AttachmentMissing,
    AuthorDisabled,
    /// The author's role no longer permits the change.
    AuthorForbidden,
    /// The owner or the insured is not the one for whom the change was requested.
    PartyReplaced,
    /// The stored revision conflicts with a later change to this section.
    MergeConflict(Section),
    /// Later changes have given the policy all of the stored revision's values.
    NothingToChange,
}

impl RequestRejection {
    /// Returns the error that has this cause and names the request `id`.
    pub(super) fn into_error(self, id: Uuid) -> ChangeError {
        ChangeError::Request { id, cause: self }
    }

    /// Returns the problem document that has this cause and names the request `id`.
    pub(super) fn to_request_problem(self, id: Uuid, language: Language) -> Problem {
        let code = match self {
            Self::Overlap { .. } => ErrorCode::RequestOverlap,
            _ => ErrorCode::RequestConflict,
        };
        Problem {
            request: Some(id),
            ..build_problem(code, self.format_message(language))
        }
    }

    fn format_message(self, language: Language) -> String {
        match self {
            Self::Overlap { number } => language.save_overlaps_request(number),
            Self::NotFound => language.save_names_unknown_request().to_owned(),
            Self::NotRevisable => language.save_names_sent_request().to_owned(),
            Self::NotAssigned => language.save_names_others_request().to_owned(),
            Self::StateChanged => language.commit_request_changed().to_owned(),
            Self::ApprovalNeeded => language.commit_needs_approval().to_owned(),
            Self::AttachmentMissing => language.commit_needs_attachment().to_owned(),
            Self::AuthorDisabled => language.commit_author_disabled().to_owned(),
            Self::AuthorForbidden => language.commit_author_forbidden().to_owned(),
            Self::PartyReplaced => language.commit_party_replaced().to_owned(),
            Self::MergeConflict(section) => language.commit_merge_conflict(section.label(language)),
            Self::NothingToChange => language.commit_changes_nothing().to_owned(),
        }
    }
}
