//! The fixture of one test: a database, a Redis and a server, with four accounts and one policy.

mod change_requests;
mod database;
pub mod imports;
mod requests;
mod shared_postgres;

use std::path::PathBuf;

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

pub use self::{
    change_requests::{SentRequest, get_date_in_days},
    database::TestDatabase,
    requests::get_validation_errors,
    shared_postgres::{Durability, get_default_program_directory},
};
use crate::support::{CliRunner, Client, Proxy, Redis, RedisServer, Server, Topology};
pub use crate::support::{Edit, load_example_policy, wait_until};

/// The number of the example policy.
pub const POLICY_NUMBER: &str = "US-2022-000042";
/// The path of the example policy, as a page and under `/api/v1`.
pub const POLICY_PATH: &str = "/policies/US-2022-000042";

/// No lease expires and no poll runs during a test, so only an event can cause an update.
pub const LONG_TIMEOUTS: &[&str] = &["--lock-expiry=2m", "--heartbeat=1m", "--close-grace=1m"];
/// Leases expire within a test.
pub const SHORT_TIMEOUTS: &[&str] = &["--lock-expiry=1500ms", "--heartbeat=200ms", "--close-grace=200ms"];

/// A server, its stores, and a token client for each account. Fields drop in order, so the server stops first.
pub struct TestApp {
    pub server: Server,
    /// An agent.
    pub sam: Client,
    /// Another agent.
    pub lina: Client,
    /// The account `ada`.
    pub supervisor: Client,
    /// The account `chen`.
    pub admin: Client,
    pub cli: CliRunner,
    pub redis: Redis,
    serve_arguments: Vec<&'static str>,
    pub database: TestDatabase,
}

/// A second server, which reaches each store through a fault-injecting proxy.
pub struct ProxiedServer {
    pub server: Server,
    pub postgres: Proxy,
    pub redis: Proxy,
}

struct TestAppOptions<'a> {
    flags: &'a [&'static str],
    policy: Value,
    topology: Topology,
    durability: Durability,
}

impl Default for TestAppOptions<'_> {
    fn default() -> Self {
        Self {
            flags: LONG_TIMEOUTS,
            policy: load_example_policy(),
            // `bin/test` repeats the lock tests with this variable set to each other topology.
            topology: Topology::from_name(&std::env::var("TEST_REDIS").unwrap_or_default()),
            durability: Durability::Disabled,
        }
    }
}

impl TestApp {
    /// Starts a server with `LONG_TIMEOUTS` and the example policy, on the topology that `TEST_REDIS` names.
    pub async fn new() -> Self {
        Self::from_options(TestAppOptions::default()).await
    }

