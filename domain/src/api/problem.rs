//! Error responses, as RFC 9457 problem documents.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{HeldLock, MaskedSectionData};
use crate::{
    form::RowId,
    policy::{Difference, Section, Versioned},
    values::PolicyNumber,
};

/// The machine-readable cause of an error response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Code")]
pub enum ErrorCode {
    #[serde(rename = "unauthenticated")]
    Unauthenticated,
    #[serde(rename = "forbidden")]
    Forbidden,
    #[serde(rename = "not_found")]
    NotFound,
    #[serde(rename = "method_not_allowed")]
    MethodNotAllowed,
    #[serde(rename = "request_timeout")]
    RequestTimeout,
    #[serde(rename = "locked")]
    Locked,
    #[serde(rename = "lock_lost")]
    LockLost,
    #[serde(rename = "lock_revoked")]
    LockRevoked,
    #[serde(rename = "version_conflict")]
    VersionConflict,
    #[serde(rename = "facts_changed")]
    RatingFactorsChanged,
    #[serde(rename = "draft_conflict")]
    DraftConflict,
    #[serde(rename = "request_overlap")]
    RequestOverlap,
    #[serde(rename = "request_conflict")]
    RequestConflict,
    #[serde(rename = "invalid")]
    Invalid,
    #[serde(rename = "too_large")]
    TooLarge,
    #[serde(rename = "too_many_requests")]
    TooManyRequests,
    #[serde(rename = "locks_unavailable")]
    LocksUnavailable,
    #[serde(rename = "database_unavailable")]
    DatabaseUnavailable,
    #[serde(rename = "internal")]
    Internal,
    /// The server never sends this. The browser client uses it for a request that got no response.
    #[default]
    #[serde(rename = "unanswered")]
    NetworkError,
}

impl ErrorCode {
    /// Whether the same request may succeed later. If the request was a save, it may already have committed.
    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Self::NetworkError
                | Self::DatabaseUnavailable
                | Self::TooManyRequests
                | Self::Unauthenticated
                | Self::RequestTimeout
        )
    }
}

/// An error response, as in RFC 9457. `code` determines which of the optional fields are present.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Problem {
    /// The HTTP status code.
    pub status: u16,
    pub title: String,
    pub code: ErrorCode,
    /// The cause, in the caller's language.
    pub detail: String,
    /// The invalid fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
    /// The conflicting locks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locks: Vec<HeldLock>,
    /// The caller's position in the queue, from 1.
    #[serde(rename = "place", skip_serializing_if = "Option::is_none")]
    pub queue_position: Option<u32>,
    /// The account that acquired or released the caller's lock.
    #[serde(rename = "by", skip_serializing_if = "Option::is_none")]
    pub ended_by: Option<String>,
    /// The reason that was given for a forced release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The current version and data of each section whose version differs from the expected one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub current: BTreeMap<Section, Versioned<MaskedSectionData>>,
    /// The changes to the insured's birth date, sex or occupation since the version that the caller read.
    #[serde(rename = "facts", skip_serializing_if = "Vec::is_empty")]
    pub rating_factors: Vec<Difference>,
    /// The versions to send as `seen` to confirm the save despite `facts`.
    #[serde(rename = "seen", skip_serializing_if = "BTreeMap::is_empty")]
    pub read_versions: BTreeMap<Section, i32>,
    /// The policy that an earlier request with the same `Idempotency-Key` created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_policy: Option<PolicyNumber>,
    /// The id of the change request that the change overlaps, or whose state does not allow the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
    /// The size limit that the request exceeded, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

impl Problem {
    /// Returns the message of the first field error, which lacks the JSON path, or else `detail`.
    pub fn get_message(&self) -> String {
        match self.errors.first() {
            Some(error) => error.message.clone(),
            None => self.detail.clone(),
        }
    }
}

/// The reason why one field of a request is invalid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FieldError {
    /// The location of the field, such as `beneficiaries.entries[1].share`.
    pub path: String,
    pub code: String,
    /// The cause, in the caller's language.
    pub message: String,
    /// The id of the row at the index in `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<RowId>,
}
