//! The inputs and outputs of the editor's state machine.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{Draft, HeldRequest, Input, LockIntent, PendingSave, RequestLink};
use crate::{
    api::{DraftRequest, DraftVersion, LockId, PolicyState, Problem, RenewalStatus, SaveResult, StoredDraft},
    form::Form,
    policy::{Section, Status, Versioned},
    values::Currency,
};

/// An action of the user, a timer tick, or a message from the server.
#[derive(Clone, Debug)]
pub enum Event {
    /// The user requests locks. It is ignored if the page holds or awaits the lock of any of the sections.
    RequestLock(LockIntent),
    /// Those of these sections whose edit lock the page holds or awaits are to be saved together.
    GroupSections(Vec<Section>),
    /// The first event: the page was rendered for the account `username`, and its policy has `currency`.
    PageLoaded { username: String, currency: Currency },
    /// The page displays the policy with this version of the basic info, and this status.
    PolicyDisplayed { basic_version: i32, status: Status },
    /// The page was opened to key or to revise a change request. It precedes the first `Response`.
    LinkRequest(RequestLink),
    /// The page's changes are no longer for the change request with this id. It is ignored while a save is in flight.
    DetachRequest(Uuid),
    /// The server accepted a change of status, which named the request `request_id` if there is one. `held` is `None`
    /// if it committed.
    StatusSent {
        request_id: Option<Uuid>,
        held: Option<HeldRequest>,
    },
    /// A request that would have restored this tab's locks, had the page loaded soon enough after its unload.
    ExpiredIntent(LockIntent),
    /// A draft that this tab had before it was reloaded.
    RestoreDraft(Section, Box<Draft>),
    /// A save that this tab had sent before it was reloaded. It precedes `RestoreDraft`.
    RestoreSave(Box<PendingSave>),
    /// The same user has opened the section in another window.
    OpenedElsewhere(Section),
    /// The user edited the section's draft.
    Input(Section, Input),
    /// The user interacted with the section without changing it.
    UserActivity(Section),
    /// It is time to persist changed drafts on the server.
    AutosaveTick,
    /// Saves the section with the rest of its save group.
    Save(Section),
    /// Releases the lock or leaves the queue, and retains the draft.
    ReleaseLock(Section),
    /// Releases the lock or leaves the queue, and discards the draft.
    Cancel(Section),
    /// The response to the request in flight.
    Response(EditorResponse),
    /// The result of a heartbeat for one lock.
    Renewal(LockId, RenewalStatus),
    /// The policy's locks, queues, open change requests or latest endorsement changed.
    State(PolicyState),
    /// The server requests a heartbeat.
    HeartbeatRequest { locks_available: bool },
}

/// A request that the page must send to the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditorRequest {
    /// Acquires locks, or polls the queue position. `is_queued` is true if the waiter already has a position.
    Acquire {
        intent: LockIntent,
        is_queued: bool,
    },
    /// Reads the section without a lock.
    Read(Section),
    Save(PendingSave),
    /// Returns the outcome of the save with this idempotency key, and prevents it from committing later.
    WithdrawSave(Uuid),
    /// Fails with the reason if this former lock on the section has ended. It changes nothing.
    CheckLock(Section, LockId),
    Release(LockId),
    LeaveQueue(LockId),
    /// Reads the user's stored drafts of the policy.
    ListDrafts,
    SaveDraft(Section, DraftRequest),
    /// Deletes the stored draft, unless it has edits that this version lacks.
    DiscardDraft(Section, DraftVersion),
}

impl EditorRequest {
    pub(super) fn is_save_of(&self, section: Section) -> bool {
        matches!(self, Self::Save(save) if save.has_section(section))
    }
}

/// The response to an [`EditorRequest`].
#[derive(Clone, Debug)]
pub enum EditorResponse {
    /// Each granted lock, with its section as of the grant.
    Granted(Vec<(Section, LockId, Versioned<Form>)>),
    Read(Versioned<Form>),
    Drafts(BTreeMap<Section, StoredDraft>),
    /// The save committed. The map has the saved sections as the server normalized them, if the page could load them.
    Saved(SaveResult, BTreeMap<Section, Form>),
    /// The save was stored as a change request. Its locks and its drafts have ended, and the policy is unchanged.
    Held(HeldRequest),
    /// The request succeeded, and has no result.
    Done,
    /// The request failed, or got no response.
    Rejected(Box<Problem>),
}

/// What the page must do after an event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commands {
    /// A request to send. Its result must be passed back as [`Event::Response`].
    pub request: Option<EditorRequest>,
    /// Whether to send a heartbeat immediately.
    pub send_heartbeat: bool,
}
