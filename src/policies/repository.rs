//! The queries that read policies and their history. JSON is returned as text, for `records` to parse.

use super::row::PolicyRow;
use crate::infra::postgres::{BatchRequest, Database};

/// A batched read, and the SQL type `policy_lookup`. Both kinds of lookup share a statement, so that reading a
/// child's other policies costs PostgreSQL no statement of its own.
#[derive(sqlx::Type)]
#[sqlx(type_name = "policy_lookup")]
pub(super) struct PolicyLookup {
    key: String,
    entry_prefixes: Option<Vec<String>>,
    prefix_limit: Option<i64>,
}

/// A row that the lookup at `position`, counted from 1, selects. `row` is `None` if there is no such policy.
struct LookupMatch {
    position: i64,
    row: Option<PolicyRow>,
}

impl PolicyLookup {
    /// Returns the lookup of the policy `key`.
    pub fn from_key(key: String) -> Self {
        Self {
            key,
            entry_prefixes: None,
            prefix_limit: None,
        }
    }

    /// Returns the lookup of the policies that have a search entry with one of `entry_prefixes`, apart from
    /// `excluded_key`. `prefix_limit` applies to each prefix.
    pub fn from_entry_prefixes(entry_prefixes: Vec<String>, prefix_limit: Option<i64>, excluded_key: String) -> Self {
        Self {
            key: excluded_key,
            entry_prefixes: Some(entry_prefixes),
            prefix_limit,
        }
    }
}

impl BatchRequest for PolicyLookup {
    /// The rows that the lookup selects, in no particular order.
    type Response = Vec<PolicyRow>;

    fn conflict_key(&self) -> Option<&str> {
        None
    }

    async fn execute_batch(database: &Database, lookups: &[Self]) -> sqlx::Result<Vec<Vec<PolicyRow>>> {
        let matches = sqlx::query_as!(
            LookupMatch,
            r#"select lookup.ordinality as "position!",
                      (select to_policy_row(policies) from policies where key = found.key) as "row?: PolicyRow"
               from unnest($1::policy_lookup[]) with ordinality lookup, unnest(
                   case when entry_prefixes is null then array[lookup.key]
                   else array_remove(array(select find_policy_keys(entry_prefixes, prefix_limit)), lookup.key)
                   end) found (key)"#,
            lookups as _,
        )
        .fetch_all(database)
        .await?;

        let mut responses: Vec<Vec<PolicyRow>> = lookups.iter().map(|_| Vec::new()).collect();
        for found in matches {
            responses[found.position as usize - 1].extend(found.row);
        }
        Ok(responses)
    }
}

/// Returns those of `keys` that a policy has.
pub(super) async fn select_existing_keys(database: &Database, keys: &[&str]) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!("select key from policies where key = any($1)", keys as _)
        .fetch_all(database)
        .await
}

pub(super) async fn select_mask_secret(database: &Database) -> sqlx::Result<Vec<u8>> {
    sqlx::query_scalar!("select mask_secret from deployment")
        .fetch_one(database)
        .await
}

/// The JSON records of one page of a policy's history. Both lists are newest first.
pub(super) struct HistoryRow {
    pub records: Vec<String>,
    /// The reversals that are later than every one of `records`.
    pub later_reversals: Vec<String>,
}

/// Returns the records of up to `limit` endorsements of the policy `key` whose numbers are below `before`, or `None`
/// if there is no such policy. `before` must be positive.
pub(super) async fn select_endorsement_records(
    database: &Database,
    key: &str,
    before: Option<i32>,
    limit: u16,
) -> sqlx::Result<Option<HistoryRow>> {
    // Endorsement numbers have no gaps, so a page is a range of them. For the first page, the second range is empty.
    sqlx::query_as!(
        HistoryRow,
        r#"select array(
               select record::text from endorsements
               where policy = key and number between newest - $3 + 1 and newest
               order by number desc) as "records!",
           array(
               select record::text from endorsements
               where policy = key and number > newest and record->>'reverses' is not null
               order by number desc) as "later_reversals!"
           from policies, least(latest_endorsement_number, $2::integer - 1) as newest
           where key = $1"#,
        key,
        before,
        i32::from(limit),
    )
    .fetch_optional(database)
    .await
}

/// One endorsement in the change feed.
pub(super) struct FeedRow {
    pub position: i64,
    pub policy_number: String,
    pub record: String,
}

/// Gives positions to up to `limit` committed endorsements that have none. Returns whether the feed has a row at
/// `position`.
pub(super) async fn sequence_feed_entries(database: &Database, limit: u16, position: i64) -> sqlx::Result<bool> {
    let row = sqlx::query!(
        r#"select sequence_feed_entries($1), exists(select from feed where position = $2) as "has_position!""#,
        i32::from(limit),
        position,
    )
    .fetch_one(database)
    .await?;
    Ok(row.has_position)
}

/// Returns up to `limit` rows of the feed that follow `position`, oldest first.
pub(super) async fn select_feed_rows(database: &Database, position: i64, limit: u16) -> sqlx::Result<Vec<FeedRow>> {
    sqlx::query_as!(
        FeedRow,
        r#"select position,
                  (select number from policies where key = feed.policy) as "policy_number!",
                  (select record::text from endorsements where (policy, number) = (feed.policy, feed.number))
                      as "record!"
           from feed where position > $1 order by position limit $2"#,
        position,
        i64::from(limit),
    )
    .fetch_all(database)
    .await
}
