//! Three servers on one PostgreSQL and one Redis topology. Each server has its own proxy to each store.

use std::{
    sync::{Mutex, OnceLock},
    time::Duration,
};

use policydesk::infra::embedded::EmbeddedPostgres;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use crate::{
    postgres_faults::Restore,
    support::{
        CliRunner, Client, Proxy, Redis, RedisServer, Server, Topology, build_child_policy, find_free_port,
        get_name_pointer,
    },
};

/// The database that the servers use.
pub const DATABASE_NAME: &str = "policydesk";
/// Each server has its own PostgreSQL role, whose name is this and the server's index.
pub const SERVER_ROLE_PREFIX: &str = "server";
/// The accounts, which are all admins.
pub const USERNAMES: [&str; 4] = ["ada", "chen", "lina", "sam"];
pub const SERVER_COUNT: usize = 3;
/// The number of policies that the editors share. One more exists for the recovery probes.
pub const POLICY_COUNT: usize = 16;
pub const LOCK_EXPIRY: Duration = Duration::from_secs(2);

/// The servers and their stores. Fields drop in order, so the servers stop first.
pub struct TestCluster {
    pub nodes: Vec<ServerNode>,
    pub redis: Mutex<Redis>,
    pub postgres: EmbeddedPostgres,
    /// A run has at most one restore.
    pub restore: OnceLock<Restore>,
    tokens: Vec<String>,
    pub directory: TempDir,
}

/// A server and its proxies.
pub struct ServerNode {
    pub server: Mutex<Server>,
    pub postgres_proxy: Proxy,
    pub redis_proxy: Proxy,
    cli: CliRunner,
}

/// The rows of one policy.
pub struct StoredPolicy {
    pub latest_endorsement_number: i32,
    pub endorsement_numbers: Vec<i32>,
    pub revisions: Vec<Revision>,
    /// The current data, by section.
    pub sections: Value,
}

/// A section's data after the endorsement `number`.
#[derive(PartialEq)]
pub struct Revision {
    pub number: i32,
    pub section: String,
    pub data: Value,
}

impl ServerNode {
    fn start(role: &str, postgres: &EmbeddedPostgres, redis: &Redis) -> Self {
        let postgres_proxy = Proxy::new([postgres.get_socket_path()]);
        let redis_proxy = Proxy::new(redis.servers.iter().map(RedisServer::get_socket_path));
        let database_url = format!(
            "postgres://{role}@{}/{DATABASE_NAME}?sslmode=disable",
            postgres_proxy.addresses[0]
        );
        let cli = CliRunner::with_stores(&database_url, &redis.get_proxied_url(&redis_proxy.addresses));
        let server = start_server(&cli, &format!("127.0.0.1:{}", find_free_port()));
        Self {
            server: Mutex::new(server),
            postgres_proxy,
            redis_proxy,
            cli,
        }
    }

    /// Starts a new process on the address of the stopped one. It blocks while PostgreSQL accepts no writes.
    pub fn restart_server(&self) {
        let mut server = self.server.lock().unwrap();
        *server = start_server(&self.cli, &server.address);
    }
}

impl TestCluster {
    /// Starts the stores and the servers, runs `mutation_sql`, and creates the policies.
    pub async fn start(topology: Topology, mutation_sql: &'static str) -> Self {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let postgres = EmbeddedPostgres::open(directory.path()).unwrap();
        let redis = Redis::start(topology);
        let mut connection = PgConnection::connect(&postgres.get_url("postgres")).await.unwrap();
        execute_sql(&mut connection, &format!("create database {DATABASE_NAME}")).await;
        let cli = CliRunner::with_stores(&postgres.get_url(DATABASE_NAME), &redis.get_url());
        let tokens = USERNAMES.map(|name| cli.create_account(name, name, "admin"));
        let mut nodes = Vec::new();
        for server_index in 0..SERVER_COUNT {
            let role = format!("{SERVER_ROLE_PREFIX}{server_index}");
            execute_sql(&mut connection, &format!("create role {role} login superuser")).await;
            nodes.push(ServerNode::start(&role, &postgres, &redis));
        }
        let cluster = Self {
            nodes,
            redis: Mutex::new(redis),
            postgres,
            restore: OnceLock::new(),
            tokens: tokens.to_vec(),
            directory,
        };
        let mut connection = cluster.open_connection(DATABASE_NAME).await;
        execute_sql(&mut connection, mutation_sql).await;
        cluster.create_policies().await;
        cluster
    }

