//! Lock requests, grants and holders.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::MaskedSectionData;
use crate::{
    policy::Section,
    values::{PolicyNumber, choices},
};

/// Identifies a lock or a waiter. It is not a secret: only the user who holds the lock can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LockId(pub Uuid);

/// Identifies one open page, or one run of an API client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EditorId(pub Uuid);

choices!(
    /// An edit lock is exclusive. A review lock is shared with other reviewers, and excludes editors.
    LockMode as "Mode" {
        Edit = "edit" mode_edit,
        Review = "review" mode_review,
    }
);

/// A request to lock sections of a policy, all or none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LockRequest {
    #[schemars(length(min = 1, max = Section::COUNT))]
    pub sections: Vec<Section>,
    pub editor: Option<EditorId>,
    #[serde(default)]
    pub mode: LockMode,
    /// Locks of the caller's other editors, to be transferred to this one.
    #[serde(default)]
    pub take_over: Vec<LockId>,
    /// How long the request may wait in the queue before it fails.
    pub wait_ms: Option<u64>,
    /// Joins the queue under this id without blocking. Repeating the request with the same id keeps the position.
    pub waiter: Option<LockId>,
    /// Whether `waiter` has already been given a position. If Redis has lost that, it may have lost the holder's
    /// lease too.
    #[serde(default, rename = "in_line")]
    pub is_queued: bool,
}

/// The granted locks, one for each requested section.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Grants {
    pub locks: Vec<Grant>,
}

/// A granted lock, with the section's `version` and `data` as of the moment when the lock took effect.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Grant {
    pub id: LockId,
    pub section: Section,
    /// The time until the lease expires, unless it is renewed.
    pub expires_in_ms: u32,
    pub version: i32,
    pub data: MaskedSectionData,
}

/// A lock and its holder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeldLock {
    pub id: LockId,
    pub policy: PolicyNumber,
    pub section: Section,
    pub mode: LockMode,
    /// The holder's account name.
    pub holder: String,
    /// The holder's full name.
    pub holder_name: String,
    pub editor: EditorId,
    /// When the lock was acquired.
    #[serde(rename = "since")]
    pub acquired_at: DateTime<Utc>,
    /// False while Redis is unavailable: this is the latest recorded lock, but its lease may have expired.
    pub confirmed: bool,
}

/// The release of another user's lock.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForcedRelease {
    /// Shown to the holder, and recorded in the audit trail.
    #[schemars(length(min = 1, max = 500))]
    pub reason: String,
}
