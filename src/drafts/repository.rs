//! The queries on `drafts`.

use chrono::{DateTime, Utc};
use domain::{api::DraftVersion, policy::Section};
use uuid::Uuid;

use crate::infra::postgres::Database;

/// The primary key of a draft.
pub(super) struct DraftKey {
    pub user_id: i32,
    pub policy_key: String,
    pub section: Section,
}

/// Which stored draft a write may overwrite.
pub(super) enum OverwriteCondition {
    Always,
    /// One that the same writer wrote no later, or one at `replaced_version`.
    IfIncluded {
        replaced_version: Option<DraftVersion>,
    },
}

/// What [`upsert_draft`] found and did.
pub(super) struct UpsertOutcome {
    /// Whether the section has ever had the draft's base version. If not, nothing was written.
    pub has_base: bool,
    /// Whether the section's current version is another one.
    pub is_base_stale: bool,
    /// It is also true if a change request includes this version of the draft, which is then not stored.
    pub is_written: bool,
}

/// Stores the JSON `content` as `version` of the draft `key`, if `condition` allows it. Returns `None` if there is no
/// such policy.
pub(super) async fn upsert_draft(
    database: &Database,
    key: &DraftKey,
    base_version: i32,
    version: DraftVersion,
    content: &str,
    condition: OverwriteCondition,
) -> sqlx::Result<Option<UpsertOutcome>> {
    let is_unconditional = matches!(condition, OverwriteCondition::Always);
    let replaced_version = match condition {
        OverwriteCondition::Always => None,
        OverwriteCondition::IfIncluded { replaced_version } => replaced_version,
    };
    sqlx::query_as!(
        UpsertOutcome,
        r#"with base as (
               select key, $4 <> versions[get_section_index($3)] as is_base_stale,
                   $4 = versions[get_section_index($3)]
                       or find_revision_data(key, $3, $4, latest_endorsement_number) is not null as has_base,
                   open_request_count > 0 and is_draft_submitted(key, $1, $3, $5, $6) as is_submitted
               from policies where key = $2
           ), written as (
               insert into drafts as stored (user_id, policy, section, writer_id, sequence, content)
               select $1, key, $3, $5, $6, $7 from base where has_base and not is_submitted
               on conflict (user_id, policy, section) do update
               set writer_id = $5, sequence = $6, content = $7, updated_at = now()
               where $8
                   or (stored.writer_id = $5 and stored.sequence <= $6)
                   or (stored.writer_id = $9 and stored.sequence = $10)
               returning 1
           )
           select has_base as "has_base!", is_base_stale as "is_base_stale!",
               is_submitted or exists(select from written) as "is_written!"
           from base"#,
        key.user_id,
        key.policy_key,
        key.section.code(),
        base_version,
        version.writer_id,
        version.sequence,
        content,
        is_unconditional,
        replaced_version.map(|version| version.writer_id),
        replaced_version.map(|version| version.sequence),
    )
    .fetch_optional(database)
    .await
}

/// Deletes the draft `key`. With `read_version`, it deletes it only if that version includes it.
pub(super) async fn delete_draft(
    database: &Database,
    key: &DraftKey,
    read_version: Option<DraftVersion>,
) -> sqlx::Result<()> {
    sqlx::query!(
        "delete from drafts
         where user_id = $1 and policy = $2 and section = $3
             and writer_id = coalesce($4, writer_id) and sequence <= coalesce($5, sequence)",
        key.user_id,
        key.policy_key,
        key.section.code(),
        read_version.map(|version| version.writer_id),
        read_version.map(|version| version.sequence),
    )
    .execute(database)
    .await?;
    Ok(())
}

/// One draft of a known user.
pub(super) struct DraftRow {
    pub policy_key: String,
    pub section: String,
    pub writer_id: Uuid,
    pub sequence: i32,
    pub content: String,
    pub updated_at: DateTime<Utc>,
}

impl DraftRow {
    pub fn get_version(&self) -> DraftVersion {
        DraftVersion {
            writer_id: self.writer_id,
            sequence: self.sequence,
        }
    }
}

/// Returns the user's drafts of the policy `policy_key`.
pub(super) async fn select_policy_drafts(
    database: &Database,
    user_id: i32,
    policy_key: &str,
) -> sqlx::Result<Vec<DraftRow>> {
    sqlx::query_as!(
        DraftRow,
        "select policy as policy_key, section, writer_id, sequence, content, updated_at
         from drafts where user_id = $1 and policy = $2",
        user_id,
        policy_key,
    )
    .fetch_all(database)
    .await
}

/// Returns the user's latest `limit` drafts, newest first.
pub(super) async fn select_user_drafts(database: &Database, user_id: i32, limit: i64) -> sqlx::Result<Vec<DraftRow>> {
    sqlx::query_as!(
        DraftRow,
        "select policy as policy_key, section, writer_id, sequence, content, updated_at
         from drafts where user_id = $1 order by updated_at desc limit $2",
        user_id,
        limit,
    )
    .fetch_all(database)
    .await
}

/// Stores each of `contents` as the user's draft of the section at the same index of `sections`, unless the user has
/// a draft of that section. It stores none, and returns false, if such a draft does not name the request `request_id`.
///
/// A draft is searched as text, because PostgreSQL can't parse JSON that has `\u0000`.
pub(super) async fn insert_request_drafts(
    database: &Database,
    user_id: i32,
    policy_key: &str,
    request_id: Uuid,
    sections: &[&str],
    contents: &[String],
) -> sqlx::Result<bool> {
    sqlx::query_scalar!(
        r#"with other_draft as (
               select from drafts
               where user_id = $1 and policy = $2 and section = any($4)
                   and strpos(content, format('"request":"%s"', $3::uuid)) = 0
           ), inserted as (
               insert into drafts (user_id, policy, section, writer_id, sequence, content)
               select $1, $2, section, gen_random_uuid(), 0, content
               from unnest($4::text[], $5::text[]) new_draft (section, content)
               where not exists(select from other_draft)
               on conflict (user_id, policy, section) do nothing
           )
           select not exists(select from other_draft) as "is_stored!""#,
        user_id,
        policy_key,
        request_id,
        sections as _,
        contents,
    )
    .fetch_one(database)
    .await
}
