//! Ends locks. The record ends before the lease is removed, so that a late heartbeat cannot resume the lock.

use domain::{api::LockId, values::PolicyNumber};

use super::{
    LockService,
    lease::LeaseGrant,
    lease_key::{LeaseId, LeaseKey},
    repository::{self, RevocationScope},
};
use crate::{actor::Actor, error::Result, infra::events::Event};

impl LockService {
    /// Releases the actor's lock `lock_id`, and succeeds if it has already ended. Fails if the policy has no such lock,
    /// or it is another user's.
    pub async fn release_lock(&self, actor: &Actor, number: &PolicyNumber, lock_id: LockId) -> Result<()> {
        let was_valid = repository::mark_lock_released(&self.database, actor.id, number, lock_id).await?;
        if !was_valid {
            // Only the errors matter here: the lock does not exist, or is not the actor's.
            repository::load_lock_record(&self.database, actor, number, lock_id).await?;
        }
        self.release_user_leases(actor.id, number, &[lock_id]).await;
        Ok(())
    }

    /// Removes the leases of the user's locks `lock_ids`, whose records have ended, and records their hold times.
    pub async fn release_user_leases(&self, user_id: i32, number: &PolicyNumber, lock_ids: &[LockId]) {
        let to_lease_key = |lock_id: &LockId| LeaseKey::new(user_id, number, LeaseId::Lock(*lock_id));
        let keys: Vec<LeaseKey> = lock_ids.iter().map(to_lease_key).collect();
        self.release_leases(&keys).await;
    }

    /// Removes the leases of one save. Their hold times are not recorded, since they would skew those of editors.
    pub async fn release_implicit_leases(&self, grant: &LeaseGrant) {
        self.remove_leases(&grant.to_lease_keys()).await;
    }

    /// Ends the user's locks in `scope`, and notifies every server that the user has changed. The caller must first
    /// invalidate this server's cache of actors. Fails if PostgreSQL does.
    pub async fn revoke_user_locks(&self, user_id: i32, scope: RevocationScope<'_>) -> Result<()> {
        let keys = repository::end_user_locks(&self.database, user_id, scope).await?;
        self.release_leases(&keys).await;
        self.events.publish(Event::UserChanged(user_id));
        self.lease_store.publish_user_changed(user_id).await;
        Ok(())
    }
}