    async fn create_policies(&self) {
        let client = self.create_clients(0).remove(0);
        for policy_index in 0..=POLICY_COUNT {
            let mut policy = build_child_policy();
            policy["number"] = format_policy_number(policy_index).into();
            client.post("/policies", &policy).await.expect_status(201);
        }
    }

    /// Returns one client for each server, all with the account that `editor_index` selects.
    pub fn create_clients(&self, editor_index: usize) -> Vec<Client> {
        let token = &self.tokens[editor_index % self.tokens.len()];
        self.nodes
            .iter()
            .map(|node| Client::with_token(&node.server.lock().unwrap(), token))
            .collect()
    }

    /// Returns a connection to `database_name` that passes through no proxy.
    pub async fn open_connection(&self, database_name: &str) -> PgConnection {
        let url = self.postgres.get_url(database_name);
        PgConnection::connect(&url).await.unwrap()
    }

    /// Returns the rows of every policy in `database_name`, by policy index.
    pub async fn load_policies(&self, database_name: &str) -> Vec<StoredPolicy> {
        let mut connection = self.open_connection(database_name).await;
        let mut policies = Vec::new();
        for policy_index in 0..=POLICY_COUNT {
            policies.push(load_policy(&mut connection, &format_policy_number(policy_index)).await);
        }
        policies
    }
}

/// Returns the number of the policy at `policy_index`.
pub fn format_policy_number(policy_index: usize) -> String {
    format!("P{policy_index}")
}

/// Returns the unique marker that the latest save wrote in the `data` of `section`.
pub fn get_marker(section: &str, data: &Value) -> String {
    let marker = data.pointer(get_name_pointer(section)).unwrap();
    marker.as_str().unwrap().to_owned()
}

/// Runs `sql`. Panics if it fails.
pub async fn execute_sql(connection: &mut PgConnection, sql: &str) {
    let result = sqlx::raw_sql(AssertSqlSafe(sql.to_owned())).execute(connection).await;
    result.unwrap_or_else(|error| panic!("{sql} failed: {error}"));
}

fn start_server(cli: &CliRunner, address: &str) -> Server {
    let expiry_flag = format!("--lock-expiry={}s", LOCK_EXPIRY.as_secs());
    cli.start_server(&["serve", "--listen", address, &expiry_flag, "--heartbeat=500ms"])
}

async fn load_policy(connection: &mut PgConnection, policy_number: &str) -> StoredPolicy {
    let revisions_query = "select number, part, data from revisions where policy = $1 and number > 0 order by number";
    let revision_rows: Vec<(i32, String, Value)> = sqlx::query_as(revisions_query)
        .bind(policy_number)
        .fetch_all(&mut *connection)
        .await
        .unwrap();
    let policy_query = "
        select latest_endorsement_number,
            array(select number from endorsements where policy = key order by 1),
            json_build_object('basic', basic, 'beneficiaries', beneficiaries, 'coverage', coverage)
        from policies where key = $1";
    let (latest_endorsement_number, endorsement_numbers, sections) = sqlx::query_as(policy_query)
        .bind(policy_number)
        .fetch_one(connection)
        .await
        .unwrap();
    StoredPolicy {
        latest_endorsement_number,
        endorsement_numbers,
        revisions: revision_rows
            .into_iter()
            .map(|(number, section, data)| Revision { number, section, data })
            .collect(),
        sections,
    }
}
