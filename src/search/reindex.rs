//! Rebuilds the search index while servers are running.
//!
//! The first pass writes the summary and the entries of every policy. The second scans `search_terms`, which has no
//! index by policy, for entries that the first did not write. A policy's rows are replaced in one transaction, under
//! its row lock and only if it is unchanged since it was read. So no search misses a policy, and no save is undone.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
};

use super::repository;
use crate::{
    error::Result,
    infra::postgres::Database,
    policies::{IndexUpdate, load_policies_by_keys, parse_entry_policy_key},
};

/// How many policies one transaction locks. Their saves wait for it.
const POLICY_BATCH_SIZE: i64 = 100;
/// How many entries one query of the second pass reads. In the worst case, each belongs to another policy.
const ENTRY_BATCH_SIZE: i64 = 500;

/// The entries to delete, by the key of the policy whose rows are to be rewritten.
type Deletions = BTreeMap<String, Vec<String>>;

/// Rewrites the summary and the search entries of every policy as this build computes them, deletes its other
/// entries, and returns the number of policies. It needs 8 bytes of memory for each entry.
///
/// Fails if PostgreSQL does, or a stored policy can't be parsed. The index remains usable, and it can be run again.
pub async fn rebuild_search_index(database: &Database) -> Result<u64> {
    let mut rebuild = IndexRebuild {
        database: database.with_bulk_timeout(),
        hasher: RandomState::new(),
        entry_hashes: Vec::new(),
    };
    let policy_count = rebuild.rewrite_all_policies().await?;
    rebuild.delete_stale_entries().await?;
    Ok(policy_count)
}

struct IndexRebuild {
    database: Database,
    hasher: RandomState,
    /// The hashes of the entries that the first pass wrote. They are sorted when it ends.
    entry_hashes: Vec<u64>,
}

impl IndexRebuild {
    async fn rewrite_all_policies(&mut self) -> Result<u64> {
        let mut policy_count = 0;
        let mut last_key = String::new();
        loop {
            let keys = repository::select_policy_keys(&self.database, &last_key, POLICY_BATCH_SIZE).await?;
            let Some(key) = keys.last() else {
                break;
            };
            last_key.clone_from(key);
            policy_count += keys.len() as u64;

            let deletions = keys.into_iter().map(|key| (key, Vec::new())).collect();
            for update in self.rewrite_policies(deletions).await? {
                for entry in update.inserted_entries() {
                    self.entry_hashes.push(self.hasher.hash_one(entry));
                }
            }
        }
        self.entry_hashes.sort_unstable();
        Ok(policy_count)
    }

    /// An entry that a save wrote after the first pass is deleted too, and written again in the same transaction.
    async fn delete_stale_entries(&self) -> Result<()> {
        let mut last_entry = String::new();
        loop {
            let entries = repository::select_entries(&self.database, &last_entry, ENTRY_BATCH_SIZE).await?;
            let Some(entry) = entries.last() else {
                return Ok(());
            };
            last_entry.clone_from(entry);

            let mut deletions = Deletions::new();
            for entry in entries {
                let was_written = self.entry_hashes.binary_search(&self.hasher.hash_one(&entry)).is_ok();
                if !was_written && let Some(key) = parse_entry_policy_key(&entry) {
                    deletions.entry(key.to_owned()).or_default().push(entry);
                }
            }
            self.rewrite_policies(deletions).await?;
        }
    }

    /// For each policy in `deletions`, deletes those entries and writes its current rows. A policy that changes in
    /// between is read again. Returns the updates that were applied.
    async fn rewrite_policies(&self, mut deletions: Deletions) -> Result<Vec<IndexUpdate>> {
        let mut applied_updates = Vec::new();
        while !deletions.is_empty() {
            let keys: Vec<String> = deletions.keys().cloned().collect();
            let mut updates = Vec::new();
            let mut endorsement_numbers = Vec::new();
            for policy in load_policies_by_keys(&self.database, &keys).await? {
                let deleted_entries = deletions.get(&policy.number.to_key()).cloned().unwrap_or_default();
                updates.push(IndexUpdate::from_policy(&policy, deleted_entries)?);
                endorsement_numbers.push(policy.latest_endorsement_number);
            }
            let changed_keys = repository::reindex_policies(&self.database, &updates, &endorsement_numbers).await?;
            deletions.retain(|key, _| changed_keys.contains(key));
            updates.retain(|update| !deletions.contains_key(update.policy()));
            applied_updates.extend(updates);
        }
        Ok(applied_updates)
    }
}
