//! Turns the hits of a search into the summaries that a list displays.

use domain::api::PolicySummary;

use super::{criteria::SearchHit, repository, service::SearchService};
use crate::{error::Result, policies::SummaryRecordV1};

impl SearchService {
    /// Returns the summary of each of `hits` with its current locks and its number of open requests, in their order.
    pub(super) async fn load_summaries(&self, hits: &[SearchHit]) -> Result<Vec<PolicySummary>> {
        let mut keys = Vec::with_capacity(hits.len());
        let mut keys_without_summary = Vec::new();
        for hit in hits {
            keys.push(hit.key.as_str());
            if hit.summary_json.is_none() {
                keys_without_summary.push(hit.key.as_str());
            }
        }
        let details = repository::select_page_details(&self.database, &keys, &keys_without_summary).await?;

        // Every held section has a valid lock record, so Redis is queried for few of the policies, or none.
        let mut locked_keys = details.locked_keys;
        locked_keys.sort_unstable();
        locked_keys.dedup();
        let lock_states = self.locks.load_lock_states(&locked_keys).await?;

        let mut loaded_summaries = details.summaries.iter();
        let mut summaries = Vec::with_capacity(hits.len());
        for hit in hits {
            let Some(json) = hit.summary_json.as_ref().or_else(|| loaded_summaries.next()) else {
                continue;
            };
            let record: SummaryRecordV1 = serde_json::from_str(json)?;
            let locks = if locked_keys.contains(&hit.key) {
                lock_states.to_policy_state(&record.number, 0).locks
            } else {
                Vec::new()
            };
            let open_request_count = details.open_request_keys.iter().filter(|key| **key == hit.key).count();
            summaries.push(record.into_summary(locks, open_request_count as u32));
        }
        Ok(summaries)
    }
}
