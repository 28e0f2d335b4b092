//! The SQL of the work queue.

use chrono::{DateTime, NaiveDate, Utc};
use domain::api::{AgeGroup, BacklogOrder, DueGroup, MAX_WORK_COUNT, Permission, ReassignmentItem};
use sqlx::{Postgres, QueryBuilder};
use uuid::Uuid;

use super::{
    backlog_filter::{AssigneeCondition, BacklogConditions, get_latest_receipt_time},
    backlog_totals::BacklogCell,
    row::{ReassignmentRow, WorkGroupRow, WorkItemRow},
};
use crate::{
    actor::Actor,
    change_requests::parse_user,
    error::Result,
    infra::postgres::{Database, parse_column},
};

/// The fields of the SQL type `worker`.
#[derive(Clone, Copy)]
pub(super) struct Worker {
    user_id: i32,
    can_decide: bool,
    can_manage: bool,
}

impl Worker {
    pub fn from_actor(actor: &Actor) -> Self {
        Self {
            user_id: actor.id,
            can_decide: actor.user.role.has_permission(Permission::DecideRequests),
            can_manage: actor.user.role.has_permission(Permission::ManageWork),
        }
    }
}

/// Returns the count of the work of each of `workers`, in their order.
pub(super) async fn select_work_counts(database: &Database, workers: &[Worker]) -> sqlx::Result<Vec<i32>> {
    let user_ids: Vec<i32> = workers.iter().map(|worker| worker.user_id).collect();
    let can_decide: Vec<bool> = workers.iter().map(|worker| worker.can_decide).collect();
    let can_manage: Vec<bool> = workers.iter().map(|worker| worker.can_manage).collect();
    sqlx::query_scalar!(
        r#"select count_work(row(user_id, can_decide, can_manage)::worker, (select get_office_date()), $4) as "count!"
           from unnest($1::integer[], $2::boolean[], $3::boolean[])
               with ordinality workers (user_id, can_decide, can_manage, position)
           order by position"#,
        &user_ids,
        &can_decide,
        &can_manage,
        MAX_WORK_COUNT as i32,
    )
    .fetch_all(database)
    .await
}

/// Returns every group of the work of `worker`, each with its first `group_size` items.
pub(super) async fn select_work_groups(
    database: &Database,
    worker: Worker,
    group_size: usize,
) -> Result<Vec<WorkGroupRow>> {
    let rows = sqlx::query_as!(
        WorkGroupRow,
        r#"select group_name as "group_name!", cardinality(ids) as "item_count!",
                  read_work_items(ids[1:$5::integer]) as "items!: Vec<WorkItemRow>",
                  (select get_office_date()) as "today!"
           from list_work_groups(row($1::integer, $2::boolean, $3::boolean)::worker, $4)"#,
        worker.user_id,
        worker.can_decide,
        worker.can_manage,
        MAX_WORK_COUNT as i32,
        group_size as i32,
    )
    .fetch_all(database)
    .await?;
    Ok(rows)
}

/// Returns the id of the user `name`, who may be disabled.
pub(super) async fn find_user_id(database: &Database, name: &str) -> sqlx::Result<Option<i32>> {
    sqlx::query_scalar!("select id from users where lower(name) = lower($1)", name)
        .fetch_optional(database)
        .await
}

/// Returns the office's date, and the items that meet `conditions` at `now`: one more than a page, if there are more.
///
/// The best index differs for each combination of conditions, so the statement has only those that are set.
pub(super) async fn select_backlog_page(
    database: &Database,
    conditions: &BacklogConditions,
    now: DateTime<Utc>,
) -> sqlx::Result<(NaiveDate, Vec<WorkItemRow>)> {
    let mut query =
        QueryBuilder::new("select get_office_date(), read_work_items(array(select id from backlog_items where true");
    push_filters(&mut query, conditions, now);
    let sort_columns = match conditions.order {
        BacklogOrder::Due => "due_on, received_at, id",
        BacklogOrder::Age => "received_at, id",
    };
    if let Some(cursor) = conditions.after {
        query.push(format_args!(" and ({sort_columns}) > ("));
        if conditions.order == BacklogOrder::Due {
            query.push_bind(cursor.due_on).push(", ");
        }
        query.push_bind(cursor.received_at).push(", ");
        query.push_bind(cursor.id).push(")");
    }
    query.push(format_args!(" order by {sort_columns} limit "));
    query.push_bind(conditions.page_size as i64 + 1).push("))");
    query.build_query_as().fetch_one(database).await
}

