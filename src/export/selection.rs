//! Finds the policies that an export's search query, status and scope select.

use domain::api::{ExportRequest, SearchFilter, SearchScope};

use super::{
    exporter::{ExportJob, Exporter},
    pages::{PAGE_SIZE, Page},
};
use crate::error::Result;

/// Returns whether `request` selects policies by nothing but, at most, their status.
pub(super) fn is_selected_by_status_only(request: &ExportRequest) -> bool {
    request.q.trim().is_empty() && request.scope == SearchScope::All
}

impl Exporter {
    /// Returns the keys of the selected policies after `cursor`, or of the first ones for `None`.
    pub(super) async fn find_policy_keys(
        &self,
        job: &ExportJob<'_>,
        cursor: Option<String>,
    ) -> Result<Page<String, String>> {
        let filter = SearchFilter {
            q: job.request.q.clone(),
            status: job.request.status,
            scope: job.request.scope,
            after: cursor,
            ..SearchFilter::default()
        };
        let (hits, next_cursor) = self.search.find_hits(job.actor, &filter, PAGE_SIZE).await?;
        let records = hits.into_iter().map(|hit| hit.key).collect();
        Ok(Page { records, next_cursor })
    }

    /// Returns the sorted keys of all selected policies, or `None` if the request selects every policy.
    pub(super) async fn collect_policy_keys(&self, job: &ExportJob<'_>) -> Result<Option<Vec<String>>> {
        if is_selected_by_status_only(job.request) && job.request.status.is_none() {
            return Ok(None);
        }
        let mut keys = Vec::new();
        let mut cursor = None;
        loop {
            let page = self.find_policy_keys(job, cursor).await?;
            keys.extend(page.records);
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Ok(Some(keys))
    }
}
