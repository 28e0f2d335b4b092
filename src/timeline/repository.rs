//! The query on a policy's notes, request steps and attachments.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::cursor::ActivityPosition;
use crate::infra::postgres::Database;

/// One note, request step or attachment. The columns that its `source` lacks are null.
pub(super) struct ActivityRow {
    /// `note`, `step` or `attachment`.
    pub source: String,
    /// The id of the note, the step's request or the attachment.
    pub id: Uuid,
    pub created_at: DateTime<Utc>,
    /// Orders the rows of one instant.
    pub sort_key: String,
    pub user_name: Option<String>,
    pub step_id: Option<i64>,
    pub step_kind: Option<String>,
    pub request_number: Option<i64>,
    pub reason: Option<String>,
    pub failure: Option<String>,
    pub assignee_name: Option<String>,
    pub file_name: Option<String>,
    pub is_withdrawn: Option<bool>,
}

/// Returns up to `limit` rows of the policy `policy_key` from `position` on, newest first. It reads at most `limit`
/// rows from each table's index. `committed` steps are left out, since each has an endorsement.
pub(super) async fn select_activity(
    database: &Database,
    policy_key: &str,
    position: &ActivityPosition,
    limit: u16,
) -> sqlx::Result<Vec<ActivityRow>> {
    let (time, sort_key) = match position {
        ActivityPosition::Latest => (None, ""),
        ActivityPosition::At { time, sort_key } => (Some(*time), sort_key.as_str()),
        ActivityPosition::End => return Ok(Vec::new()),
    };
    sqlx::query_as!(
        ActivityRow,
        r#"with activity as (
               (select 'step' as source, request_id as id, created_at, lpad(id::text, 19, '0') as sort_key, user_id,
                    id as step_id, kind as step_kind, reason, failure::text, assignee_id,
                    null::text as file_name, null::boolean as is_withdrawn
                from change_request_events as events
                where policy = $1 and kind <> 'committed' and created_at <= coalesce($2::timestamptz, 'infinity')
                    and (created_at is distinct from $2 or lpad(id::text, 19, '0') collate "C" <= $3)
                order by created_at desc, events.id desc limit $4)
               union all
               (select 'note', id, created_at, lpad(position::text, 19, '0'), null,
                    null, null, null, null, null, null, null
                from notes
                where policy = $1 and created_at <= coalesce($2, 'infinity')
                    and (created_at is distinct from $2 or lpad(position::text, 19, '0') collate "C" <= $3)
                order by created_at desc, position desc limit $4)
               union all
               (select 'attachment', id, created_at, id::text as sort_key, uploaded_by,
                    null, null, null, null, null, name, withdrawn_at is not null
                from attachments
                where policy = $1 and created_at <= coalesce($2, 'infinity')
                    and (created_at is distinct from $2 or id::text collate "C" <= $3)
                order by created_at desc, attachments.id desc limit $4)
           )
           select source as "source!", id as "id!", created_at as "created_at!", sort_key as "sort_key!",
               step_id, step_kind, reason, failure, file_name, is_withdrawn,
               (select full_name from users where users.id = activity.user_id) as user_name,
               (select full_name from users where users.id = activity.assignee_id) as assignee_name,
               (select number from change_requests where source = 'step' and change_requests.id = activity.id)
                   as request_number
           from activity order by created_at desc, sort_key collate "C" desc limit $4"#,
        policy_key,
        time,
        sort_key,
        i64::from(limit),
    )
    .fetch_all(database)
    .await
}
