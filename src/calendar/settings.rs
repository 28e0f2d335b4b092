//! Reads and replaces the calendar.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use domain::{
    api::{AuditEvent, Calendar, CalendarRequest, DateList, Permission},
    error::ValidationError,
};

use super::{date_list::parse_date_list, error::CalendarError, repository};
use crate::{
    actor::Actor,
    audit,
    error::{Result, ServiceError, parse_required},
    infra::postgres::Database,
};

/// Returns the calendar, which any user may read.
pub async fn load_calendar(database: &Database) -> Result<Calendar> {
    Ok(repository::select_calendar(database).await?)
}

/// Replaces the calendar, audits that, and returns it. A request that changes nothing succeeds whatever its version,
/// so a retry does. Fails without [`Permission::ManageSettings`], if a field is invalid, or if the version is stale.
pub async fn replace_calendar(
    database: &Database,
    actor: &Actor,
    request: CalendarRequest,
) -> Result<Calendar, CalendarError> {
    actor.require(Permission::ManageSettings)?;
    let mut after = parse_calendar(database, &request).await?;

    let mut transaction = database.begin_transaction().await?;
    repository::lock_calendar(&mut transaction).await?;
    let before = repository::select_calendar(&mut transaction).await?;
    after.version = before.version;
    if after == before {
        transaction.commit().await?;
        return Ok(before);
    }
    if request.version.is_some_and(|version| version != before.version) {
        return Err(CalendarError::VersionConflict);
    }

    after.version += 1;
    repository::update_calendar(&mut transaction, &after).await?;
    let event = AuditEvent::Calendar {
        before,
        after: after.clone(),
    };
    audit::record_event(&mut transaction, actor.id, None, &event).await?;
    transaction.commit().await?;
    Ok(after)
}

/// Returns the calendar that `request` describes, with the version 0. Fails at its first invalid field.
async fn parse_calendar(database: &Database, request: &CalendarRequest) -> Result<Calendar> {
    let zone_name: String = parse_required("time_zone", &request.time_zone)?;
    let Some(time_zone) = repository::find_time_zone(database, &zone_name.replace(' ', "_")).await? else {
        return Err(ServiceError::invalid_field("time_zone", ValidationError::UnknownZone));
    };
    let working_weekdays = BTreeSet::from_iter(request.working_weekdays.iter().copied());
    if working_weekdays.is_empty() {
        let error = ValidationError::NoWorkingWeekday;
        return Err(ServiceError::invalid_field("working_weekdays", error));
    }
    let holidays = parse_dates("holidays", &request.holidays)?;
    let extra_working_days = parse_dates("extra_working_days", &request.extra_working_days)?;
    if let Some(&date) = holidays.intersection(&extra_working_days).next() {
        let error = ValidationError::HolidayAndWorkingDay { date };
        return Err(ServiceError::invalid_field("extra_working_days", error));
    }
    Ok(Calendar {
        time_zone,
        working_weekdays: Vec::from_iter(working_weekdays),
        holidays: Vec::from_iter(holidays),
        extra_working_days: Vec::from_iter(extra_working_days),
        version: 0,
    })
}

fn parse_dates(path: &str, list: &DateList) -> Result<BTreeSet<NaiveDate>> {
    parse_date_list(&list.list_lines()).map_err(|error| ServiceError::invalid_field(path, error))
}
