//! A server of this build on a copy of the recorded data.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{
    comparison::{assert_no_mismatches, find_mismatches},
    recording::{Exchange, get_path, read_json, read_text},
};
use crate::{
    support::{CliRunner, Client, Redis, Server, Topology},
    test_app::TestDatabase,
};

/// The recorder's settings. The socket's `welcome` message contains them.
const SERVE_COMMAND: &[&str] = &["serve", "--lock-expiry=10m", "--heartbeat=500ms"];

/// Insights reports only recent periods, so this moves the latest recorded counts to the present.
/// It runs before the migrations, on the release's schema.
const SHIFT_ACTIVITY: &str = "
    update contests set at = slot_of(now()) + (at - (select max(at) from activity));
    update activity set at = slot_of(now()) + (at - (select max(at) from activity));";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Credential {
    Token(String),
    Cookie(String),
}

/// A server and its stores. The fields are dropped in order, so the server stops first.
pub struct Deployment {
    pub server: Server,
    pub cli: CliRunner,
    pub database: TestDatabase,
    _redis: Redis,
}

impl Deployment {
    /// Loads `database.sql`, and starts a server, which migrates it.
    pub async fn upgrade_database() -> Self {
        let database = TestDatabase::create_empty();
        // Each script has its own connection, because the dump clears `search_path`.
        for script in [read_text("database.sql"), SHIFT_ACTIVITY.to_owned()] {
            let mut connection = PgConnection::connect(&database.get_url()).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(script))
                .execute(&mut connection)
                .await
                .unwrap();
        }
        Self::start_server(database, |_| {})
    }

    /// Runs `policydesk restore` on `backup.dump`, and starts a server.
    pub fn restore_backup() -> Self {
        Self::start_server(TestDatabase::create_empty(), |cli| {
            assert_command_succeeds(cli, &["restore", &get_path("backup.dump")])
        })
    }

    /// Starts a server on an empty database.
    pub fn start_empty() -> Self {
        Self::start_server(TestDatabase::create_empty(), |_| {})
    }

    fn start_server(database: TestDatabase, prepare: impl FnOnce(&CliRunner)) -> Self {
        let redis = Redis::start(Topology::Single);
        let cli = CliRunner::with_stores(&database.get_url(), &redis.get_url());
        prepare(&cli);
        let server = cli.start_server(SERVE_COMMAND);
        Self {
            server,
            cli,
            database,
            _redis: redis,
        }
    }

    /// Returns a client that sends the token or cookie that `credentials.json` has under `credential_name`.
    pub fn create_client(&self, credential_name: &str) -> Client {
        let credentials: BTreeMap<String, Credential> = read_json("credentials.json");
        match &credentials[credential_name] {
            Credential::Token(token) => Client::with_token(&self.server, token),
            Credential::Cookie(cookie) => Client::new(&self.server).with_header("cookie", cookie),
        }
    }

    /// Sends each request in order with its recorded credential, and fails if any response differs.
    pub async fn replay_exchanges(&self, exchanges: &[Exchange]) {
        let mut mismatches = Vec::new();
        for exchange in exchanges {
            mismatches.extend(replay_exchange(&self.create_client(&exchange.credential), exchange).await);
        }
        assert_no_mismatches(&mismatches);
    }
}

/// Sends the request of `exchange` as `client`, and describes each mismatch in the response.
pub async fn replay_exchange(client: &Client, exchange: &Exchange) -> Vec<String> {
    let client = match &exchange.idempotency_key {
        Some(key) => client.with_header("idempotency-key", key),
        None => client.clone(),
    };
    let body = exchange.body.as_ref().map_or_default(Value::to_string);
    let response = client.call_api(&exchange.method, &exchange.path, body).await;

    let request = format!("{} {} as {}: ", exchange.method, exchange.path, exchange.credential);
    if response.status != exchange.status {
        return vec![format!(
            "{request}expected status {}, got {} {}",
            exchange.status,
            response.status,
            response.as_text()
        )];
    }
    let actual = if response.get_header("content-type").contains("json") {
        response.to_json()
    } else {
        response.as_text().into()
    };
    find_mismatches(&request, &exchange.response, &actual)
}

/// Runs `policydesk` with `arguments`, and fails unless it succeeds.
#[track_caller]
pub fn assert_command_succeeds(cli: &CliRunner, arguments: &[&str]) {
    let output = cli.run_command(arguments, "");
    assert!(output.status.success(), "{arguments:?} failed: {output:?}");
}
