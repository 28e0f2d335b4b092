//! One test's database in a shared cluster: either empty, or a copy of a migrated template with four accounts.

use std::{net::SocketAddr, path::PathBuf, sync::LazyLock};

use uuid::Uuid;

use super::shared_postgres::{Durability, SharedPostgres};
use crate::support::{CliRunner, Redis, Topology};

const TEMPLATE_NAME: &str = "accounts_template";

/// Makes a copy look newly migrated: it has its own Redis key prefix, and is not detected as a restore.
const RESET_DEPLOYMENT: &str = "update deployment set id = gen_random_uuid(), origin = null";

static DURABLE_TEMPLATE: LazyLock<AccountTokens> = LazyLock::new(|| create_template(Durability::Enabled));
static NON_DURABLE_TEMPLATE: LazyLock<AccountTokens> = LazyLock::new(|| create_template(Durability::Disabled));

/// A database that is dropped with this value.
pub struct TestDatabase {
    name: String,
    postgres: &'static SharedPostgres,
}

/// The API token of each account in the template.
pub struct AccountTokens {
    pub sam: String,
    pub lina: String,
    pub supervisor: String,
    pub admin: String,
}

impl TestDatabase {
    /// Creates an empty database in the non-durable cluster.
    pub fn create_empty() -> Self {
        Self::create_with_durability(Durability::Disabled)
    }

    /// Creates an empty database in the cluster with `durability`.
    pub fn create_with_durability(durability: Durability) -> Self {
        let postgres = SharedPostgres::get_instance(durability);
        let name = generate_name();
        postgres.run_psql("postgres", &[&format!("create database {name}")]);
        Self { name, postgres }
    }

    /// Copies the template, which the first call creates. Returns the copy and its accounts' tokens.
    pub fn create_with_accounts(durability: Durability) -> (Self, &'static AccountTokens) {
        let tokens = LazyLock::force(match durability {
            Durability::Enabled => &DURABLE_TEMPLATE,
            Durability::Disabled => &NON_DURABLE_TEMPLATE,
        });
        let postgres = SharedPostgres::get_instance(durability);
        let name = generate_name();
        let create = format!("create database {name} template {TEMPLATE_NAME}");
        postgres.run_psql("postgres", &[&create, &format!("\\connect {name}"), RESET_DEPLOYMENT]);
        (Self { name, postgres }, tokens)
    }

    /// Returns the value of `DATABASE_URL` for this database.
    pub fn get_url(&self) -> String {
        self.postgres.get_url(&self.name)
    }

    /// Returns a `DATABASE_URL` that connects through the proxy at `proxy_address`.
    pub fn get_proxied_url(&self, proxy_address: SocketAddr) -> String {
        format!("postgres://policydesk@{proxy_address}/{}?sslmode=disable", self.name)
    }

    /// Returns the path of the cluster's Unix socket.
    pub fn get_socket_path(&self) -> PathBuf {
        self.postgres.get_socket_path()
    }

    /// Closes every connection to this database, and rejects new ones.
    pub fn reject_connections(&self) {
        let name = &self.name;
        let reject = format!("alter database {name} allow_connections false");
        let terminate = format!("select pg_terminate_backend(pid) from pg_stat_activity where datname = '{name}'");
        self.postgres.run_psql("postgres", &[&reject, &terminate]);
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let statement = format!("drop database {} with (force)", self.name);
        self.postgres.run_psql("postgres", &[&statement]);
    }
}

fn generate_name() -> String {
    format!("test_{}", Uuid::new_v4().simple())
}

/// Migrates a new database and adds its accounts with the real commands. Returns their tokens.
fn create_template(durability: Durability) -> AccountTokens {
    let postgres = SharedPostgres::get_instance(durability);
    postgres.run_psql("postgres", &[&format!("create database {TEMPLATE_NAME}")]);
    let redis = Redis::start(Topology::Single);
    let cli = CliRunner::with_stores(&postgres.get_url(TEMPLATE_NAME), &redis.get_url());
    AccountTokens {
        sam: cli.create_account("sam", "Sam Okafor", "agent"),
        lina: cli.create_account("lina", "Li Na", "agent"),
        supervisor: cli.create_account("ada", "Ada Kim", "supervisor"),
        admin: cli.create_account("chen", "Chen Wei", "admin"),
    }
}
