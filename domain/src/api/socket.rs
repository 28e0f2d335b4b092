//! The messages on a page's WebSocket, and the polls that carry them if it has none.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Board, BoardFilter, DatabaseStatus, HeldLock, HolderRequest, LockId, OpenRequest, Problem, SaveObstacle,
    UserSummary, WaitQueue,
};
use crate::values::PolicyNumber;

/// A message from a page to the server. A socket watches one policy, one page of the list, or the board.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum ClientMessage {
    #[serde(rename = "watch_policy")]
    WatchPolicy(PolicyNumber),
    #[serde(rename = "watch_list")]
    WatchList(Vec<PolicyNumber>),
    /// As `watch_list`, but the server sends `list_state` in place of `list`.
    #[serde(rename = "watch_list_state")]
    WatchListState(Vec<PolicyNumber>),
    #[serde(rename = "watch_board")]
    WatchBoard(BoardFilter),
    /// Renews leases, or a queue position, on the watched policy. No other message does.
    #[serde(rename = "heartbeat")]
    Heartbeat(Vec<LeaseHeartbeat>),
    /// The page is still open. `had_input` postpones the session's idle timeout, which a heartbeat does not.
    #[serde(rename = "here")]
    Presence {
        #[serde(rename = "gave_input")]
        had_input: bool,
    },
}

/// The renewal of one lease or queue position.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeaseHeartbeat {
    pub lock: LockId,
    /// The time since the holder's last input.
    pub idle_ms: u32,
    /// The lock was granted after a wait and has had no input, so the shorter idle timeout applies.
    #[serde(default)]
    pub untouched: bool,
}

/// A message from the server to a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ServerMessage {
    /// The first message on a socket.
    #[serde(rename = "welcome")]
    Welcome {
        #[serde(rename = "user")]
        user: String,
        /// The server's build. A page from a different build offers to reload.
        #[serde(rename = "build")]
        build: String,
        #[serde(rename = "now")]
        now: DateTime<Utc>,
        #[serde(rename = "heartbeat_ms")]
        heartbeat_ms: u32,
        #[serde(rename = "idle_limit_ms")]
        idle_limit_ms: u32,
        #[serde(rename = "untouched_limit_ms")]
        untouched_limit_ms: u32,
    },
    /// Requests a heartbeat.
    #[serde(rename = "challenge")]
    HeartbeatRequest,
    /// The response to a heartbeat.
    #[serde(rename = "renewed")]
    Renewed(Vec<RenewalResult>),
    #[serde(rename = "policy")]
    Policy(PolicyState),
    /// The locks on the listed policies.
    #[serde(rename = "list")]
    List(Vec<HeldLock>),
    #[serde(rename = "list_state")]
    ListState(PolicyListState),
    #[serde(rename = "board")]
    Board(Board),
    /// PostgreSQL became unavailable, or available again. A new socket assumes that it is available.
    #[serde(rename = "database_is_up")]
    DatabaseIsUp(bool),
    /// PostgreSQL responds, but a save can't commit. The next `database_is_up` message ends this state.
    #[serde(rename = "saves_blocked")]
    SavesBlocked(SaveObstacle),
    /// The last message on a socket whose session has ended.
    #[serde(rename = "signed_out")]
    SignedOut {
        #[serde(rename = "on_purpose")]
        is_explicit: bool,
    },
    /// A client message was rejected.
    #[serde(rename = "problem")]
    Problem(Box<Problem>),
}

/// The result of a heartbeat for one lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RenewalResult {
    pub lock: LockId,
    pub outcome: RenewalStatus,
}

/// The state of a lock after a heartbeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RenewalStatus {
    #[serde(rename = "held")]
    Held,
    /// The lease expired because there was no input. The next input resumes it, unless another user has acquired it.
    #[serde(rename = "idle")]
    Idle,
    #[serde(rename = "lost")]
    Lost(Box<Problem>),
}

/// The current locks and open change requests of the listed policies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PolicyListState {
    pub locks: Vec<HeldLock>,
    /// Each policy that the server has loaded, and the number of its open change requests.
    pub open_request_counts: Vec<(PolicyNumber, u32)>,
}

/// The current locks, queues, viewers and open change requests of a policy. It is always complete, so a client may
/// miss an update.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PolicyState {
    /// The number of the latest endorsement.
    #[serde(rename = "endorsements")]
    pub latest_endorsement_number: i32,
    pub locks: Vec<HeldLock>,
    /// The queue of each section that has waiters.
    #[serde(rename = "lines")]
    pub queues: Vec<WaitQueue>,
    /// The users who have the policy open.
    pub viewers: Vec<UserSummary>,
    /// The hand-over requests and nudges that the caller sent or received.
    #[serde(rename = "asks")]
    pub holder_requests: Vec<HolderRequest>,
    /// False while Redis is unavailable.
    pub locks_available: bool,
    /// Changes whenever one of the policy's change requests, notes or attachments does. It is 0 until the first.
    #[serde(default)]
    pub activity_version: i32,
    /// The open change requests, oldest first.
    #[serde(default)]
    pub requests: Vec<OpenRequest>,
}

impl PolicyState {
    /// Returns the state without the holder requests that the account `username` neither sent nor received.
    #[must_use]
    pub fn filter_for_user(mut self, username: &str) -> Self {
        let is_holder = |lock_id: LockId| {
            self.locks
                .iter()
                .any(|lock| lock.id == lock_id && lock.holder == username)
        };
        self.holder_requests
            .retain(|request| request.requester == username || is_holder(request.lock));
        self
    }
}

/// One HTTP request of a page that has no WebSocket. It carries all of the page's state, so any server can respond.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PollRequest {
    /// A random id, which is the same in each poll of one page.
    pub page_id: Uuid,
    /// The page's latest `watch_*` message.
    #[serde(default)]
    pub watch: Option<ClientMessage>,
    /// The page's other messages since its last poll.
    #[serde(default)]
    pub messages: Vec<ClientMessage>,
    /// The `digest` of the state that the page has.
    #[serde(default)]
    pub digest: Option<String>,
    /// The status that the last `database_is_up` or `saves_blocked` message gave the page.
    #[serde(default)]
    pub database_status: DatabaseStatus,
    /// How long the server may wait for the state to change.
    #[serde(default)]
    pub wait_ms: u32,
    /// Requests a `welcome` message.
    #[serde(default)]
    pub needs_welcome: bool,
    /// The page's locks and waiters, whose leases are shortened if it closes or signs out.
    #[serde(default)]
    pub leases: Vec<LockId>,
    /// This is the page's last poll. It has the effect of a socket's close frame.
    #[serde(default)]
    pub is_closing: bool,
}

/// The response to a [`PollRequest`]. A page reads `Message` as JSON values, so that it can skip unknown ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PollResponse<Message = ServerMessage> {
    pub messages: Vec<Message>,
    /// Identifies the state in `messages`. It is `None` if they have no state.
    pub digest: Option<String>,
    /// The server's build.
    pub build: String,
}
