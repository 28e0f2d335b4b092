//! Tracks the policies that each user opened last.

use domain::values::PolicyNumber;

use super::{repository, service::SearchService};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
};

const MAX_RECENT_POLICIES: i32 = 20;

impl SearchService {
    /// Makes the policy `number` the actor's most recently opened. Fails with `NotFound` if there is no such policy.
    pub async fn record_policy_opened(&self, actor: &Actor, number: &PolicyNumber) -> Result<()> {
        let policy_exists =
            repository::upsert_recent_policy(&self.database, actor.id, &number.to_key(), MAX_RECENT_POLICIES).await?;
        if policy_exists {
            Ok(())
        } else {
            Err(ServiceError::POLICY_NOT_FOUND)
        }
    }
}
