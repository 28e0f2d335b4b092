//! What has to be written to keep a policy's summary and search entries current.

use domain::policy::Policy;

use super::entries::{SearchEntry, build_search_entries};
use crate::policies::records::SummaryRecordV1;

/// The SQL type `index_update`, whose declaration describes the fields.
#[derive(sqlx::Type)]
#[sqlx(type_name = "index_update")]
pub struct IndexUpdate {
    policy: String,
    status: String,
    summary_json: Option<String>,
    deleted_entries: Vec<String>,
    inserted_entries: Vec<String>,
    common_prefix_lengths: Vec<i16>,
}

impl IndexUpdate {
    /// Returns the update for a policy that changes from `before` to `after`, or `None` if neither its summary nor
    /// its entries change. Fails if a summary can't be serialized.
    pub fn from_change(before: &Policy, after: &Policy) -> serde_json::Result<Option<Self>> {
        let mut update = Self::new(after);
        let summary_json = serialize_summary(after)?;
        if summary_json != serialize_summary(before)? {
            update.summary_json = Some(summary_json);
        }
        // Entries depend on no other part of a policy that can change.
        if before.sections.basic.data != after.sections.basic.data || before.status != after.status {
            update.replace_entries(&build_search_entries(before), build_search_entries(after));
        }

        let is_empty =
            update.summary_json.is_none() && update.deleted_entries.is_empty() && update.inserted_entries.is_empty();
        Ok(if is_empty { None } else { Some(update) })
    }

    /// Returns the update that deletes `deleted_entries`, and then writes the summary and all entries of `policy`.
    /// Fails if the summary can't be serialized.
    pub fn from_policy(policy: &Policy, deleted_entries: Vec<String>) -> serde_json::Result<Self> {
        let mut update = Self::new(policy);
        update.summary_json = Some(serialize_summary(policy)?);
        update.deleted_entries = deleted_entries;
        update.replace_entries(&[], build_search_entries(policy));
        Ok(update)
    }

    /// Returns the key of the policy.
    pub fn policy(&self) -> &str {
        &self.policy
    }

    /// Returns the texts of the entries that the update writes.
    pub fn inserted_entries(&self) -> &[String] {
        &self.inserted_entries
    }

    fn new(policy: &Policy) -> Self {
        Self {
            policy: policy.number.to_key(),
            status: policy.status.code().to_owned(),
            summary_json: None,
            deleted_entries: Vec::new(),
            inserted_entries: Vec::new(),
            common_prefix_lengths: Vec::new(),
        }
    }

    fn replace_entries(&mut self, old_entries: &[SearchEntry], new_entries: Vec<SearchEntry>) {
        for entry in old_entries {
            if !new_entries.contains(entry) {
                self.deleted_entries.push(entry.text.clone());
            }
        }
        for entry in new_entries {
            if !old_entries.contains(&entry) {
                self.inserted_entries.push(entry.text);
                self.common_prefix_lengths.push(entry.common_prefix_length);
            }
        }
    }
}

/// Returns the value of `policy_summaries.summary_json` for `policy`.
pub fn serialize_summary(policy: &Policy) -> serde_json::Result<String> {
    serde_json::to_string(&SummaryRecordV1::from_policy(policy))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use domain::policy::Status;

    use super::*;
    use crate::policies::fixtures::build_example_policy;

    fn build_index(policy: &Policy) -> BTreeMap<String, i16> {
        let entries = build_search_entries(policy).into_iter();
        entries.map(|entry| (entry.text, entry.common_prefix_length)).collect()
    }

    #[test]
    fn a_change_of_an_unindexed_field_needs_no_update() {
        let before = build_example_policy();
        let mut after = before.clone();
        after.sections.basic.data.owner.email = None;
        after.sections.beneficiaries.data.entries.clear();
        assert!(IndexUpdate::from_change(&before, &after).unwrap().is_none());
    }

    #[test]
    fn an_update_turns_the_old_entries_into_the_new_ones() {
        let before = build_example_policy();
        let mut renamed = before.clone();
        renamed.sections.basic.data.owner.name = "Nora Berg".to_owned();
        let mut surrendered = before.clone();
        surrendered.status = Status::Surrendered;

        for after in [renamed, surrendered] {
            let update = IndexUpdate::from_change(&before, &after).unwrap().unwrap();
            let mut index = build_index(&before);
            index.retain(|entry, _| !update.deleted_entries.contains(entry));
            index.extend(update.inserted_entries.into_iter().zip(update.common_prefix_lengths));
            assert_eq!(index, build_index(&after));
            assert_eq!(update.summary_json, Some(serialize_summary(&after).unwrap()));
        }
    }
}
