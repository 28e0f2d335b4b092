//! The SQL of the `calendar` table, which has one row.

use domain::api::{Calendar, Weekday};
use sqlx::PgExecutor;

use crate::infra::postgres::Database;

/// Returns the calendar.
pub(super) async fn select_calendar(executor: impl PgExecutor<'_>) -> sqlx::Result<Calendar> {
    let row = sqlx::query!("select time_zone, working_weekdays, holidays, extra_working_days, version from calendar")
        .fetch_one(executor)
        .await?;
    let mut working_weekdays = Weekday::ALL.to_vec();
    working_weekdays.retain(|weekday| row.working_weekdays.contains(&weekday.to_iso_number()));
    Ok(Calendar {
        time_zone: row.time_zone,
        working_weekdays,
        holidays: row.holidays,
        extra_working_days: row.extra_working_days,
        version: row.version,
    })
}

/// Locks the calendar's row until the end of `transaction`.
pub(super) async fn lock_calendar(transaction: impl PgExecutor<'_>) -> sqlx::Result<()> {
    sqlx::query_scalar!("select version from calendar for update")
        .fetch_one(transaction)
        .await?;
    Ok(())
}

/// Stores `calendar`, with its version.
pub(super) async fn update_calendar(executor: impl PgExecutor<'_>, calendar: &Calendar) -> sqlx::Result<()> {
    let weekday_numbers: Vec<i32> = calendar
        .working_weekdays
        .iter()
        .map(|day| day.to_iso_number())
        .collect();
    sqlx::query!(
        "update calendar set time_zone = $1, working_weekdays = $2, holidays = $3, extra_working_days = $4, version = $5",
        calendar.time_zone,
        &weekday_numbers,
        &calendar.holidays,
        &calendar.extra_working_days,
        calendar.version,
    )
    .execute(executor)
    .await?;
    Ok(())
}

/// Returns PostgreSQL's spelling of the time zone `name`, or `None` unless it is `UTC` or has the form `Area/City`.
///
/// PostgreSQL itself accepts more, but reads `UTC+8` and `Etc/GMT+8` as 8 hours behind UTC, and `CST` as Chicago's.
pub(super) async fn find_time_zone(database: &Database, name: &str) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar!(
        r#"select name as "name!" from pg_timezone_names
           where lower(name) = lower($1) and (name = 'UTC' or name ~ '^[A-Z].*/[^0-9]+$') limit 1"#,
        name,
    )
    .fetch_optional(database)
    .await
}
