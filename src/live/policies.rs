//! Loads the state of each watched policy once for all its watchers on this server.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use domain::{
    api::{OpenRequest, PolicyState},
    values::PolicyNumber,
};
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use super::{LiveService, repository};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
    infra::{
        error::format_error_chain,
        pacing::{Pacer, Pause, Scan, ScanRate},
    },
    locks::get_bucket_index,
};

/// The number of scanned policies, and of invalidated ones, in one load. It bounds the wait of an invalidated policy.
const BATCH_SIZE: usize = 48;
/// The lowest scan rate, in policies per poll interval. A pass over fewer policies ends early.
const MIN_POLICIES_PER_INTERVAL: usize = BATCH_SIZE * 32;
/// The highest rate of a routine pass, which only compensates for lost events.
const MAX_ROUTINE_POLICIES_PER_INTERVAL: usize = 2000;

/// Receives a policy's state, which is `None` until it has been loaded. It keeps only the latest, so a slow socket
/// accumulates nothing.
pub type PolicyWatcher = watch::Receiver<Option<PolicyState>>;

#[derive(Default)]
pub(super) struct PolicyWatchers {
    registry: Mutex<WatcherRegistry>,
    pacer: Pacer,
}

#[derive(Default)]
struct WatcherRegistry {
    senders: HashMap<String, watch::Sender<Option<PolicyState>>>,
    invalidated_keys: HashSet<String>,
    scan: Scan<String>,
    /// False if the current pass was started because events may have been lost.
    is_routine_pass: bool,
}

impl WatcherRegistry {
    /// Removes the policies that have no watcher, and returns the keys of the others. They are sorted by bucket, so
    /// that most batches need one Redis call.
    fn collect_watched_keys(&mut self) -> Vec<String> {
        self.senders.retain(|_, sender| !sender.is_closed());
        let mut policy_keys: Vec<String> = self.senders.keys().cloned().collect();
        policy_keys.sort_by_cached_key(|policy_key| get_bucket_index(policy_key));
        policy_keys
    }
}

impl PolicyWatchers {
    /// Requests a reload of the policy, if it is watched.
    pub fn invalidate_policy(&self, policy_key: &str) {
        let mut registry = self.registry.lock();
        if registry.senders.contains_key(policy_key) {
            registry.invalidated_keys.insert(policy_key.to_owned());
            self.pacer.request_step();
        }
    }

    /// Requests a reload of every watched policy within one poll interval.
    pub fn invalidate_all_policies(&self) {
        let mut registry = self.registry.lock();
        let policy_keys = registry.collect_watched_keys();
        registry.scan.replace_keys(policy_keys);
        registry.is_routine_pass = false;
        self.pacer.request_step();
    }

    /// Returns the open requests in the last state of `policy_key`, if that state has `activity_version`.
    pub fn find_published_requests(&self, policy_key: &str, activity_version: i32) -> Option<Vec<OpenRequest>> {
        let registry = self.registry.lock();
        let published = registry.senders.get(policy_key)?.borrow();
        let state = published.as_ref()?;
        (state.activity_version == activity_version).then(|| state.requests.clone())
    }

    /// Returns the keys to load now: invalidated ones, and the scan's next batch if it is due.
    fn take_batch(&self, interval: Duration, max_routine_rate: usize) -> Vec<String> {
        let mut registry = self.registry.lock();
        let mut keys_per_interval = registry.senders.len().max(MIN_POLICIES_PER_INTERVAL);
        if registry.is_routine_pass {
            keys_per_interval = keys_per_interval.min(max_routine_rate);
        }
        let rate = ScanRate {
            batch_size: BATCH_SIZE,
            keys_per_interval,
            interval,
        };
        let mut batch = registry.scan.take_due_batch(Instant::now(), rate);
        batch.extend(registry.invalidated_keys.extract_if(|_| true).take(BATCH_SIZE));
        batch.sort_unstable();
        batch.dedup();
        batch
    }

