//! Keeps open pages up to date. An event only prompts a reload: every message carries the whole state, and
//! everything that is watched is also polled, in case an event is lost.

mod board;
mod board_page;
mod connections;
mod credentials;
mod open_requests;
mod policies;
mod polling_pages;
mod repository;
mod subscription;

use std::{sync::Arc, time::Duration};

pub use self::{
    board::BoardWatcher,
    connections::{ConnectionPermit, TooManyConnections},
    credentials::SocketAccess,
    policies::PolicyWatcher,
    polling_pages::PageAccess,
};
use self::{
    board::BoardWatchers, connections::ConnectionCounts, credentials::SocketRegistry, policies::PolicyWatchers,
    polling_pages::PollingPages,
};
use crate::{
    config::Config,
    infra::{
        events::{Event, EventBus},
        postgres::Database,
        redis::Redis,
        tasks::TaskSupervisor,
    },
    locks::LockService,
    sessions::SessionService,
};

/// Without Redis, polling is the only way to learn of changes on other servers.
const POLL_INTERVAL_WITHOUT_REDIS: Duration = Duration::from_millis(500);
/// A page that sends nothing for this many lease TTLs is disconnected.
const SILENCE_TIMEOUT_IN_LEASE_TTLS: u32 = 6;

/// Serves the current state of policies and of the board, and tracks the credentials of open pages.
pub struct LiveService {
    config: Arc<Config>,
    database: Database,
    redis: Redis,
    locks: Arc<LockService>,
    sessions: Arc<SessionService>,
    policy_watchers: PolicyWatchers,
    board_watchers: BoardWatchers,
    sockets: SocketRegistry,
    polling_pages: PollingPages,
    connection_counts: ConnectionCounts,
}

impl LiveService {
    /// Returns the service, subscribed to `events`.
    pub fn new(
        config: Arc<Config>,
        database: Database,
        redis: Redis,
        locks: Arc<LockService>,
        sessions: Arc<SessionService>,
        events: &EventBus,
    ) -> Arc<Self> {
        let service = Arc::new(Self {
            config,
            database,
            redis,
            locks,
            sessions,
            policy_watchers: PolicyWatchers::default(),
            board_watchers: BoardWatchers::default(),
            sockets: SocketRegistry::default(),
            polling_pages: PollingPages::default(),
            connection_counts: ConnectionCounts::default(),
        });
        // The reference is weak, because the service's dependencies own the bus.
        let subscriber = Arc::downgrade(&service);
        events.subscribe(move |event| {
            if let Some(service) = subscriber.upgrade() {
                service.handle_event(event);
            }
        });
        service
    }

    /// Starts the loops that refresh watchers, check sockets' credentials and receive events from Redis.
    pub fn start_tasks(self: &Arc<Self>, tasks: &TaskSupervisor) {
        tasks.spawn_service("policy refresher", self.clone().run_policy_refresher());
        tasks.spawn_service("board refresher", self.clone().run_board_refresher());
        tasks.spawn_service("credential checker", self.clone().run_credential_checker());
        tasks.spawn_service("polling page sweeper", self.clone().run_polling_page_sweeper());
        tasks.spawn_service("Redis outage monitor", self.clone().run_outage_monitor());
        for node in self.redis.nodes() {
            for server_index in 0..node.endpoint().count_servers() {
                let subscriber = self.clone().run_redis_subscriber(node.clone(), server_index);
                tasks.spawn_service("Redis subscriber", subscriber);
            }
        }
    }

    /// Returns the time after which a page that has sent nothing counts as disconnected.
    pub fn get_silence_timeout(&self) -> Duration {
        self.config.lock_expiry * SILENCE_TIMEOUT_IN_LEASE_TTLS
    }

    fn handle_event(&self, event: Event<'_>) {
        match event {
            Event::PolicyChanged(policy_key) => self.invalidate_policy(policy_key),
            Event::UserChanged(user_id) => self.sockets.schedule_user_check(user_id),
            Event::SessionSignedOut(hash) => self.sockets.end_access(hash.into()),
        }
    }

    fn invalidate_policy(&self, policy_key: &str) {
        self.policy_watchers.invalidate_policy(policy_key);
        self.board_watchers.invalidate_snapshot();
    }

    fn invalidate_all_policies(&self) {
        self.policy_watchers.invalidate_all_policies();
        self.board_watchers.invalidate_snapshot();
    }

    /// Returns the time in which every watched policy and open socket is due to be checked.
    fn get_poll_interval(&self) -> Duration {
        if self.redis.is_available() {
            self.config.heartbeat
        } else {
            POLL_INTERVAL_WITHOUT_REDIS
        }
    }
}
