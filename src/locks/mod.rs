//! Locks on the sections of a policy. A lease in Redis decides which editor holds a section. A lock record in
//! PostgreSQL, ordered by a fencing token, decides whose save commits. docs/locks.md describes the protocol.

mod acquire;
mod board;
mod error;
mod forced_release;
mod guard;
mod handover;
mod heartbeat;
mod lease;
mod lease_key;
mod limits;
mod lock_states;
mod maintenance;
mod notifications;
mod orphaned_records;
mod presence;
mod queued_editor;
mod registration;
mod release;
mod removal;
mod renewals;
mod repository;
mod store;
mod take_over;
mod waiter_registry;
mod waiting;

use std::sync::Arc;

use tokio::sync::mpsc;

pub use self::{
    board::BoardSnapshot,
    error::{LockError, LockLostReason},
    lease::{LeaseGrant, Lock},
    lock_states::LockStateMap,
    presence::Presence,
    queued_editor::{QueueWait, QueuedEditor},
    registration::GrantedLock,
    renewals::RenewalPriority,
    repository::RevocationScope,
    store::{RedisEvent, get_bucket_index},
};
use self::{
    board::SnapshotCache, maintenance::MAX_UNRECORDED_EXPIRIES, registration::LockRegistrar, renewals::LeaseRenewer,
    store::LeaseStore, waiter_registry::WaiterRegistry,
};
use crate::{
    activity::ActivityRecorder,
    clock::Clock,
    config::Config,
    infra::{
        events::EventBus,
        postgres::Database,
        redis::{BUCKET_COUNT, Redis},
        tasks::TaskSupervisor,
    },
};

/// Acquires, renews, releases and lists locks, with their queues and presence.
pub struct LockService {
    config: Arc<Config>,
    clock: Clock,
    database: Database,
    events: EventBus,
    activity: Arc<ActivityRecorder>,
    tasks: TaskSupervisor,
    lease_store: Arc<LeaseStore>,
    registrar: LockRegistrar,
    renewer: LeaseRenewer,
    waiters: WaiterRegistry,
    board_cache: SnapshotCache,
}

impl LockService {
    /// Returns the service, and starts the tasks that send its batches.
    pub fn new(
        config: Arc<Config>,
        clock: Clock,
        database: Database,
        redis: Redis,
        events: EventBus,
        activity: Arc<ActivityRecorder>,
        tasks: &TaskSupervisor,
    ) -> Self {
        let deployment_id = database.deployment().id();
        let lease_store = Arc::new(LeaseStore::new(redis, deployment_id, config.lock_expiry, clock.clone()));
        Self {
            registrar: LockRegistrar::start(&database, tasks),
            renewer: LeaseRenewer::start(&lease_store, config.heartbeat, tasks),
            waiters: WaiterRegistry::default(),
            board_cache: SnapshotCache::default(),
            tasks: tasks.clone(),
            lease_store,
            config,
            clock,
            database,
            events,
            activity,
        }
    }

    /// Starts an expiry sweeper for each bucket, the expiry recorder, the lease reconciler and the record reconciler.
    pub fn start_tasks(self: &Arc<Self>, tasks: &TaskSupervisor) {
        let (expiry_sender, expiry_receiver) = mpsc::channel(MAX_UNRECORDED_EXPIRIES);
        for bucket_index in 0..BUCKET_COUNT {
            let sweeper = self.clone().run_expiry_sweeper(bucket_index, expiry_sender.clone());
            tasks.spawn_service("expiry sweeper", sweeper);
        }
        tasks.spawn_service("expiry recorder", self.clone().run_expiry_recorder(expiry_receiver));
        tasks.spawn_service("lease reconciler", self.clone().run_lease_reconciler());
        tasks.spawn_service("record reconciler", self.clone().run_record_reconciler());
    }

    /// Returns the Redis channel on which each [`RedisEvent`] is published.
    pub fn event_channel(&self) -> &str {
        self.lease_store.event_channel()
    }
}
