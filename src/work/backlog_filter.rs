//! The conditions that select a page of the backlog, and its cursor.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use domain::{
    api::{AgeGroup, BacklogFilter, BacklogOrder, DueGroup, MAX_BACKLOG_PAGE_SIZE, NO_ASSIGNEE, WorkItem, WorkKind},
    error::ValidationError,
};
use uuid::Uuid;

use super::repository;
use crate::{
    error::{Result, ServiceError, parse_optional},
    infra::{
        cursor::{decode_cursor, encode_cursor},
        postgres::Database,
    },
};

const DEFAULT_PAGE_SIZE: usize = 25;

/// A parsed [`BacklogFilter`].
pub(super) struct BacklogConditions {
    pub assignee: AssigneeCondition,
    pub kind: Option<WorkKind>,
    pub due: Option<DueGroup>,
    pub age: Option<AgeGroup>,
    pub order: BacklogOrder,
    pub after: Option<BacklogCursor>,
    pub page_size: usize,
}

/// Whose items are selected.
#[derive(Clone, Copy)]
pub(super) enum AssigneeCondition {
    Any,
    Unassigned,
    User(i32),
}

/// The sort key of the last item of a page, in either order.
#[derive(Clone, Copy)]
pub(super) struct BacklogCursor {
    pub due_on: NaiveDate,
    pub received_at: DateTime<Utc>,
    pub id: Uuid,
}

impl BacklogConditions {
    /// Parses `filter`. Fails at its first invalid field, or if no account has its assignee's name.
    pub async fn parse_filter(database: &Database, filter: &BacklogFilter) -> Result<Self> {
        let after = match filter.after.as_str() {
            "" => None,
            cursor => {
                let error = ServiceError::invalid_field("after", ValidationError::BadCursor);
                Some(BacklogCursor::parse_cursor(cursor).ok_or(error)?)
            }
        };
        Ok(Self {
            kind: parse_optional("kind", &filter.kind)?,
            due: parse_optional("due", &filter.due)?,
            age: parse_optional("age", &filter.age)?,
            order: parse_optional("sort", &filter.sort)?.unwrap_or_default(),
            assignee: parse_assignee(database, &filter.assignee).await?,
            after,
            page_size: filter
                .limit
                .unwrap_or(DEFAULT_PAGE_SIZE)
                .clamp(1, MAX_BACKLOG_PAGE_SIZE),
        })
    }
}

async fn parse_assignee(database: &Database, text: &str) -> Result<AssigneeCondition> {
    let Some(name) = parse_optional::<String>("assignee", text)? else {
        return Ok(AssigneeCondition::Any);
    };
    if name == NO_ASSIGNEE {
        return Ok(AssigneeCondition::Unassigned);
    }
    match repository::find_user_id(database, &name).await? {
        Some(user_id) => Ok(AssigneeCondition::User(user_id)),
        None => Err(ServiceError::invalid_field(
            "assignee",
            ValidationError::UnknownAccountName,
        )),
    }
}

impl BacklogCursor {
    /// Returns the cursor of the page that follows `item`.
    pub fn format_cursor(item: &WorkItem) -> String {
        let age_key = encode_cursor(item.received_at.timestamp_micros(), '_', item.id);
        encode_cursor(item.due_on.unwrap_or_default(), '_', age_key)
    }

    /// Both dates are limited to the years that PostgreSQL can store.
    fn parse_cursor(cursor: &str) -> Option<Self> {
        let (due_text, age_key): (String, String) = decode_cursor(cursor, '_')?;
        let (received_micros, id): (u64, Uuid) = decode_cursor(&age_key, '_')?;
        Some(Self {
            due_on: parse_optional("after", &due_text).ok()??,
            received_at: DateTime::from_timestamp_micros(received_micros.try_into().ok()?)?,
            id,
        })
    }
}

/// Returns the latest `received_at` of the items that are in `age`, or in an older group, at `now`.
pub(super) fn get_latest_receipt_time(age: AgeGroup, now: DateTime<Utc>) -> DateTime<Utc> {
    now - TimeDelta::days(age.get_minimum_days())
}