    /// Passes `flags` to `serve` in place of `LONG_TIMEOUTS`.
    pub async fn with_flags(flags: &[&'static str]) -> Self {
        Self::from_options(TestAppOptions {
            flags,
            ..Default::default()
        })
        .await
    }

    /// Creates `policy` in place of the example policy.
    pub async fn with_policy(policy: Value) -> Self {
        Self::from_options(TestAppOptions {
            policy,
            ..Default::default()
        })
        .await
    }

    /// Uses `topology` and `flags`, and ignores `TEST_REDIS`.
    pub async fn with_topology(topology: Topology, flags: &[&'static str]) -> Self {
        Self::from_options(TestAppOptions {
            flags,
            topology,
            ..Default::default()
        })
        .await
    }

    /// Uses `topology`, and a PostgreSQL whose durability settings `policydesk doctor` accepts.
    pub async fn with_durable_postgres(topology: Topology) -> Self {
        let durability = Durability::Enabled;
        Self::from_options(TestAppOptions {
            topology,
            durability,
            ..Default::default()
        })
        .await
    }

    async fn from_options(options: TestAppOptions<'_>) -> Self {
        let (database, tokens) = TestDatabase::create_with_accounts(options.durability);
        let redis = Redis::start(options.topology);
        let cli = CliRunner::with_stores(&database.get_url(), &redis.get_url());
        let serve_arguments = [&["serve"], options.flags].concat();
        let server = cli.start_server(&serve_arguments);
        let app = Self {
            sam: Client::with_token(&server, &tokens.sam),
            lina: Client::with_token(&server, &tokens.lina),
            supervisor: Client::with_token(&server, &tokens.supervisor),
            admin: Client::with_token(&server, &tokens.admin),
            server,
            cli,
            redis,
            serve_arguments,
            database,
        };
        app.sam.post("/policies", &options.policy).await.expect_status(201);
        app
    }

    /// Starts another server with the same stores and flags.
    pub fn start_second_server(&self) -> Server {
        self.cli.start_server(&self.serve_arguments)
    }

    /// Starts another server with the same flags, which connects to the stores through proxies.
    pub fn start_proxied_server(&self) -> ProxiedServer {
        let postgres = Proxy::new([self.database.get_socket_path()]);
        let redis = Proxy::new(self.redis.servers.iter().map(RedisServer::get_socket_path));
        let database_url = self.database.get_proxied_url(postgres.addresses[0]);
        let redis_url = self.redis.get_proxied_url(&redis.addresses);
        let server = CliRunner::with_stores(&database_url, &redis_url).start_server(&self.serve_arguments);
        ProxiedServer {
            server,
            postgres,
            redis,
        }
    }

    /// Runs `query`, and returns the JSON in the first column of each row. Panics if it fails.
    pub async fn run_sql(&self, query: &str) -> Vec<Value> {
        self.try_run_sql(query).await.unwrap()
    }

    /// Like [`Self::run_sql`], but returns the error if `query` fails.
    pub async fn try_run_sql(&self, query: &str) -> sqlx::Result<Vec<Value>> {
        let mut connection = self.open_connection().await;
        sqlx::query_scalar(AssertSqlSafe(query.to_owned()))
            .fetch_all(&mut connection)
            .await
    }

    /// Returns a new connection to the test's database.
    pub async fn open_connection(&self) -> PgConnection {
        PgConnection::connect(&self.database.get_url()).await.unwrap()
    }

    /// Blocks each statement that fires a trigger for `event`, until the returned connection is dropped.
    /// `event` is the part of `create trigger` between the name and `execute`.
    pub async fn block_trigger_event(&self, event: &str) -> PgConnection {
        let create_function = "create function wait_for_test_lock() returns trigger language plpgsql as $$
            begin perform pg_advisory_xact_lock(1); return null; end $$";
        self.run_sql(create_function).await;
        let create_trigger = format!("create trigger wait_for_test_lock {event} execute function wait_for_test_lock()");
        self.run_sql(&create_trigger).await;
        let mut blocker = self.open_connection().await;
        sqlx::query("select pg_advisory_lock(1)")
            .execute(&mut blocker)
            .await
            .unwrap();
        blocker
    }

    /// Waits until exactly `query_count` statements are waiting for a PostgreSQL lock.
    pub async fn wait_for_blocked_queries(&self, query_count: u64) {
        let query = "select to_json(count(*)) from pg_stat_activity
            where datname = current_database() and wait_event_type = 'Lock'";
        wait_until(async || self.run_sql(query).await == [query_count]).await;
    }

    /// Runs `command` on each Redis master. Panics if it fails.
    pub fn run_redis_command(&self, command: &[&str]) {
        self.redis.run_on_masters::<()>(command);
    }

    /// Deletes every Redis key, so every lease expires immediately.
    pub fn flush_redis(&self) {
        self.run_redis_command(&["FLUSHALL"]);
    }

    /// Waits until Redis has no keys other than fencing tokens, which have a TTL.
    pub async fn wait_for_empty_redis(&self) {
        wait_until(async || {
            let keys = self.redis.run_on_masters::<Vec<String>>(&["KEYS", "*"]).concat();
            keys.iter().all(|key| key.ends_with(":fence"))
        })
        .await;
    }
}

/// Returns a runner that uses embedded stores, their data directory, and the temporary directory that contains it.
/// The path is too long for a Unix socket, and has characters that a URL must encode.
pub fn create_embedded_cli() -> (CliRunner, PathBuf, TempDir) {
    let parent = tempfile::tempdir().unwrap();
    let data_directory = parent.path().join("保单 & more ".repeat(8)).join("data");
    let cli = CliRunner::new(vec![("POLICYDESK_DATA_DIR", data_directory.display().to_string())]);
    (cli, data_directory, parent)
}
