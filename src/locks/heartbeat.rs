//! Keeps a lock: renews its lease, lets it expire, or resumes it if Redis does not have the lease.

use std::time::Duration;

use domain::{api::LockId, values::PolicyNumber};

use super::{
    LockService,
    error::{LockConflict, LockError, LockLostReason},
    lease::Lock,
    lease_key::{LeaseId, LeaseKey},
    registration::RegisterOutcome,
    renewals::RenewalPriority,
    repository::{self, LockRecord},
    store::{AcquireOptions, LeaseRenewal, RenewalOutcome},
};
use crate::{
    actor::Actor,
    error::ServiceError,
    infra::error::{StoreError, format_error_chain},
};

const MAX_RESUME_ATTEMPTS: u32 = 4;
/// The delay after a conflict in attempt `n` is `n` times this.
const RESUME_RETRY_DELAY_STEP: Duration = Duration::from_millis(20);

impl LockService {
    /// Returns the actor's lock `lock_id` from its record. Fails with `Lost` if the record is not valid, and also if
    /// the policy has no such lock or it is another user's.
    pub async fn get_valid_lock(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        lock_id: LockId,
    ) -> Result<Lock, LockError> {
        match repository::load_lock_record(&self.database, actor, number, lock_id).await? {
            LockRecord::Valid(lock) => Ok(lock),
            LockRecord::Ended(reason) => Err(LockError::Lost(reason)),
        }
    }

    /// Renews or resumes the lock `lock_id`, and counts the call as input. Fails as [`Self::get_valid_lock`] does.
    /// `RedisUnavailable` means that Redis is down and the lock is still valid.
    pub async fn renew_lock(&self, actor: &Actor, number: &PolicyNumber, lock_id: LockId) -> Result<(), LockError> {
        let renewal = LeaseRenewal {
            key: LeaseKey::new(actor.id, number, LeaseId::Lock(lock_id)),
            ttl: self.config.lock_expiry,
            idle_duration: Some(Duration::ZERO),
        };
        match self.renewer.renew_lease(renewal, RenewalPriority::Immediate).await {
            Ok(RenewalOutcome::Renewed) => Ok(()),
            Ok(RenewalOutcome::NotFound) | Err(_) => Box::pin(self.resume_lock(actor, number, lock_id)).await,
        }
    }

    /// Like [`Self::renew_lock`], for a socket's heartbeat: `id` names a lock or else a waiter, and the last input was
    /// `idle_duration` ago.
    pub async fn renew_lock_or_waiter(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        id: LockId,
        idle_duration: Duration,
        priority: RenewalPriority,
    ) -> Result<(), LockError> {
        let ttl = self.config.lock_expiry;
        let renewal = self.set_lock_or_waiter_ttl(actor, number, id, ttl, Some(idle_duration), priority);
        match renewal.await {
            Ok(RenewalOutcome::Renewed) => Ok(()),
            Ok(RenewalOutcome::NotFound) | Err(_) => Box::pin(self.resume_lock(actor, number, id)).await,
        }
    }

    /// Sets the TTL of the lock or waiter `id` to the close grace period, in which a reload can take it over. If Redis
    /// is down, the lock expires immediately.
    pub async fn shorten_lease_on_close(&self, actor: &Actor, number: &PolicyNumber, id: LockId) {
        let ttl = self.config.close_grace.min(self.config.lock_expiry);
        let renewal = self.set_lock_or_waiter_ttl(actor, number, id, ttl, None, RenewalPriority::Immediate);
        if renewal.await.is_ok() {
            return;
        }
        // Any other error means that `id` is a waiter's, or that the lock has already ended.
        if let Err(LockError::Service(ServiceError::Store(error))) = self.expire_lock(actor, number, id).await {
            tracing::warn!(
                "cannot expire the lock of a closed page: {}",
                format_error_chain(&error)
            );
        }
    }

    /// Frees the section, but leaves the lock's record valid. Fails as [`Self::get_valid_lock`] does.
    pub async fn expire_lock(&self, actor: &Actor, number: &PolicyNumber, lock_id: LockId) -> Result<(), LockError> {
        self.get_valid_lock(actor, number, lock_id).await?;
        repository::mark_locks_expired(&self.database, &[lock_id]).await?;
        self.release_user_leases(actor.id, number, &[lock_id]).await;
        Ok(())
    }

    /// Sets the TTL of the lock `id`, or else of the waiter with the same id.
    async fn set_lock_or_waiter_ttl(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        id: LockId,
        ttl: Duration,
        idle_duration: Option<Duration>,
        priority: RenewalPriority,
    ) -> Result<RenewalOutcome, StoreError> {
        let lock_renewal = LeaseRenewal {
            key: LeaseKey::new(actor.id, number, LeaseId::Lock(id)),
            ttl,
            idle_duration,
        };
        if self.renewer.renew_lease(lock_renewal, priority).await? == RenewalOutcome::Renewed {
            return Ok(RenewalOutcome::Renewed);
        }
        let waiter_renewal = LeaseRenewal {
            key: LeaseKey::new(actor.id, number, LeaseId::Waiter(id.into())),
            ttl,
            idle_duration: None,
        };
        self.renewer
            .renew_lease(waiter_renewal, RenewalPriority::Immediate)
            .await
    }

    /// Acquires a lease again under the same id, which only a lock with a valid record may do.
    async fn resume_lock(&self, actor: &Actor, number: &PolicyNumber, lock_id: LockId) -> Result<(), LockError> {
        if self.lease_store.is_available() {
            repository::restart_expired_lock(&self.database, actor.id, lock_id).await?;
        }
        let options = AcquireOptions::default();
        for attempt in 1..=MAX_RESUME_ATTEMPTS {
            let lock = self.get_valid_lock(actor, number, lock_id).await?;
            let grant = match self.lease_store.acquire_leases(number, &[lock], &options).await {
                Ok(grant) => grant,
                // The conflicting lease is not registered yet. It may belong to a save that is about to be rejected.
                Err(LockError::Conflict(_)) if attempt < MAX_RESUME_ATTEMPTS => {
                    tokio::time::sleep(RESUME_RETRY_DELAY_STEP * attempt).await;
                    continue;
                }
                Err(LockError::Conflict(conflict)) => return Err(LockError::Lost(to_lost_reason(conflict))),
                Err(error) => return Err(error),
            };
            match self.registrar.register_locks(&grant, actor.credential, &[]).await? {
                RegisterOutcome::Registered(_) if grant.list_lock_ids() == [lock_id] => return Ok(()),
                RegisterOutcome::AlreadyEnded(ended_keys) => self.release_leases(&ended_keys).await,
                // The same editor has acquired the section again in the meantime, and holds a later lock.
                RegisterOutcome::Registered(_) | RegisterOutcome::StaleFencingToken { .. } => {}
            }
        }
        Err(LockError::TooManyRetries)
    }
}

/// Returns why a lock cannot resume, given the conflict that rejected its last attempt.
fn to_lost_reason(mut conflict: LockConflict) -> LockLostReason {
    match conflict.locks.pop() {
        Some(lock) => LockLostReason::Superseded {
            username: lock.holder,
            full_name: lock.holder_name,
        },
        None => LockLostReason::Released,
    }
}
