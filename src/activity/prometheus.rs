//! The mapping from activity events to Prometheus series.

use domain::api::Protection;
use metrics::{Counter, Histogram, counter, histogram};

use super::event::{ActivityEvent, ConflictKind, SaveRejection, WaiterKind};
use crate::metrics::{
    CONFLICTS_TOTAL, FORCED_RELEASES_TOTAL, LOCK_HOLD_SECONDS, LOCK_WAIT_SECONDS, LOCKS_EXPIRED_TOTAL, SAVES_TOTAL,
};

/// Registers each series with the value 0, since PromQL's `increase` misses the first event of a new series. Call it
/// after the recorder is installed.
pub fn register_activity_series() {
    let counters = [
        counter!(LOCKS_EXPIRED_TOTAL),
        counter!(FORCED_RELEASES_TOTAL),
        get_conflict_counter(ConflictKind::Locked),
        get_conflict_counter(ConflictKind::LockLost),
        get_conflict_counter(ConflictKind::VersionConflict),
        get_conflict_counter(ConflictKind::RatingFactorsChanged),
        get_committed_save_counter(Protection::Lock),
        get_committed_save_counter(Protection::VersionCheck),
        get_unchanged_save_counter(),
        get_rejected_save_counter(SaveRejection::Invalid),
        get_rejected_save_counter(SaveRejection::Conflict),
        get_rejected_save_counter(SaveRejection::Other),
    ];
    let histograms = [
        histogram!(LOCK_HOLD_SECONDS),
        get_wait_histogram(WaiterKind::Person),
        get_wait_histogram(WaiterKind::ApiCall),
    ];
    // Creating a handle registers its series, which outlives the handle.
    drop(counters);
    drop(histograms);
}

pub(super) fn record_event(event: ActivityEvent<'_>) {
    match event {
        ActivityEvent::SaveCommitted(protection) => get_committed_save_counter(protection).increment(1),
        ActivityEvent::SaveUnchanged => get_unchanged_save_counter().increment(1),
        ActivityEvent::SaveRejected(rejection) => get_rejected_save_counter(rejection).increment(1),
        ActivityEvent::Conflict { kind, .. } => get_conflict_counter(kind).increment(1),
        ActivityEvent::WaitGranted { duration, waiter, .. } | ActivityEvent::WaitAbandoned { duration, waiter, .. } => {
            match waiter {
                WaiterKind::Person => get_wait_histogram(waiter).record(duration),
                // `ApiWaitEnded` records the whole request's duration.
                WaiterKind::ApiCall => {}
            }
        }
        ActivityEvent::ApiWaitEnded(duration) => get_wait_histogram(WaiterKind::ApiCall).record(duration),
        ActivityEvent::LockReleased { duration, .. } => histogram!(LOCK_HOLD_SECONDS).record(duration),
        ActivityEvent::LockExpired { duration, .. } => {
            histogram!(LOCK_HOLD_SECONDS).record(duration);
            counter!(LOCKS_EXPIRED_TOTAL).increment(1);
        }
        ActivityEvent::LockForceReleased => counter!(FORCED_RELEASES_TOTAL).increment(1),
    }
}

fn get_committed_save_counter(protection: Protection) -> Counter {
    let protection_label = match protection {
        Protection::Lock => "lock",
        Protection::VersionCheck => "version_check",
    };
    get_save_counter("saved", protection_label)
}

fn get_unchanged_save_counter() -> Counter {
    get_save_counter("unchanged", "none")
}

fn get_rejected_save_counter(rejection: SaveRejection) -> Counter {
    let outcome_label = match rejection {
        SaveRejection::Invalid => "invalid",
        SaveRejection::Conflict => "conflict",
        SaveRejection::Other => "failed",
    };
    get_save_counter(outcome_label, "none")
}

fn get_save_counter(outcome_label: &'static str, protection_label: &'static str) -> Counter {
    counter!(SAVES_TOTAL, "outcome" => outcome_label, "protection" => protection_label)
}

fn get_conflict_counter(kind: ConflictKind) -> Counter {
    let kind_label = match kind {
        ConflictKind::Locked => "locked",
        ConflictKind::LockLost => "lock_lost",
        ConflictKind::VersionConflict => "version_conflict",
        ConflictKind::RatingFactorsChanged => "facts_changed",
    };
    counter!(CONFLICTS_TOTAL, "kind" => kind_label)
}

fn get_wait_histogram(waiter: WaiterKind) -> Histogram {
    match waiter {
        WaiterKind::Person => histogram!(LOCK_WAIT_SECONDS, "caller" => "person"),
        WaiterKind::ApiCall => histogram!(LOCK_WAIT_SECONDS, "caller" => "api"),
    }
}
