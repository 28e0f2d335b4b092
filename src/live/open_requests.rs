//! Loads the open change requests of policies. A policy whose row counts none costs no query.

use std::collections::HashMap;

use domain::{api::OpenRequest, values::PolicyNumber};

use super::{LiveService, repository::PolicyHead};
use crate::{change_requests::load_open_requests, error::Result, policies::ActivitySummary};

impl LiveService {
    /// Returns the open requests of the policy `number`, oldest first. `activity` is from its row. Fails if PostgreSQL
    /// does.
    pub async fn list_open_requests(
        &self,
        number: &PolicyNumber,
        activity: ActivitySummary,
    ) -> Result<Vec<OpenRequest>> {
        if activity.open_request_count == 0 {
            return Ok(Vec::new());
        }
        let requests = load_open_requests(&self.database, &[number.to_key()]).await?;
        Ok(requests.into_values().next().unwrap_or_default())
    }

    /// Returns the open requests of `heads`, by policy key. It queries only those whose activity version has changed
    /// since their watchers' last state, so a routine pass over watched policies adds no query.
    pub(super) async fn collect_open_requests(
        &self,
        heads: &[PolicyHead],
    ) -> Result<HashMap<String, Vec<OpenRequest>>> {
        let watchers = &self.policy_watchers;
        let mut requests = HashMap::new();
        let mut stale_keys = Vec::new();
        for head in heads {
            if head.activity.open_request_count == 0 {
                continue;
            }
            if let Some(published) = watchers.find_published_requests(&head.key, head.activity.version) {
                requests.insert(head.key.clone(), published);
            } else {
                stale_keys.push(head.key.clone());
            }
        }
        if !stale_keys.is_empty() {
            requests.extend(load_open_requests(&self.database, &stale_keys).await?);
        }
        Ok(requests)
    }
}
