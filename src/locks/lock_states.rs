//! Reads who holds, waits for and views some policies.

use std::collections::HashMap;

use domain::{
    api::{LockId, PolicyState, UserSummary, WaitQueue},
    policy::Section,
    values::PolicyNumber,
};

use super::{
    LockService,
    lease::{Lock, LockSource},
    repository,
    store::{LocksAndQueues, QueueKind},
};
use crate::error::Result;

/// The locks, queues and viewers of some policies, by policy key.
pub struct LockStateMap {
    states: HashMap<String, PolicyLockState>,
}

#[derive(Default)]
struct PolicyLockState {
    locks: Vec<Lock>,
    queues: Vec<WaitQueue>,
    viewers: Vec<UserSummary>,
    source: LockSource,
}

impl LockService {
    /// Returns the states of `policy_keys`. A policy that Redis does not return has only its recent open lock records.
    /// Fails if PostgreSQL is then down too, or a stored value is unreadable.
    pub async fn load_lock_states(&self, policy_keys: &[String]) -> Result<LockStateMap> {
        let mut contents = self.lease_store.get_lock_states(policy_keys).await?;
        if !contents.unavailable_keys.is_empty() {
            let records = repository::list_recent_open_locks(&self.database, Some(&contents.unavailable_keys)).await?;
            contents.locks.extend(records);
        }
        Ok(LockStateMap::new(contents))
    }
}

impl LockStateMap {
    fn new(contents: LocksAndQueues) -> Self {
        let mut states: HashMap<String, PolicyLockState> = HashMap::new();
        for policy_key in contents.unavailable_keys {
            states.entry(policy_key).or_default().source = LockSource::Records;
        }
        for lock in contents.locks {
            states.entry(lock.policy_key.clone()).or_default().locks.push(lock);
        }
        for queue in contents.queues {
            let state = states.entry(queue.policy_key).or_default();
            match queue.kind {
                QueueKind::Waiters(section) => state.queues.push(WaitQueue {
                    section,
                    length: queue.length,
                    first_waiters: queue.first_users,
                }),
                QueueKind::Presence => state.add_viewers(queue.first_users),
            }
        }
        Self { states }
    }

    /// Returns the state of the policy `number`, with every holder request. `PolicyState::filter_for_user` removes
    /// those that a user may not see.
    pub fn to_policy_state(&self, number: &PolicyNumber, latest_endorsement_number: i32) -> PolicyState {
        let empty_state = PolicyLockState::default();
        let state = self.states.get(&number.to_key()).unwrap_or(&empty_state);
        let mut locks = Vec::new();
        let mut holder_requests = Vec::new();
        for lock in &state.locks {
            locks.push(lock.to_held_lock(number, state.source));
            holder_requests.extend_from_slice(&lock.holder_requests);
        }
        PolicyState {
            latest_endorsement_number,
            locks,
            holder_requests,
            queues: state.queues.clone(),
            viewers: state.viewers.clone(),
            locks_available: state.source == LockSource::Leases,
            ..PolicyState::default()
        }
    }

    /// Returns the queue for `section` of a policy, or `None` if nobody waits for it.
    pub fn find_queue(&self, policy_key: &str, section: Section) -> Option<&WaitQueue> {
        let state = self.states.get(policy_key)?;
        state.queues.iter().find(|queue| queue.section == section)
    }

    pub(super) fn find_lock(&self, policy_key: &str, lock_id: LockId) -> Option<&Lock> {
        let state = self.states.get(policy_key)?;
        state.locks.iter().find(|lock| lock.id == lock_id)
    }
}

impl PolicyLockState {
    /// A user with several sockets on the policy is listed once.
    fn add_viewers(&mut self, viewers: Vec<UserSummary>) {
        for viewer in viewers {
            if !self.viewers.contains(&viewer) {
                self.viewers.push(viewer);
            }
        }
    }
}
