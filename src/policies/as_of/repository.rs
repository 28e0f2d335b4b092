//! The queries that read the revisions of a policy. JSON is returned as text, for `records` to parse.

use chrono::NaiveDate;
use domain::policy::Section;

use crate::infra::postgres::Database;

/// The value of `revisions.part` for a status. Its other values are the codes of the sections.
const STATUS_PART: &str = "status";

/// One state of a section or of the status.
pub(super) struct RevisionRow {
    /// A section's code, or [`STATUS_PART`].
    pub part: String,
    /// The number of the endorsement that produced this state.
    pub number: i32,
    pub version: i32,
    pub effective_on: NaiveDate,
    pub data: String,
}

/// A revision, with the state that it replaced and the record of its endorsement.
pub(super) struct RevisionChangeRow {
    /// A section's code, or [`STATUS_PART`].
    pub part: String,
    pub number: i32,
    pub previous_data: String,
    pub data: String,
    pub record: String,
}

/// Returns the latest revision of each part of the policy `key` up to the endorsement `max_number`. A part that never
/// changed has no revision.
pub(super) async fn select_revisions_at_number(
    database: &Database,
    key: &str,
    max_number: i32,
) -> sqlx::Result<Vec<RevisionRow>> {
    sqlx::query_as!(
        RevisionRow,
        r#"select part as "part!", number as "number!", version as "version!", effective_on as "effective_on!",
                  data::text as "data!"
           from unnest(array_append(list_sections(), $3)) requested_part, lateral (
               select * from revisions where policy = $1 and part = requested_part and number <= $2
               order by number desc limit 1) latest"#,
        key,
        max_number,
        STATUS_PART,
    )
    .fetch_all(database)
    .await
}

/// Returns the state on `date` of each part of the policy `key`, counting its endorsements up to `max_number`. A part
/// that never changed has no revision.
///
/// A state from `dated_revisions` gets the version of the revision that it amends. That is never the current version,
/// so a save that is based on it can't overwrite later changes.
pub(super) async fn select_revisions_on_date(
    database: &Database,
    key: &str,
    date: NaiveDate,
    max_number: i32,
) -> sqlx::Result<Vec<RevisionRow>> {
    sqlx::query_as!(
        RevisionRow,
        r#"select saved.part as "part!", coalesce(dated.number, saved.number) as "number!", saved.version as "version!",
                  coalesce(dated.effective_on, saved.effective_on) as "effective_on!",
                  coalesce(dated.data, saved.data)::text as "data!"
           from unnest(array_append(list_sections(), $4)) requested_part
           cross join lateral (
               select * from revisions
               where policy = $1 and part = requested_part and effective_on <= $2 and number <= $3
               order by effective_on desc, number desc limit 1) saved
           left join lateral (
               select * from dated_revisions
               where policy = $1 and part = requested_part and effective_on <= $2 and number <= $3
               order by effective_on desc, number desc limit 1) dated
               on (dated.effective_on, dated.number) > (saved.effective_on, saved.number)"#,
        key,
        date,
        max_number,
        STATUS_PART,
    )
    .fetch_all(database)
    .await
}

/// Returns up to `limit` revisions of each part of the policy `key` that are dated after `date`, counting its
/// endorsements up to `max_number`. The revision of a backdated endorsement is dated later than the endorsement.
pub(super) async fn select_revisions_after_date(
    database: &Database,
    key: &str,
    date: NaiveDate,
    max_number: i32,
    limit: i64,
) -> sqlx::Result<Vec<RevisionChangeRow>> {
    sqlx::query_as!(
        RevisionChangeRow,
        r#"select later.part as "part!", later.number as "number!", later.data::text as "data!",
                  (select data::text from revisions where policy = $1 and part = later.part and number < later.number
                   order by number desc limit 1) as "previous_data!",
                  (select record::text from endorsements where policy = $1 and number = later.number) as "record!"
           from unnest(array_append(list_sections(), $5)) requested_part, lateral (
               select * from revisions
               where policy = $1 and part = requested_part and effective_on > $2 and number between 1 and $3
               order by effective_on, number limit $4) later"#,
        key,
        date,
        max_number,
        limit,
        STATUS_PART,
    )
    .fetch_all(database)
    .await
}

/// Returns the JSON that `section` of the policy `key` had at `version`, or `None` if it never had that version.
pub(super) async fn select_section_at_version(
    database: &Database,
    key: &str,
    section: Section,
    version: i32,
) -> sqlx::Result<Option<String>> {
    let json = sqlx::query_scalar!(
        "select get_section_at_version(policies, $2, $3) from policies where key = $1",
        key,
        section.code(),
        version,
    )
    .fetch_optional(database)
    .await?;
    Ok(json.flatten())
}

/// Returns the JSON of the latest `limit` revisions of `section` of the policy `key`, newest first.
pub(super) async fn select_section_revisions(
    database: &Database,
    key: &str,
    section: Section,
    limit: i64,
) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        r#"select data::text as "data!" from revisions where policy = $1 and part = $2 order by number desc limit $3"#,
        key,
        section.code(),
        limit,
    )
    .fetch_all(database)
    .await
}

/// Returns the latest date up to `max_date` on which a status of the policy `key` took effect.
pub(super) async fn select_latest_status_date(
    database: &Database,
    key: &str,
    max_date: NaiveDate,
) -> sqlx::Result<Option<NaiveDate>> {
    sqlx::query_scalar!(
        "select max(effective_on) from revisions where policy = $1 and part = $2 and effective_on <= $3",
        key,
        STATUS_PART,
        max_date,
    )
    .fetch_one(database)
    .await
}
