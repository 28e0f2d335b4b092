//! Checks whether a request may commit: its idempotency key, its named locks and its user.
//!
//! The commit repeats these checks under the policy's row lock, and only that decides. So a save under named locks
//! skips this step unless it has to explain a rejection.

use domain::{api::LockId, error::ValidationError};

use super::{
    error::{ChangeError, Result},
    outcome::{AppliedChange, StoredResponse},
    repository::{self, WITHDRAWN_HASH},
    request::{CommitRequest, Idempotency, to_lock_id_array},
    service::ChangeService,
};
use crate::{
    error::ServiceError,
    locks::{LockError, LockLostReason},
};

/// The path of the errors about an idempotency key.
pub(super) const IDEMPOTENCY_KEY_PATH: &str = "Idempotency-Key";

/// The outcome for a request that is not rejected.
pub(super) enum Authorization {
    Granted,
    /// The same request has been committed or held before.
    AlreadyApplied(AppliedChange),
}

impl ChangeService {
    /// Returns whether `request` may commit or already has. Fails with the first of these that applies: its key was
    /// withdrawn or used for another request, a named lock is not valid, or its user is disabled.
    ///
    /// Call it after reading the policy. Then, if that read includes the request's own commit, its response is found.
    pub(super) async fn authorize_change(&self, request: &CommitRequest<'_>) -> Result<Authorization> {
        // A stored revision has no key and names no lock, and its commit checks its author.
        if request.stored.is_some() {
            return Ok(Authorization::Granted);
        }
        let row = repository::select_preconditions(
            &self.database,
            &request.policy_number().to_key(),
            request.change_set.author.user_id,
            &to_lock_id_array(&request.named_locks),
            request.idempotency.as_ref().map(|idempotency| idempotency.key.as_str()),
        )
        .await?;

        if let Some(idempotency) = &request.idempotency
            && let Some(stored_hash) = &row.request_hash
            && let Some(response) = &row.response
        {
            check_request_hash(idempotency, stored_hash)?;
            let response: StoredResponse = serde_json::from_str(response)?;
            return Ok(Authorization::AlreadyApplied(response.into()));
        }
        if let Some(lock_id) = row.lost_lock_id {
            return Err(self.explain_lost_lock(request, LockId(lock_id)).await);
        }
        if row.is_user_disabled {
            return Err(ServiceError::UNAUTHENTICATED.into());
        }
        Ok(Authorization::Granted)
    }

    /// Fails with `Lock` unless `lock_id`, which failed the fencing check, is one of the request's implicit locks.
    pub(super) async fn reject_lost_lock(&self, request: &CommitRequest<'_>, lock_id: LockId) -> Result<()> {
        if request.list_named_locks().contains(&lock_id) {
            return Err(self.explain_lost_lock(request, lock_id).await);
        }
        if request.saver_locks.is_some_and(|saver| saver.contains_lock(lock_id)) {
            return Err(LockError::Lost(LockLostReason::Released).into());
        }
        Ok(())
    }

    /// Returns the error that says why the named lock `lock_id` failed the fencing check.
    async fn explain_lost_lock(&self, request: &CommitRequest<'_>, lock_id: LockId) -> ChangeError {
        let lock = self
            .locks
            .get_valid_lock(request.actor, request.policy_number(), lock_id);
        match lock.await {
            Ok(_) => LockError::Lost(LockLostReason::WrongModeOrSection).into(),
            Err(error) => error.into(),
        }
    }
}

/// Fails with `Invalid` if `stored_hash` is that of a withdrawal, or of a request other than `idempotency`'s.
pub(super) fn check_request_hash(idempotency: &Idempotency, stored_hash: &[u8]) -> Result<()> {
    if stored_hash == idempotency.request_hash {
        return Ok(());
    }
    let error = if stored_hash == WITHDRAWN_HASH {
        ValidationError::SaveWithdrawn
    } else {
        ValidationError::KeyReused
    };
    Err(ServiceError::invalid_field(IDEMPOTENCY_KEY_PATH, error).into())
}
