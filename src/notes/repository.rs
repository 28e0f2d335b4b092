//! The queries on `notes`.

use chrono::{DateTime, NaiveDate, Utc};
use domain::api::UserSummary;
use uuid::Uuid;

use super::new_note::ParsedNote;
use crate::infra::postgres::Database;

/// A note, with each user as the SQL array `{name, full_name}`.
pub(super) struct NoteRow {
    pub id: Uuid,
    pub policy_number: String,
    pub owner_name: String,
    pub request_id: Option<Uuid>,
    pub request_number: Option<i64>,
    pub kind: String,
    pub text: String,
    pub author: Option<Vec<String>>,
    pub is_pinned: bool,
    pub due_on: Option<NaiveDate>,
    pub assignee: Option<Vec<String>>,
    pub is_overdue: bool,
    pub completed_at: Option<DateTime<Utc>>,
    pub completed_by: Option<Vec<String>>,
    pub created_at: DateTime<Utc>,
}

/// Returns the notes that have `ids`, in that order.
pub(super) async fn select_notes(database: &Database, ids: &[Uuid]) -> sqlx::Result<Vec<NoteRow>> {
    sqlx::query_as!(
        NoteRow,
        r#"select notes.id as "id!", policies.number as "policy_number!",
               policies.basic->'owner'->>'name' as "owner_name!", request_id,
               (select number from change_requests where change_requests.id = request_id) as request_number,
               kind as "kind!", text as "text!", is_pinned as "is_pinned!", due_on,
               (select array[name, full_name] from users where users.id = author_id) as author,
               (select array[name, full_name] from users where users.id = assignee_id) as assignee,
               (select array[name, full_name] from users where users.id = completed_by) as completed_by,
               coalesce(completed_at is null and due_on < (select get_office_date()), false) as "is_overdue!",
               completed_at, notes.created_at as "created_at!"
           from unnest($1::uuid[]) with ordinality as requested (id, index)
           join notes on notes.id = requested.id
           join policies on policies.key = notes.policy
           order by requested.index"#,
        ids,
    )
    .fetch_all(database)
    .await
}

/// The result of [`select_note_page`].
pub(super) struct NotePageRow {
    pub ids: Vec<Uuid>,
    /// Whether the policy has the note `after_id`.
    pub has_cursor_note: bool,
}

/// Returns the ids of up to `limit` notes of the policy `policy_key` that are older than the note `after_id`, newest
/// first. Returns `None` if there is no such policy.
pub(super) async fn select_note_page(
    database: &Database,
    policy_key: &str,
    request_id: Option<Uuid>,
    after_id: Option<Uuid>,
    limit: i64,
) -> sqlx::Result<Option<NotePageRow>> {
    sqlx::query_as!(
        NotePageRow,
        r#"select previous.id is not null as "has_cursor_note!", array(
               select id from notes
               where policy = $1 and ($2::uuid is null or request_id = $2)
                   and (created_at, position)
                       < (coalesce(previous.created_at, 'infinity'), coalesce(previous.position, 0))
               order by created_at desc, position desc limit $4) as "ids!"
           from policies left join notes as previous on previous.id = $3 and previous.policy = policies.key
           where policies.key = $1"#,
        policy_key,
        request_id,
        after_id,
        limit,
    )
    .fetch_optional(database)
    .await
}

/// Returns the ids of the pinned notes of the policy `policy_key`, newest first, and then those of its first
/// `task_limit` other open tasks by due date.
pub(super) async fn select_highlighted_ids(
    database: &Database,
    policy_key: &str,
    task_limit: i64,
) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        r#"select array(select id from notes where policy = $1 and is_pinned order by position desc) || array(
               select id from notes where policy = $1 and due_on is not null and completed_at is null and not is_pinned
               order by due_on, position limit $2) as "ids!""#,
        policy_key,
        task_limit,
    )
    .fetch_one(database)
    .await
}

/// Returns the ids of the pinned notes of the policy `policy_key`, and then those of the latest `limit` other notes
/// about its request `request_id`. Each group is newest first.
pub(super) async fn select_request_note_ids(
    database: &Database,
    policy_key: &str,
    request_id: Uuid,
    limit: i64,
) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        r#"select array(select id from notes where policy = $1 and is_pinned order by position desc) || array(
               select id from notes where request_id = $2 and policy = $1 and not is_pinned
               order by created_at desc, position desc limit $3) as "ids!""#,
        policy_key,
        request_id,
        limit,
    )
    .fetch_one(database)
    .await
}

/// The author of a new note, and how a retry of their request is recognized.
pub(super) struct NoteOrigin<'a> {
    pub author_id: i32,
    /// The date in the author's time zone.
    pub today: NaiveDate,
    pub idempotency_key: Option<&'a str>,
    pub request_hash: Option<&'a [u8]>,
}

/// The result of the SQL function `add_note`.
pub(super) struct AddNoteRow {
    pub outcome: String,
    pub note_id: Option<Uuid>,
}

pub(super) async fn insert_note(
    database: &Database,
    policy_key: &str,
    note: &ParsedNote,
    origin: NoteOrigin<'_>,
) -> sqlx::Result<AddNoteRow> {
    sqlx::query_as!(
        AddNoteRow,
        r#"select outcome as "outcome!", note_id from add_note($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"#,
        Uuid::new_v4(),
        policy_key,
        note.request_id,
        origin.author_id,
        note.text,
        note.due_on,
        note.assignee.as_deref(),
        origin.today,
        origin.idempotency_key,
        origin.request_hash,
    )
    .fetch_one(database)
    .await
}

/// Returns the outcome of the SQL function `set_note_pin`.
pub(super) async fn update_pin(
    database: &Database,
    id: Uuid,
    is_pinned: bool,
    max_pin_count: i32,
) -> sqlx::Result<String> {
    sqlx::query_scalar!(
        r#"select set_note_pin($1, $2, $3) as "outcome!""#,
        id,
        is_pinned,
        max_pin_count
    )
    .fetch_one(database)
    .await
}

/// Returns the outcome of the SQL function `complete_task`.
pub(super) async fn complete_task(
    database: &Database,
    id: Uuid,
    user_id: i32,
    is_supervisor: bool,
) -> sqlx::Result<String> {
    sqlx::query_scalar!(
        r#"select complete_task($1, $2, $3) as "outcome!""#,
        id,
        user_id,
        is_supervisor
    )
    .fetch_one(database)
    .await
}

/// Returns the first `limit` enabled accounts, by full name.
pub(super) async fn select_assignees(database: &Database, limit: i64) -> sqlx::Result<Vec<UserSummary>> {
    sqlx::query_as!(
        UserSummary,
        r#"select name as "name!", full_name as "full_name!" from accounts
           where not disabled order by full_name, name limit $1"#,
        limit,
    )
    .fetch_all(database)
    .await
}
