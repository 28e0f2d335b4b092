//! Waits for locks within one call. A lock is never assigned to a waiter. The waiter is woken and tries again, so
//! only a live one gets a lock.

use std::{sync::Arc, time::Duration};

use domain::{
    api::{EditorId, LockId, LockRequest},
    values::PolicyNumber,
};
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use super::{
    LockService,
    acquire::{AcquiredLocks, validate_request},
    error::{LockConflict, LockError, QueueStatus},
    guard::LeaseGuard,
    lease_key::{LeaseId, LeaseKey, WaiterId},
};
use crate::{
    activity::{ActivityEvent, WaiterKind},
    actor::Actor,
    error::Result,
};

/// A larger `wait_ms` is reduced to this.
const MAX_WAIT_TIMEOUT: Duration = Duration::from_secs(60);

impl LockService {
    /// Wakes the calls on this server that wait under `waiter_id`, so that they try to acquire again.
    pub fn wake_waiter(&self, waiter_id: WaiterId) {
        self.waiters.wake_waiter(waiter_id);
    }

    /// Wakes every waiting call on this server, for when events may have been lost.
    pub fn wake_all_waiters(&self) {
        self.waiters.wake_all_waiters();
    }

    /// Removes the actor's waiter from its queues. It does nothing if the waiter is not queued.
    pub async fn dequeue_waiter(&self, actor: &Actor, number: &PolicyNumber, waiter_id: WaiterId) {
        let key = LeaseKey::new(actor.id, number, LeaseId::Waiter(waiter_id));
        let removed_leases = self.remove_leases(&[key]).await;
        self.record_abandoned_waits(&removed_leases, WaiterKind::Person);
    }

    /// Tries to acquire the locks until `timeout` or shutdown. However the call ends, its waiter leaves the queue.
    /// That wakes any other call with the same waiter id, which joins again at the same position.
    pub(super) async fn wait_for_locks<Authentication: Future<Output = Result<Arc<Actor>>>>(
        self: &Arc<Self>,
        actor: &Actor,
        number: &PolicyNumber,
        editor: EditorId,
        request: &mut LockRequest,
        timeout: Duration,
        reauthenticate: impl Fn() -> Authentication,
    ) -> Result<AcquiredLocks, LockError> {
        let started_at = Instant::now();
        let deadline = started_at + timeout.min(MAX_WAIT_TIMEOUT);
        let waiter_id = WaiterId::from(*request.waiter.get_or_insert_with(|| LockId(Uuid::new_v4())));
        let waiter_key = LeaseKey::new(actor.id, number, LeaseId::Waiter(waiter_id));
        // Registering before the first attempt means that no event after it is missed.
        let registration = self.waiters.register_waiter(waiter_id, &waiter_key)?;
        let mut guard = LeaseGuard::new(self);
        guard.add_key(waiter_key);

        let mut queue_sequence = None;
        let mut result = loop {
            let result = self
                .try_acquire_locks(actor, number, editor, request, queue_sequence)
                .await;
            let poll_interval = match &result {
                Err(LockError::Conflict(conflict)) if conflict.get_queue_position().is_some() => {
                    queue_sequence = conflict.queue_sequence;
                    get_poll_interval(conflict, self.config.heartbeat)
                }
                _ => break result,
            };
            if Instant::now() >= deadline {
                break result;
            }
            tokio::select! {
                () = registration.wait_for_wake() => {}
                () = sleep_until(deadline.min(Instant::now() + poll_interval)) => {}
                () = self.tasks.shutdown_token().cancelled() => break result,
            }
            // The caller may have lost its credential or its role during the wait.
            let current_actor = reauthenticate().await?;
            validate_request(&current_actor, request)?;
            request.is_queued = true;
        };

        self.activity
            .record_event(ActivityEvent::ApiWaitEnded(started_at.elapsed()));
        if may_have_queue_entry(&result) {
            guard.remove_leases().await;
        } else {
            guard.retain_leases();
        }
        if let Err(LockError::Conflict(conflict)) = &mut result
            && conflict.get_queue_position().is_some()
        {
            conflict.queue_status = QueueStatus::NotQueued;
        }
        result
    }
}

/// Returns false if the script that produced `result` left no queue entry for the call. A removal would then only
/// publish a needless change, or remove the entry of a later request with the same waiter id.
fn may_have_queue_entry(result: &Result<AcquiredLocks, LockError>) -> bool {
    match result {
        Ok(_) | Err(LockError::LimitExceeded(_)) => false,
        Err(LockError::Conflict(conflict)) => conflict.get_queue_position().is_some(),
        Err(_) => true,
    }
}

/// Returns how long a queued call sleeps if no event wakes it. Each attempt renews its queue entry, so this is at most
/// `heartbeat_interval`. An event may be lost, so the first waiter also wakes when the holder's lease would expire.
pub(super) fn get_poll_interval(conflict: &LockConflict, heartbeat_interval: Duration) -> Duration {
    if conflict.get_queue_position() == Some(1) && !conflict.holder_ttl.is_zero() {
        conflict.holder_ttl.min(heartbeat_interval)
    } else {
        heartbeat_interval
    }
}
