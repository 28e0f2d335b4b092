//! The state that the search use cases share.

use std::sync::Arc;

use crate::{infra::postgres::Database, locks::LockService, policies::PolicyService};

/// Finds policies, and tracks those that each user opened last.
pub struct SearchService {
    pub(super) database: Database,
    pub(super) policies: Arc<PolicyService>,
    pub(super) locks: Arc<LockService>,
}

impl SearchService {
    /// Returns the service. It has no background task.
    pub fn new(database: Database, policies: Arc<PolicyService>, locks: Arc<LockService>) -> Self {
        Self {
            database,
            policies,
            locks,
        }
    }
}
