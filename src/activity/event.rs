//! The events that the lock and change services report.

use std::time::Duration;

use domain::{
    api::{LockMode, Protection},
    policy::Section,
    values::PolicyNumber,
};

/// How a waiter waits for a lock.
#[derive(Clone, Copy)]
pub enum WaiterKind {
    /// It polls with a `waiter` id, as a page does.
    Person,
    /// It keeps a request with `wait_ms` open.
    ApiCall,
}

/// Why a save did not commit.
#[derive(Clone, Copy)]
pub enum SaveRejection {
    Invalid,
    Conflict,
    Other,
}

/// How a lock request or a save conflicted with concurrent work.
#[derive(Clone, Copy)]
pub enum ConflictKind {
    Locked,
    LockLost,
    VersionConflict,
    RatingFactorsChanged,
}

/// Something that the metrics or the Insights page count.
#[derive(Clone, Copy)]
pub enum ActivityEvent<'a> {
    SaveCommitted(Protection),
    /// A save changed nothing, or repeated one that had committed.
    SaveUnchanged,
    /// A save failed. If the cause was a conflict, [`Self::Conflict`] is reported too.
    SaveRejected(SaveRejection),
    /// A lock request or a save was rejected by a conflict.
    Conflict {
        policy: &'a PolicyNumber,
        kind: ConflictKind,
        requested_sections: &'a [Section],
        /// The sections that the error names. If it is empty, all requested sections count as conflicting.
        conflicting_sections: &'a [Section],
    },
    /// A waiter was granted its locks after `duration` in the queue.
    WaitGranted {
        policy: &'a PolicyNumber,
        sections: &'a [Section],
        duration: Duration,
        waiter: WaiterKind,
    },
    /// A waiter left the queue, timed out or expired after `duration`, without its locks.
    WaitAbandoned {
        policy_key: &'a str,
        sections: &'a [Section],
        duration: Duration,
        waiter: WaiterKind,
    },
    /// A request with `wait_ms` ended after this duration, with any outcome.
    ApiWaitEnded(Duration),
    /// A lock was released after it had been held for `duration`.
    LockReleased {
        mode: LockMode,
        duration: Duration,
    },
    /// A lock expired after it had been held for `duration`.
    LockExpired {
        mode: LockMode,
        duration: Duration,
    },
    LockForceReleased,
}