    /// Starts a routine pass if one is due, and returns the pause before the next batch.
    fn schedule_next_batch(&self, interval: Duration) -> Pause {
        let mut registry = self.registry.lock();
        let now = Instant::now();
        if registry.scan.is_next_pass_due(now, interval) {
            let policy_keys = registry.collect_watched_keys();
            registry.scan.start_pass(now, policy_keys);
            registry.is_routine_pass = true;
            return Pause::None;
        }
        if !registry.invalidated_keys.is_empty() {
            return Pause::None;
        }
        Pause::Until(registry.scan.get_next_deadline(interval))
    }

    /// Sends each state that has changed to its watchers.
    fn publish_states(&self, states: Vec<(String, PolicyState)>) {
        let registry = self.registry.lock();
        for (policy_key, state) in states {
            let Some(sender) = registry.senders.get(&policy_key) else {
                continue;
            };
            let has_changed = sender.borrow().as_ref() != Some(&state);
            if has_changed {
                sender.send_replace(Some(state));
            }
        }
    }
}

impl LiveService {
    /// Returns the locks, queues, viewers and open requests of a policy, as the actor may see them. Fails if the
    /// policy does not exist, or PostgreSQL fails.
    pub async fn get_policy_state(&self, actor: &Actor, number: &PolicyNumber) -> Result<PolicyState> {
        let mut states = self.load_policy_states(&[number.to_key()]).await?;
        let (_, state) = states.pop().ok_or(ServiceError::POLICY_NOT_FOUND)?;
        Ok(state.filter_for_user(&actor.user.name))
    }

    /// Returns a watcher of the policy `number`, which starts as changed. Its states have every holder request.
    pub fn watch_policy(&self, number: &PolicyNumber) -> PolicyWatcher {
        let watchers = &self.policy_watchers;
        let policy_key = number.to_key();
        let mut watcher = {
            let mut registry = watchers.registry.lock();
            registry.senders.entry(policy_key.clone()).or_default().subscribe()
        };
        watcher.mark_changed();
        watchers.invalidate_policy(&policy_key);
        watcher
    }

    /// One task loads every state, so a watcher never receives an older state after a newer one.
    pub(super) async fn run_policy_refresher(self: Arc<Self>) {
        self.policy_watchers.pacer.run_steps(|| self.refresh_policies()).await;
    }

    async fn refresh_policies(&self) -> Pause {
        let watchers = &self.policy_watchers;
        let interval = self.get_poll_interval();
        // Without Redis there are no events, so every pass must finish within the interval.
        let max_routine_rate = if self.redis.is_available() {
            MAX_ROUTINE_POLICIES_PER_INTERVAL
        } else {
            usize::MAX
        };
        let batch = watchers.take_batch(interval, max_routine_rate);
        if !batch.is_empty() {
            match self.load_policy_states(&batch).await {
                Ok(states) => watchers.publish_states(states),
                Err(error) => tracing::warn!("cannot refresh watched policies: {}", format_error_chain(&error)),
            }
        }
        watchers.schedule_next_batch(interval)
    }

    /// Returns the key and the state of each policy among `policy_keys` that exists.
    async fn load_policy_states(&self, policy_keys: &[String]) -> Result<Vec<(String, PolicyState)>> {
        // The locks are read first. If a save has freed a section, the endorsement number then includes that save.
        let lock_states = self.locks.load_lock_states(policy_keys).await?;
        let heads = repository::load_policy_heads(&self.database, policy_keys).await?;
        let mut requests = self.collect_open_requests(&heads).await?;
        let mut states = Vec::new();
        for head in heads {
            let state = PolicyState {
                activity_version: head.activity.version,
                requests: requests.remove(&head.key).unwrap_or_default(),
                ..lock_states.to_policy_state(&head.number, head.latest_endorsement_number)
            };
            states.push((head.key, state));
        }
        Ok(states)
    }
}
