//! The time from the receipt of change requests to their completion.

use chrono::{DateTime, Utc};
use domain::api::Turnaround;

use crate::infra::postgres::Database;

/// The sum of the deadlines for keying a request (2) and for deciding it (5).
const TARGET_WORKING_DAYS: i32 = 7;

/// Returns the turnaround of the requests that were committed or rejected since `start`.
pub(super) async fn select_turnaround(database: &Database, start: DateTime<Utc>) -> sqlx::Result<Turnaround> {
    let row = sqlx::query!(
        r#"with completed as (
               select
                   received_at,
                   coalesce(
                       (select max(created_at) from change_request_events
                        where request.state = 'committed' and request.due_at is not null
                            and request_id = request.id and kind in ('scheduled', 'approved')),
                       closed_at) as completed_at,
                   time_zone
               from change_requests request
               cross join calendar
               where state in ('committed', 'rejected') and closed_at >= $1),
           dated as (
               select completed_at - received_at as duration,
                   (received_at at time zone time_zone)::date as received_on,
                   (completed_at at time zone time_zone)::date as completed_on
               from completed),
           deadlines as materialized (
               select received_on, add_working_days(received_on, $2) as deadline from dated group by received_on)
           select count(*) as "completed_count!",
               count(*) filter (where completed_on <= deadline) as "on_time_count!",
               extract(epoch from percentile_cont(0.5) within group (order by duration))::bigint as median_seconds
           from dated join deadlines using (received_on)"#,
        start,
        TARGET_WORKING_DAYS,
    )
    .fetch_one(database)
    .await?;
    Ok(Turnaround {
        completed_count: row.completed_count,
        median_seconds: row.median_seconds,
        on_time_count: row.on_time_count,
        target_working_days: TARGET_WORKING_DAYS,
    })
}
