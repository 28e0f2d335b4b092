//! The queries that read change requests.

use chrono::{DateTime, Utc};
use domain::{api::RequestState, values::PolicyNumber};
use uuid::Uuid;

use super::row::{OpenRequestRow, RequestRow};
use crate::infra::postgres::Database;

/// Selects requests. A field that is `None` matches every request.
pub(super) struct RequestCriteria {
    pub state: Option<RequestState>,
    pub policy: Option<PolicyNumber>,
    /// An account name.
    pub assignee: Option<String>,
    /// Only requests with lower numbers match.
    pub before_number: i64,
}

/// Returns the request `id`, or `None` if there is none.
pub(super) async fn select_request(database: &Database, id: Uuid) -> sqlx::Result<Option<RequestRow>> {
    sqlx::query_scalar!(
        r#"select unnest(read_requests(array[$1::uuid])) as "request!: RequestRow""#,
        id
    )
    .fetch_optional(database)
    .await
}

/// Returns the newest `limit` requests that match `criteria`, newest first.
pub(super) async fn select_request_page(
    database: &Database,
    criteria: &RequestCriteria,
    limit: usize,
) -> sqlx::Result<Vec<RequestRow>> {
    sqlx::query_scalar!(
        r#"select unnest(read_requests(list_request_ids($1, $2, $3, $4, $5))) as "request!: RequestRow""#,
        criteria.state.map(RequestState::code),
        criteria.policy.as_ref().map(PolicyNumber::to_key),
        criteria.assignee,
        criteria.before_number,
        i32::try_from(limit).unwrap_or(i32::MAX),
    )
    .fetch_all(database)
    .await
}

/// Returns the open requests of the policies `policy_keys`, oldest first.
pub(super) async fn select_open_requests(
    database: &Database,
    policy_keys: &[String],
) -> sqlx::Result<Vec<OpenRequestRow>> {
    sqlx::query_as!(
        OpenRequestRow,
        r#"select policy as policy_key, id, number, state, revision, sections, fields, effective_on,
               (select summary::text from change_request_revisions
                where request_id = request.id and revision = request.revision) as summary,
               (select array[name, full_name] from users where id = request.author_id) as author
           from change_requests request
           where policy = any($1) and is_open
           order by policy, number"#,
        policy_keys,
    )
    .fetch_all(database)
    .await
}

/// One step of a request.
pub(super) struct EventRow {
    pub kind: String,
    pub revision: i32,
    pub reason: Option<String>,
    pub failure: Option<String>,
    pub created_at: DateTime<Utc>,
    pub user: Option<Vec<String>>,
    pub assignee: Option<Vec<String>>,
    pub intake: Option<String>,
    /// The summary of the revision, if this is the revision's first step.
    pub summary: Option<String>,
}

/// Returns the steps of the request `request_id`, oldest first.
pub(super) async fn select_events(database: &Database, request_id: Uuid) -> sqlx::Result<Vec<EventRow>> {
    sqlx::query_as!(
        EventRow,
        r#"select kind, revision, reason, failure::text, intake::text, created_at,
               (select array[name, full_name] from users where id = event.user_id) as user,
               (select array[name, full_name] from users where id = event.assignee_id) as assignee,
               case when revision > coalesce(lag(revision) over (order by id), 0) then
                   (select summary::text from change_request_revisions
                    where request_id = event.request_id and revision = event.revision)
               end as summary
           from change_request_events event
           where request_id = $1
           order by id"#,
        request_id,
    )
    .fetch_all(database)
    .await
}

/// Returns what `find_next_pending_request` does. `state` is a range for the same reason as in `list_request_ids()`.
pub(super) async fn select_next_pending_id(
    database: &Database,
    user_id: i32,
    previous_id: Option<Uuid>,
) -> sqlx::Result<Option<Uuid>> {
    sqlx::query_scalar!(
        "with decidable as not materialized (
             select id, state, number from change_requests request
             where state between 'pending_approval' and 'pending_approval' and id is distinct from $2
                 and (assignee_id is null or assignee_id = $1) and not is_request_author(request.id, $1))
         select coalesce(
             (select id from decidable
              where number > (select number from change_requests where id = $2 and state = 'pending_approval')
              order by state, number limit 1),
             (select id from decidable order by state, number limit 1))",
        user_id,
        previous_id,
    )
    .fetch_one(database)
    .await
}
