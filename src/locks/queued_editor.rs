//! An editor that the server runs by itself, such as an approved change, and that waits in the queue as a page does.
//!
//! It gets leases with no lock records. The commit that follows acquires as the same editor, and so registers them.

use std::time::Duration;

use domain::{
    api::{EditorId, LockId, LockMode, UserSummary},
    policy::Section,
    values::PolicyNumber,
};
use tokio::time::Instant;
use uuid::Uuid;

use super::{
    LockService,
    error::LockError,
    lease::{LeaseGrant, Lock},
    lease_key::{LeaseId, LeaseKey, WaiterId},
    repository,
    store::AcquireOptions,
    waiter_registry::WaiterRegistration,
    waiting::get_poll_interval,
};

/// How many heartbeat intervals a holder gets to resume a lease that Redis has lost.
const RESUME_GRACE_IN_HEARTBEATS: u32 = 2;

/// Who waits for which sections.
#[derive(Clone)]
pub struct QueuedEditor {
    /// Both the editor's id and its waiter id. So any server can continue the wait, at the same position.
    pub id: Uuid,
    /// The user whom the queue names.
    pub user_id: i32,
    pub user: UserSummary,
    pub policy_number: PolicyNumber,
    /// It must not be empty when the editor waits.
    pub sections: Vec<Section>,
}

/// One server's wait on behalf of a [`QueuedEditor`]. Dropping it leaves the queue entry in Redis until it expires.
pub struct QueueWait<'a> {
    service: &'a LockService,
    editor: &'a QueuedEditor,
    registration: WaiterRegistration<'a>,
    /// The sequence of the editor's queue entry, once it has had one.
    queue_sequence: Option<i64>,
    /// When this wait first found that Redis had lost both its entry and the holder's lease.
    entry_lost_at: Option<Instant>,
    poll_interval: Duration,
}

impl QueuedEditor {
    fn to_waiter_key(&self) -> LeaseKey {
        LeaseKey::new(self.user_id, &self.policy_number, LeaseId::Waiter(WaiterId(self.id)))
    }

    fn to_lock_requests(&self) -> Vec<Lock> {
        let build_lock = |section: &Section| Lock {
            id: LockId(Uuid::now_v7()),
            policy_key: self.policy_number.to_key(),
            section: *section,
            mode: LockMode::Edit,
            user_id: self.user_id,
            username: self.user.name.clone(),
            full_name: self.user.full_name.clone(),
            editor: EditorId(self.id),
            acquired_at_ms: 0,
            holder_requests: Vec::new(),
        };
        self.sections.iter().map(build_lock).collect()
    }
}

impl LockService {
    /// Returns a wait for `editor` that has made no attempt yet. Fails with `LimitExceeded` if this server has too
    /// many waits for the same editor.
    pub fn start_queue_wait<'a>(&'a self, editor: &'a QueuedEditor) -> Result<QueueWait<'a>, LockError> {
        Ok(QueueWait {
            registration: self
                .waiters
                .register_waiter(WaiterId(editor.id), &editor.to_waiter_key())?,
            service: self,
            editor,
            queue_sequence: None,
            entry_lost_at: None,
            poll_interval: self.config.heartbeat,
        })
    }

    /// Returns whether another editor has an open lock record on a section of `editor`, even if Redis has lost its
    /// lease. Fails if PostgreSQL does.
    pub async fn has_open_lock_against(&self, editor: &QueuedEditor) -> Result<bool, LockError> {
        if editor.sections.is_empty() {
            return Ok(false);
        }
        Ok(repository::has_open_conflicting_lock(&self.database, &editor.to_lock_requests()).await?)
    }

    /// Removes `editor` from its queues, if it is in any, and wakes the server that waits on its behalf. In any case,
    /// every server then reloads the policy for its watchers.
    pub async fn dequeue_editor(&self, editor: &QueuedEditor) {
        self.remove_leases(&[editor.to_waiter_key()]).await;
    }
}

impl QueueWait<'_> {
    /// Returns the editor's leases if it is its turn. Otherwise it joins the queue or renews its entry, and returns
    /// `None`. Fails with `LimitExceeded`, or if a store does.
    pub async fn try_acquire_leases(&mut self) -> Result<Option<LeaseGrant>, LockError> {
        let heartbeat_interval = self.service.config.heartbeat;
        let requested_locks = self.editor.to_lock_requests();
        let is_grace_over = self
            .entry_lost_at
            .is_some_and(|lost_at| lost_at.elapsed() >= heartbeat_interval * RESUME_GRACE_IN_HEARTBEATS);
        let mut options = AcquireOptions {
            waiter_key: Some(self.editor.to_waiter_key()),
            expects_queue_entry: !is_grace_over,
            queue_sequence: self.queue_sequence,
            ..AcquireOptions::default()
        };

        let mut result = self.acquire_leases(&requested_locks, &options).await;
        // Unless a holder's record is open, no lease was lost. The editor has not joined yet, or its entry expired.
        if matches!(result, Err(LockError::QueueEntryLost)) && !self.service.has_open_lock_against(self.editor).await? {
            options.expects_queue_entry = false;
            result = self.acquire_leases(&requested_locks, &options).await;
        }

        match result {
            Ok(grant) => Ok(Some(grant)),
            Err(LockError::Conflict(conflict)) => {
                self.queue_sequence = conflict.queue_sequence;
                self.entry_lost_at = None;
                self.poll_interval = get_poll_interval(&conflict, heartbeat_interval);
                Ok(None)
            }
            Err(LockError::QueueEntryLost) => {
                self.entry_lost_at.get_or_insert_with(Instant::now);
                self.poll_interval = heartbeat_interval;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Completes when the next attempt is due: at an event that names the editor, when its queue entry needs
    /// renewal, or after `max_delay`.
    pub async fn wait_for_next_attempt(&self, max_delay: Duration) {
        tokio::select! {
            () = self.registration.wait_for_wake() => {}
            () = tokio::time::sleep(self.poll_interval.min(max_delay)) => {}
        }
    }

    async fn acquire_leases(&self, locks: &[Lock], options: &AcquireOptions<'_>) -> Result<LeaseGrant, LockError> {
        let number = &self.editor.policy_number;
        self.service.lease_store.acquire_leases(number, locks, options).await
    }
}
