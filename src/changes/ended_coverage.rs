//! Creates a task for supervisors when a policy's base coverage has ended. It never changes a status.
//!
//! All servers advance one scan, whose position and pace are in PostgreSQL. See `scan_ended_coverage()`.

use std::{sync::Arc, time::Duration};

use domain::{
    policy::{Jurisdiction, Status},
    values::PolicyNumber,
};

use super::service::ChangeService;
use crate::infra::{
    error::{StoreError, format_error_chain},
    postgres::parse_column,
    tasks::TaskSupervisor,
};

/// The statuses that say that the insured is covered, and so need attention once the base coverage has ended.
const COVERED_STATUSES: [Status; 3] = [Status::InForce, Status::PaidUp, Status::Grace];
const BATCH_SIZE: i32 = 200;
/// Minimum time between two batches, over all servers.
const BATCH_INTERVAL: Duration = Duration::from_millis(200);
/// Maximum time between two checks for a due batch, and the delay after a failure.
const MAX_POLL_INTERVAL: Duration = Duration::from_mins(10);

impl ChangeService {
    /// Spawns this server's loop of the scan for ended coverage.
    pub fn start_ended_coverage_scan(self: &Arc<Self>, tasks: &TaskSupervisor) {
        tasks.spawn_service("ended coverage scan", self.clone().run_ended_coverage_loop());
    }

    async fn run_ended_coverage_loop(self: Arc<Self>) {
        loop {
            let delay = match self.scan_ended_coverage_batch().await {
                Ok(delay) => delay,
                Err(error) => {
                    tracing::warn!("scanning for ended coverage failed: {}", format_error_chain(&error));
                    MAX_POLL_INTERVAL
                }
            };
            tokio::time::sleep(delay.clamp(BATCH_INTERVAL, MAX_POLL_INTERVAL)).await;
        }
    }

    /// Scans one batch if it is due, and returns the time until the next one is.
    async fn scan_ended_coverage_batch(&self) -> Result<Duration, StoreError> {
        self.database.check_clock().await?;
        let database = self.database.with_bulk_timeout();
        let now = self.clock.now();
        let jurisdictions = Jurisdiction::ALL.map(Jurisdiction::code);
        let todays = Jurisdiction::ALL.map(|jurisdiction| jurisdiction.get_today(now));
        let statuses = COVERED_STATUSES.map(Status::code);
        let policy_numbers = sqlx::query_scalar!(
            r#"select number as "number!" from scan_ended_coverage($1, $2, $3, $4, make_interval(secs => $5)) number"#,
            jurisdictions.as_slice() as _,
            todays.as_slice(),
            statuses.as_slice() as _,
            BATCH_SIZE,
            BATCH_INTERVAL.as_secs_f64(),
        )
        .fetch_all(&database)
        .await?;
        for text in policy_numbers {
            let number: PolicyNumber = parse_column(&text)?;
            self.locks.publish_policy_changed(&number).await;
        }

        let delay_seconds = sqlx::query_scalar!(
            r#"select date_part('epoch', greatest(next_batch_at, now()) - now()) as "seconds!"
               from ended_coverage_scan"#
        )
        .fetch_one(&database)
        .await?;
        Ok(Duration::from_secs_f64(delay_seconds))
    }
}