fn push_filters(query: &mut QueryBuilder<Postgres>, conditions: &BacklogConditions, now: DateTime<Utc>) {
    match conditions.assignee {
        AssigneeCondition::Any => {}
        AssigneeCondition::Unassigned => {
            query.push(" and assignee_id is null");
        }
        AssigneeCondition::User(user_id) => {
            query.push(" and assignee_id = ").push_bind(user_id);
        }
    }
    if let Some(kind) = conditions.kind {
        // With a literal, PostgreSQL plans no scan of the table that can't have this kind.
        query.push(format_args!(" and kind = '{}'", kind.code()));
    }
    if let Some(due) = conditions.due {
        let operator = match due {
            DueGroup::Overdue => "<",
            DueGroup::Today => "=",
            DueGroup::Later => ">",
        };
        query.push(format_args!(" and due_on {operator} (select get_office_date())"));
    }
    if let Some(age) = conditions.age {
        // An item may be newer than `now`, which is from this server's clock.
        if age != AgeGroup::UnderTwoDays {
            query.push(" and received_at <= ");
            query.push_bind(get_latest_receipt_time(age, now));
        }
        if let Some(&older_group) = AgeGroup::ALL.get(age as usize + 1) {
            query.push(" and received_at > ");
            query.push_bind(get_latest_receipt_time(older_group, now));
        }
    }
}

/// Counts the whole backlog at `now`, by assignee, kind, due date and age.
pub(super) async fn select_backlog_cells(database: &Database, now: DateTime<Utc>) -> Result<Vec<BacklogCell>> {
    let rows = sqlx::query!(
        r#"select assignee_id, case when users.id is not null then array[name, full_name] end as assignee,
                  coalesce(disabled, false) as "is_disabled!", kind as "kind!", due as "due!", age as "age!",
                  item_count as "item_count!"
           from (select assignee_id, kind, count(*) as item_count,
                     case when due_on < today then 'overdue' when due_on = today then 'today' else 'later' end as due,
                     case when received_at > $1 then 'under_2_days' when received_at > $2 then '2_to_7_days'
                         when received_at > $3 then '7_to_30_days' else 'over_30_days' end as age
                 from backlog_items, get_office_date() today
                 group by assignee_id, kind, due, age) cells
           left join users on users.id = assignee_id"#,
        get_latest_receipt_time(AgeGroup::TwoToSevenDays, now),
        get_latest_receipt_time(AgeGroup::SevenToThirtyDays, now),
        get_latest_receipt_time(AgeGroup::OverThirtyDays, now),
    )
    .fetch_all(database)
    .await?;

    let mut cells = Vec::with_capacity(rows.len());
    for row in rows {
        cells.push(BacklogCell {
            assignee_id: row.assignee_id,
            assignee: parse_user(row.assignee),
            is_assignee_disabled: row.is_disabled,
            kind: parse_column(&row.kind)?,
            due: parse_column(&row.due)?,
            age: parse_column(&row.age)?,
            item_count: row.item_count,
        });
    }
    Ok(cells)
}

/// Reassigns `items` to the account `assignee`, or to nobody, as the user `user_id`. Returns a row for each item, or
/// none if no enabled account has that name.
pub(super) async fn reassign_items(
    database: &Database,
    user_id: i32,
    assignee: Option<&str>,
    items: &[ReassignmentItem],
) -> sqlx::Result<Vec<ReassignmentRow>> {
    let ids: Vec<Uuid> = items.iter().map(|item| item.id).collect();
    let stamps: Vec<Option<&str>> = items.iter().map(|item| item.stamp.as_deref()).collect();
    sqlx::query_as!(
        ReassignmentRow,
        r#"select outcome as "outcome!", policy_number from reassign_work($1, $2, $3, $4, $5, $6)"#,
        &ids,
        stamps as _,
        assignee,
        user_id,
        Permission::DecideRequests.list_role_codes() as _,
        Permission::ChangeStatus.list_role_codes() as _,
    )
    .fetch_all(database)
    .await
}
