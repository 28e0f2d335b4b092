//! Notifies other servers of changes that affect no lease. A notification is lost if Redis is down.

use domain::values::PolicyNumber;

use super::LockService;
use crate::{actor::Credential, infra::events::Event};

impl LockService {
    /// Makes every server, including this one, reload the state of the policy `number` for its watchers.
    pub async fn publish_policy_changed(&self, number: &PolicyNumber) {
        let policy_key = number.to_key();
        self.events.publish(Event::PolicyChanged(&policy_key));
        self.lease_store.publish_policy_changed(&policy_key).await;
    }

    /// Notifies every server that the session `credential` has signed out, although PostgreSQL still has its row.
    pub async fn publish_pending_sign_out(&self, credential: Credential) {
        self.lease_store.publish_pending_sign_out(credential).await;
    }
}
