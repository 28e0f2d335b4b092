//! The queue for a lock, and requests to its holder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LockId;
use crate::policy::Section;

/// Maximum length of a message to a lock's holder, in characters.
pub const MAX_HOLDER_MESSAGE_LENGTH: usize = 200;

/// A user's account name and full name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Colleague")]
pub struct UserSummary {
    pub name: String,
    pub full_name: String,
}

/// The queue of users who wait for the lock on a section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Line")]
pub struct WaitQueue {
    pub section: Section,
    /// The number of waiters.
    pub length: usize,
    /// The first few waiters, in queue order.
    #[serde(rename = "front")]
    pub first_waiters: Vec<UserSummary>,
}

/// The type of a request to a lock's holder. Any user may send `hand_over`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AskKind")]
pub enum HolderRequestKind {
    HandOver,
    /// A reminder from a supervisor or an admin.
    Nudge,
}

/// The body of a hand-over request or a nudge.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "AskRequest")]
pub struct HolderRequestBody {
    /// Shown to the holder. At most 200 characters.
    pub message: String,
}

/// A request to a lock's holder. Only the holder and the sender can see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Ask")]
pub struct HolderRequest {
    pub lock: LockId,
    pub kind: HolderRequestKind,
    /// The sender's account name.
    #[serde(rename = "by")]
    pub requester: String,
    /// The sender's full name.
    #[serde(rename = "by_name")]
    pub requester_name: String,
    pub message: String,
    /// Whether the holder responded with "not yet".
    pub declined: bool,
}
