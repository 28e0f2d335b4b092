//! The steps of the simulation, and their generator.

use proptest::prelude::*;

/// One action of the user, the network or the server. A `usize` is the index of a field.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    RequestLock {
        joins_queue: bool,
    },
    EditField(usize),
    EditReason,
    AutosaveTick,
    Save,
    Cancel,
    ReleaseLock,
    /// The user resolves every conflict in favor of their own draft.
    ResolveForLocal,
    Reload,
    /// The page loads too long after its unload to take over its lock.
    ReloadLate,
    /// The server handles the request in flight.
    ServeRequest {
        is_response_lost: bool,
    },
    /// The request in flight times out while it is still in transit.
    DelayRequest,
    /// The oldest delayed save reaches the server.
    ServeDelayedSave,
    /// While the page is offline, no request reaches the server and no message reaches the page.
    ToggleOffline,
    DeliverResponse,
    HeartbeatRequest,
    Heartbeat {
        is_idle: bool,
    },
    OtherUserSaves(usize),
    /// A scheduled change commits, and the user's lock stays valid.
    DueChangeCommits(usize),
    ToggleApprovalRule,
    ToggleOtherUsersLock,
    EditInOtherWindow,
    ForceRelease,
    ToggleRedis,
}

pub fn generate_step() -> impl Strategy<Value = Step> {
    use Step::*;
    prop_oneof![
        3 => any::<bool>().prop_map(|joins_queue| RequestLock { joins_queue }),
        5 => (0..2_usize).prop_map(EditField),
        9 => prop::sample::select(vec![AutosaveTick, Save, ResolveForLocal, HeartbeatRequest]),
        14 => prop::bool::weighted(0.15).prop_map(|is_response_lost| ServeRequest { is_response_lost }),
        14 => Just(DeliverResponse),
        6 => prop::sample::select(vec![Save, Save, EditReason, DelayRequest, ServeDelayedSave, ToggleOffline]),
        2 => any::<bool>().prop_map(|is_idle| Heartbeat { is_idle }),
        1 => (0..2_usize).prop_map(OtherUserSaves),
        1 => prop::sample::select(vec![
            ToggleApprovalRule, ToggleApprovalRule, DueChangeCommits(0), DueChangeCommits(1),
        ]),
        6 => prop::sample::select(vec![
            Cancel, ReleaseLock, Reload, ReloadLate, ToggleOtherUsersLock, EditInOtherWindow, ForceRelease,
            ToggleRedis,
        ]),
    ]
}
