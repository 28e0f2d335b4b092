//! Deletes rows whose retention period has ended. Policies, endorsements and the audit trail are never deleted.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use uuid::Uuid;

use crate::{
    attachments::discard_abandoned_uploads,
    clock::Clock,
    config::Config,
    infra::{error::format_error_chain, postgres::Database, tasks::TaskSupervisor},
};

const RETENTION_INTERVAL: Duration = Duration::from_mins(10);
const LOCK_RETENTION_DAYS: i32 = 7;

/// Spawns the loop that deletes expired rows, at once and then every 10 minutes.
pub fn start_retention_task(config: Arc<Config>, database: Database, clock: Clock, tasks: &TaskSupervisor) {
    tasks.spawn_service("retention", run_retention_loop(config, database, clock));
}

async fn run_retention_loop(config: Arc<Config>, database: Database, clock: Clock) {
    let database = database.with_bulk_timeout();
    loop {
        if let Err(error) = delete_expired_rows(&database, config.session_lifetime, clock.now()).await {
            tracing::warn!("deleting expired rows failed: {}", format_error_chain(&error));
        }
        tokio::time::sleep(RETENTION_INTERVAL).await;
    }
}

async fn delete_expired_rows(database: &Database, session_lifetime: Duration, now: DateTime<Utc>) -> sqlx::Result<()> {
    let lock_cutoff = now - TimeDelta::days(LOCK_RETENTION_DAYS.into());
    let deletions = [
        // An expired session is retained for a day, so that its open pages can distinguish expiry from a sign-out.
        sqlx::query!(
            "delete from sessions where created_at < now() - make_interval(days => 1, secs => $1)",
            session_lifetime.as_secs_f64(),
        ),
        sqlx::query!("delete from sign_in_attempts where window_started_at < now() - interval '1 hour'"),
        sqlx::query!("delete from transfers where heartbeat_at < now() - interval '1 day'"),
        sqlx::query!("delete from idempotency_keys where created_at < now() - interval '7 days'"),
        sqlx::query!("delete from drafts where updated_at < now() - interval '90 days'"),
        sqlx::query!(
            "delete from locks where id < $1 and ended_at < now() - make_interval(days => $2)",
            build_min_lock_id(lock_cutoff),
            LOCK_RETENTION_DAYS,
        ),
        sqlx::query!("delete from activity where bucket_start < now() - interval '31 days'"),
        sqlx::query!("delete from section_contention where bucket_start < now() - interval '31 days'"),
    ];
    for deletion in deletions {
        deletion.execute(database).await?;
    }
    discard_abandoned_uploads(database).await
}

/// Returns the least id of a lock created at `time`. Lock ids are UUIDv7, so the primary key is also an index by age.
fn build_min_lock_id(time: DateTime<Utc>) -> Uuid {
    uuid::Builder::from_unix_timestamp_millis(time.timestamp_millis().cast_unsigned(), &[0; 10]).into_uuid()
}
