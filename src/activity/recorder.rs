//! The service that records activity events, flushes their counts to PostgreSQL, and reports them.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use domain::api::{Insights, Period, Permission};
use parking_lot::Mutex;

use super::{counters::ActivityCounters, event::ActivityEvent, prometheus, repository, turnaround::select_turnaround};
use crate::{
    actor::Actor,
    error::Result,
    infra::{error::format_error_chain, postgres::Database, tasks::TaskSupervisor},
};

const FLUSH_INTERVAL: Duration = Duration::from_secs(5);
const MAX_CONTENDED_POLICIES: i64 = 10;

/// Counts activity in memory, and adds the counts to PostgreSQL every [`FLUSH_INTERVAL`].
pub struct ActivityRecorder {
    database: Database,
    counters: Mutex<ActivityCounters>,
}

impl ActivityRecorder {
    /// Returns a recorder with all counts at 0.
    pub fn new(database: Database) -> Self {
        Self {
            database,
            counters: Mutex::default(),
        }
    }

    /// Starts the periodic flush.
    pub fn start_tasks(self: &Arc<Self>, tasks: &TaskSupervisor) {
        tasks.spawn_service("activity flush", self.clone().run_flush_loop());
    }

    /// Adds `event` to the metrics and to the counts. It does no I/O.
    pub fn record_event(&self, event: ActivityEvent<'_>) {
        prometheus::record_event(event);
        self.counters.lock().record_event(event);
    }

    /// Adds the counts to the current bucket in PostgreSQL, and resets them. If it fails, those counts are lost.
    pub async fn flush_counters(&self) -> Result<()> {
        let counters = std::mem::take(&mut *self.counters.lock());
        if !counters.is_empty() {
            repository::add_counts(&self.database, counters).await?;
        }
        Ok(())
    }

    /// Returns all servers' counts for each bucket of `period`, its most contended policies and sections, and the
    /// turnaround of its requests. Fails if `actor` lacks [`Permission::ViewInsights`].
    pub async fn load_insights(&self, actor: &Actor, period: Period) -> Result<Insights> {
        actor.require(Permission::ViewInsights)?;
        if self.database.get_save_obstacle().is_none() {
            self.flush_counters().await?;
        }

        let layout = period.get_bucket_layout();
        let period_length = TimeDelta::minutes((layout.bucket_count * layout.bucket_minutes).into());
        let buckets = repository::select_buckets(&self.database, layout).await?;
        let start = buckets.first().map_or_default(|first| first.start);
        let contention = repository::select_contention(&self.database, start, MAX_CONTENDED_POLICIES).await?;
        Ok(Insights {
            period,
            buckets,
            end: start + period_length,
            policies: contention.policies,
            sections: contention.sections,
            turnaround: select_turnaround(&self.database, start).await?,
        })
    }

    async fn run_flush_loop(self: Arc<Self>) {
        loop {
            tokio::time::sleep(FLUSH_INTERVAL).await;
            // The counts stay in memory while they can't be written.
            if self.database.get_save_obstacle().is_some() {
                continue;
            }
            if let Err(error) = self.flush_counters().await {
                tracing::warn!("activity counts were discarded: {}", format_error_chain(&error));
            }
        }
    }
}
