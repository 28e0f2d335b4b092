//! The faults that a database administrator causes: a table lock, a read-only database, and a restore.

use std::{collections::HashSet, time::Duration};

use chrono::{DateTime, Utc};
use rand::{rngs::StdRng, seq::IndexedRandom};
use sqlx::{AssertSqlSafe, Connection};
use tokio::time::sleep;

use crate::{
    checker::MAX_REQUEST_DELAY,
    support::{CliRunner, run_to_success, wait_until},
    test_cluster::{DATABASE_NAME, StoredPolicy, TestCluster, execute_sql},
};

/// The name of the restored database, until the switch.
const RESTORED_DATABASE_NAME: &str = "restored";
/// The name of the original database, after the switch.
pub const REPLACED_DATABASE_NAME: &str = "replaced";

/// What a restore kept and discarded. Each list of policies is indexed by policy index.
pub struct Restore {
    /// The backup's snapshot is later than this.
    pub backup_started_at: DateTime<Utc>,
    /// Every commit to the original database is earlier than this, and every commit to the restored one is later.
    pub switched_at: DateTime<Utc>,
    pub backup_policies: Vec<StoredPolicy>,
    /// The original database at the switch.
    pub replaced_policies: Vec<StoredPolicy>,
    /// The locks whose records are in the original database, and not in the backup.
    pub discarded_lock_ids: HashSet<String>,
}

impl Restore {
    /// Returns whether a commit whose response arrived at `acknowledged_at` may be missing from the restored database.
    pub fn may_have_discarded(&self, acknowledged_at: DateTime<Utc>) -> bool {
        (self.backup_started_at..self.switched_at + MAX_REQUEST_DELAY).contains(&acknowledged_at)
    }
}

/// Locks one table for `duration`, against writes or against all access.
pub async fn hold_table_lock(cluster: &TestCluster, duration: Duration, random: &mut StdRng) {
    let table = ["endorsements", "locks", "policies"].choose(random).unwrap();
    let mode = ["share", "access exclusive"].choose(random).unwrap();
    let mut connection = cluster.open_connection(DATABASE_NAME).await;
    execute_sql(&mut connection, &format!("begin; lock table {table} in {mode} mode")).await;
    sleep(duration).await;
    execute_sql(&mut connection, "rollback").await;
}

/// Makes every transaction read-only for `duration`, in open sessions too.
pub async fn make_read_only(cluster: &TestCluster, duration: Duration) {
    let mut connection = cluster.open_connection("postgres").await;
    execute_sql(&mut connection, "alter system set default_transaction_read_only = on").await;
    execute_sql(&mut connection, "select pg_reload_conf()").await;
    sleep(duration).await;
    execute_sql(&mut connection, "alter system reset default_transaction_read_only").await;
    execute_sql(&mut connection, "select pg_reload_conf()").await;
}

/// Backs the database up while it is in use, and restores that into a new one. After `duration`, the new one takes
/// the original's name under the running servers. Sets `cluster.restore`.
pub async fn restore_backup(cluster: &TestCluster, duration: Duration) {
    let backup_path = cluster.directory.path().join("backup.dump").display().to_string();
    let run_command = |command: &str, database_name: &str| {
        let cli = CliRunner::new(vec![("DATABASE_URL", cluster.postgres.get_url(database_name))]);
        run_to_success(&mut cli.build_command(&[command, &backup_path]));
    };
    let mut connection = cluster.open_connection("postgres").await;
    execute_sql(&mut connection, &format!("create database {RESTORED_DATABASE_NAME}")).await;

    let backup_started_at = Utc::now();
    run_command("backup", DATABASE_NAME);
    run_command("restore", RESTORED_DATABASE_NAME);
    let backup_policies = cluster.load_policies(RESTORED_DATABASE_NAME).await;
    let backup_lock_ids = load_lock_ids(cluster, RESTORED_DATABASE_NAME).await;
    sleep(duration).await;

    rename_database(cluster, DATABASE_NAME, REPLACED_DATABASE_NAME).await;
    let switched_at = Utc::now();
    rename_database(cluster, RESTORED_DATABASE_NAME, DATABASE_NAME).await;

    let restore = Restore {
        backup_started_at,
        switched_at,
        backup_policies,
        replaced_policies: cluster.load_policies(REPLACED_DATABASE_NAME).await,
        discarded_lock_ids: &load_lock_ids(cluster, REPLACED_DATABASE_NAME).await - &backup_lock_ids,
    };
    assert!(cluster.restore.set(restore).is_ok(), "a run has at most one restore");
}

/// Ends every session of the database `old_name`, and renames it.
async fn rename_database(cluster: &TestCluster, old_name: &str, new_name: &str) {
    let mut connection = cluster.open_connection("postgres").await;
    execute_sql(
        &mut connection,
        &format!("alter database {old_name} allow_connections false"),
    )
    .await;
    let terminate = format!("select pg_terminate_backend(pid) from pg_stat_activity where datname = '{old_name}'");
    let rename = format!("alter database {old_name} rename to {new_name}");
    // A session that was still starting makes the rename fail.
    wait_until(async || {
        execute_sql(&mut connection, &terminate).await;
        let statement = sqlx::raw_sql(AssertSqlSafe(rename.clone()));
        statement.execute(&mut connection).await.is_ok()
    })
    .await;
    execute_sql(
        &mut connection,
        &format!("alter database {new_name} allow_connections true"),
    )
    .await;
}

async fn load_lock_ids(cluster: &TestCluster, database_name: &str) -> HashSet<String> {
    let mut connection = cluster.open_connection(database_name).await;
    let query = sqlx::query_scalar("select id::text from locks");
    let lock_ids: Vec<String> = query.fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    lock_ids.into_iter().collect()
}
