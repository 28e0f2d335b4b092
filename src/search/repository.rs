//! The queries on `policy_summaries`, `search_terms` and `recently_opened`.

use std::cmp::Reverse;

use domain::policy::Status;

use crate::{infra::postgres::Database, policies::IndexUpdate};

/// A row of `policy_summaries`.
pub(super) struct SummaryRow {
    /// Increases with each policy that is stored.
    pub position: i64,
    pub policy_key: String,
    pub summary_json: String,
}

/// Returns up to `limit` summaries whose positions are below `before`, newest first. With `status`, it returns only
/// the policies that have it.
pub(super) async fn select_newest_summaries(
    database: &Database,
    status: Option<Status>,
    before: i64,
    limit: usize,
) -> sqlx::Result<Vec<SummaryRow>> {
    // Only one branch of the union returns rows. With `status = $1`, the second could scan all of
    // policy_summaries_by_position; the range makes it use policy_summaries_by_status.
    let columns = sqlx::query!(
        "select array_agg(position) as positions, array_agg(policy) as policy_keys,
             array_agg(summary_json) as summaries
         from (
             (select * from policy_summaries where $1::text is null and position < $2
              order by position desc limit $3)
             union all
             (select * from policy_summaries where status >= $1 and (status, position) < ($1, $2)
              order by status desc, position desc limit $3)
         ) newest",
        status.map(|status| status.code()),
        before,
        limit as i64,
    )
    .fetch_one(&database.search_pool())
    .await?;

    let positions = columns.positions.unwrap_or_default();
    let policy_keys = columns.policy_keys.unwrap_or_default();
    let summaries = columns.summaries.unwrap_or_default();
    let mut rows = Vec::with_capacity(positions.len());
    for ((position, policy_key), summary_json) in positions.into_iter().zip(policy_keys).zip(summaries) {
        rows.push(SummaryRow {
            position,
            policy_key,
            summary_json,
        });
    }
    rows.sort_unstable_by_key(|row| Reverse(row.position));
    Ok(rows)
}

/// The search entries that lie strictly between `start` and `end`, and whose terms begin with one prefix.
pub(super) struct EntryRange {
    pub start: String,
    pub end: String,
    /// The number of characters in that prefix.
    pub prefix_length: i16,
}

/// A search entry without its status.
pub(super) struct TermMatch {
    pub term: String,
    pub policy_key: String,
}

/// Returns the first `range_limit` entries of each of `ranges`, at most one for each policy in a range. They are
/// sorted by term and then by key, and truncated to `total_limit` if that is given.
pub(super) async fn scan_ranges(
    database: &Database,
    ranges: &[EntryRange],
    range_limit: usize,
    total_limit: Option<usize>,
) -> sqlx::Result<Vec<TermMatch>> {
    let starts: Vec<&str> = ranges.iter().map(|range| range.start.as_str()).collect();
    let ends: Vec<&str> = ranges.iter().map(|range| range.end.as_str()).collect();
    let prefix_lengths: Vec<i16> = ranges.iter().map(|range| range.prefix_length).collect();
    let entries = sqlx::query_scalar!(
        r#"select array(
               select substr(entry, strpos(entry, ' ') + 1)
               from unnest($1::text[], $2::text[], $3::smallint[]) ranges (range_start, range_end, prefix_length),
                   lateral (
                       select entry from search_terms
                       where entry > range_start and entry < range_end and common_prefix_length < prefix_length
                       order by entry limit $4) matches
               order by 1 limit $5) as "entries!""#,
        starts as _,
        ends as _,
        &prefix_lengths,
        range_limit as i64,
        total_limit.map(|limit| limit as i64),
    )
    .fetch_one(&database.search_pool())
    .await?;

    let mut matches = Vec::with_capacity(entries.len());
    for entry in &entries {
        if let Some((term, policy_key)) = entry.split_once(' ') {
            matches.push(TermMatch {
                term: term.to_owned(),
                policy_key: policy_key.to_owned(),
            });
        }
    }
    Ok(matches)
}

/// What a page of hits lacks to be displayed.
pub(super) struct PageDetails {
    /// One for each key whose summary was requested, in their order.
    pub summaries: Vec<String>,
    /// The policy's key for each valid lock.
    pub locked_keys: Vec<String>,
    /// The policy's key for each open change request.
    pub open_request_keys: Vec<String>,
}

/// Returns the summaries of `keys_without_summary`, and those of `keys` that have a valid lock or an open request.
pub(super) async fn select_page_details(
    database: &Database,
    keys: &[&str],
    keys_without_summary: &[&str],
) -> sqlx::Result<PageDetails> {
    sqlx::query_as!(
        PageDetails,
        r#"select
               array(select (select summary_json from policy_summaries where policy = requested_key)
                     from unnest($2::text[]) requested_key) as "summaries!",
               array(select policy from locks where policy = any($1) and is_lock_valid(end_reason)) as "locked_keys!",
               array(select policy from change_requests where policy = any($1) and is_open) as "open_request_keys!""#,
        keys as _,
        keys_without_summary as _,
    )
    .fetch_one(&database.search_pool())
    .await
}

/// Moves `policy_key` to the front of the user's recent policies, and truncates them to `max_count`. Returns whether
/// the policy exists.
pub(super) async fn upsert_recent_policy(
    database: &Database,
    user_id: i32,
    policy_key: &str,
    max_count: i32,
) -> sqlx::Result<bool> {
    let result = sqlx::query!(
        "insert into recently_opened as stored (user_id, policy_keys)
         select $1, array[key] from policies where key = $2
         on conflict (user_id) do update
         set policy_keys = ($2::text || array_remove(stored.policy_keys, $2::text))[:$3]",
        user_id,
        policy_key,
        max_count,
    )
    .execute(database)
    .await?;
    Ok(result.rows_affected() == 1)
}

/// Returns the keys of the policies that the user opened last, latest first.
pub(super) async fn select_recent_keys(database: &Database, user_id: i32) -> sqlx::Result<Vec<String>> {
    let keys = sqlx::query_scalar!("select policy_keys from recently_opened where user_id = $1", user_id)
        .fetch_optional(database)
        .await?;
    Ok(keys.unwrap_or_default())
}

/// Returns the first `limit` policy keys that follow `after`, sorted.
pub(super) async fn select_policy_keys(database: &Database, after: &str, limit: i64) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        "select key from policies where key > $1 order by key limit $2",
        after,
        limit
    )
    .fetch_all(database)
    .await
}

/// Returns the first `limit` search entries that follow `after`, sorted.
pub(super) async fn select_entries(database: &Database, after: &str, limit: i64) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        "select entry from search_terms where entry > $1 order by entry limit $2",
        after,
        limit,
    )
    .fetch_all(database)
    .await
}

/// Applies each of `updates`, which are sorted by policy, if its policy is still at the corresponding element of
/// `endorsement_numbers`. Returns the keys of the other policies.
pub(super) async fn reindex_policies(
    database: &Database,
    updates: &[IndexUpdate],
    endorsement_numbers: &[i32],
) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        r#"select key as "key!" from reindex_policies($1, $2) key"#,
        updates as _,
        endorsement_numbers,
    )
    .fetch_all(database)
    .await
}
