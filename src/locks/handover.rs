//! Hand-over requests and nudges. They are stored in the lock's lease, end with it, and affect no grant or save.

use domain::{
    api::{HolderRequest, HolderRequestKind, LockId, MAX_HOLDER_MESSAGE_LENGTH, Permission},
    error::ValidationError,
    values::{PolicyNumber, sanitize_text},
};

use super::{
    LockService,
    error::LockError,
    lease_key::{LeaseId, LeaseKey},
    repository,
    store::{AddRequestOutcome, DeclineOutcome},
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
};

impl LockService {
    /// Sends `message` to the holder of `lock_id`, or of the lock to which that holder has moved it by take-overs.
    ///
    /// Fails with `RequestedTooSoon` over the rate limit. It also fails if the actor may not nudge, `message` is
    /// invalid, the lock is not held, or a store is down.
    pub async fn send_holder_request(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        lock_id: LockId,
        kind: HolderRequestKind,
        message: &str,
    ) -> Result<(), LockError> {
        if kind == HolderRequestKind::Nudge {
            actor.require(Permission::NudgeHolder)?;
        }
        let message = parse_message(message).map_err(|error| ServiceError::invalid_field("message", error))?;
        let request = HolderRequest {
            lock: repository::find_current_lock(&self.database, lock_id).await?,
            kind,
            requester: actor.user.name.clone(),
            requester_name: actor.user.full_name.clone(),
            message,
            declined: false,
        };
        match self.lease_store.add_holder_request(&number.to_key(), &request).await? {
            AddRequestOutcome::Added => Ok(()),
            AddRequestOutcome::NotHeld => Err(ServiceError::LOCK_NOT_FOUND.into()),
            AddRequestOutcome::TooSoon { retry_after } => Err(LockError::RequestedTooSoon { retry_after }),
        }
    }

    /// Declines every request on the actor's lock `lock_id`. Fails if Redis is down, or does not have the lock.
    pub async fn decline_holder_requests(&self, actor: &Actor, number: &PolicyNumber, lock_id: LockId) -> Result<()> {
        let key = LeaseKey::new(actor.id, number, LeaseId::Lock(lock_id));
        match self.lease_store.decline_holder_requests(&key).await? {
            DeclineOutcome::Declined => Ok(()),
            DeclineOutcome::NotHeld => Err(ServiceError::LOCK_NOT_FOUND),
        }
    }
}

fn parse_message(message: &str) -> Result<String, ValidationError> {
    let limit = MAX_HOLDER_MESSAGE_LENGTH;
    if message.trim().chars().count() > limit {
        return Err(ValidationError::TooLong { limit });
    }
    sanitize_text(message)
}
