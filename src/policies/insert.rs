//! Stores new policies with COPY.

use domain::policy::Section;
use sqlx::{Encode, Postgres};

use super::{indexing::SearchEntry, new_policy::NewPolicy, repository};
use crate::{
    error::Result,
    infra::postgres::{CopyBuffer, Database, PooledConnection, is_unique_violation},
};

/// The columns of `policies` that precede those of the sections, in the order of [`encode_policies`].
const HEADER_COLUMNS: &str = "key, number, jurisdiction, currency, status, issued_on, effective_on, creator_id";

/// Stores those of `policies` whose keys are not in use, in one transaction, and returns the keys of the others. The
/// keys of `policies` must be distinct. Fails, having stored none, if the clock is skewed or a statement fails.
pub async fn insert_policies(database: &Database, user_id: i32, policies: &[NewPolicy]) -> Result<Vec<String>> {
    let database = database.with_bulk_timeout();
    let mut duplicate_keys = Vec::new();
    let mut remaining: Vec<&NewPolicy> = policies.iter().collect();
    while !remaining.is_empty() {
        database.check_clock().await?;
        let mut transaction = database.begin_transaction().await?;
        let unique_violation = match copy_policies(&mut transaction, user_id, &remaining).await {
            Ok(()) => {
                transaction.commit().await?;
                break;
            }
            Err(error) if is_unique_violation(&error) => error,
            Err(error) => return Err(error.into()),
        };
        drop(transaction);

        let keys: Vec<&str> = remaining.iter().map(|policy| policy.key.as_str()).collect();
        let existing_keys = repository::select_existing_keys(&database, &keys).await?;
        if existing_keys.is_empty() {
            return Err(unique_violation.into());
        }
        remaining.retain(|policy| !existing_keys.contains(&policy.key));
        duplicate_keys.extend(existing_keys);
    }
    Ok(duplicate_keys)
}

/// Writes `policies`, their summaries and their search entries in `transaction`, with `user_id` as their creator.
/// Fails with a unique violation if one of their keys is in use.
pub async fn copy_policies(
    transaction: &mut PooledConnection,
    user_id: i32,
    policies: &[&NewPolicy],
) -> sqlx::Result<()> {
    let policy_rows = encode_policies(policies, user_id)?;
    let summary_rows = encode_summaries(policies)?;
    let entry_rows = encode_search_entries(policies)?;

    let section_columns = Section::ALL.map(|section| section.code()).join(", ");
    let policies_target = format!("policies ({HEADER_COLUMNS}, {section_columns})");
    transaction.copy_rows(&policies_target, policy_rows).await?;
    transaction
        .copy_rows("policy_summaries (policy, status, summary_json)", summary_rows)
        .await?;
    transaction
        .copy_rows("search_terms (entry, common_prefix_length)", entry_rows)
        .await
}

fn encode_policies(policies: &[&NewPolicy], user_id: i32) -> sqlx::Result<CopyBuffer> {
    let mut rows = CopyBuffer::default();
    for policy in policies {
        let header = &policy.header;
        let number = header.number.as_str();
        let jurisdiction = header.jurisdiction.code();
        let currency = header.currency.code();
        let status = header.status.code();
        let effective_on = Section::ALL.map(|_| header.issued_on);
        let mut values: Vec<&dyn Encode<'_, Postgres>> = vec![
            &policy.key,
            &number,
            &jurisdiction,
            &currency,
            &status,
            &header.issued_on,
            &effective_on,
            &user_id,
        ];
        for json in policy.section_json.values() {
            values.push(json);
        }
        rows.push_row(&values)?;
    }
    Ok(rows)
}

fn encode_summaries(policies: &[&NewPolicy]) -> sqlx::Result<CopyBuffer> {
    let mut rows = CopyBuffer::default();
    for policy in policies {
        rows.push_row(&[&policy.key, &policy.header.status.code(), &policy.summary_json])?;
    }
    Ok(rows)
}

fn encode_search_entries(policies: &[&NewPolicy]) -> sqlx::Result<CopyBuffer> {
    // In sorted order, each insertion finds most of its path through the index in the CPU cache.
    let mut entries: Vec<&SearchEntry> = policies.iter().flat_map(|policy| &policy.search_entries).collect();
    entries.sort_unstable_by_key(|entry| &entry.text);

    let mut rows = CopyBuffer::default();
    for entry in entries {
        rows.push_row(&[&entry.text, &entry.common_prefix_length])?;
    }
    Ok(rows)
}
