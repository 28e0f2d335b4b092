//! Revokes another user's lock. PostgreSQL records and audits that first, so it takes effect whatever Redis does.

use domain::{
    api::{LockId, Permission},
    values::PolicyNumber,
};

use super::{
    LockService,
    error::{LockError, LockLostReason},
    repository,
};
use crate::{
    activity::ActivityEvent,
    actor::Actor,
    error::{Result, ServiceError, parse_required},
};

impl LockService {
    /// Fails unless the actor may force a release, which depends on `--supervisors-force-release`.
    pub fn authorize_forced_release(&self, actor: &Actor) -> Result<()> {
        if self.config.supervisors_force_release {
            actor.require(Permission::ForceReleaseIfEnabled)
        } else {
            actor.require(Permission::ForceRelease)
        }
    }

    /// Revokes the lock `lock_id`, or the lock to which its holder has moved it by take-overs.
    ///
    /// Fails with `Lost` if that lock has ended, unless `actor` revoked it, so a retry succeeds. It also fails if the
    /// actor lacks the permission, `reason` is blank, or the policy has no such lock.
    pub async fn force_release(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        lock_id: LockId,
        reason: &str,
    ) -> Result<(), LockError> {
        self.authorize_forced_release(actor)?;
        let reason: String = parse_required("reason", reason)?;
        let policy_key = number.to_key();

        let lock_states = self.load_lock_states(std::slice::from_ref(&policy_key)).await?;
        let lease = lock_states.find_lock(&policy_key, lock_id);
        let revocation =
            repository::revoke_current_lock(&self.database, actor, &policy_key, lock_id, &reason, lease).await?;
        if revocation.was_valid {
            self.activity.record_event(ActivityEvent::LockForceReleased);
        }

        let holder_id = revocation.holder_id.ok_or(ServiceError::LOCK_NOT_FOUND)?;
        self.release_user_leases(holder_id, number, &[revocation.lock_id]).await;
        if revocation.revoked_by != Some(actor.id) {
            return Err(LockError::Lost(LockLostReason::EndedBeforeForcedRelease));
        }
        Ok(())
    }
}
