//! Takes a request through authorization, validation, the approval rules and the commit, and retries it after a
//! concurrent change.
//!
//! If a save has several errors, the caller gets the first of these: no such policy, the idempotency key, a lost
//! lock, a disabled user, a section that another editor holds, a version conflict, a violated rule, and a conflict
//! with a change request.

use domain::policy::Policy;
use uuid::Uuid;

use super::{
    authorize::Authorization,
    error::{ChangeError, Result},
    implicit_locks::ImplicitLocks,
    outcome::AppliedChange,
    repository::CommitOutcome,
    request::{CommitRequest, Locking},
    service::{ChangeService, MAX_ATTEMPTS},
};
use crate::locks::LockError;

/// The outcome of one attempt that did not fail.
enum AttemptOutcome {
    Applied(AppliedChange),
    /// Something that the attempt relied on has changed. The next attempt reads the policy again.
    Retry,
}

/// Where an attempt got the policy from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PolicySource {
    SnapshotCache,
    Database,
}

impl ChangeService {
    /// Commits or holds `request` at most once, and returns the result. Fails if it is rejected, if a store fails, or
    /// with `TooManyRetries`. After a failure of PostgreSQL, it may have been applied all the same.
    pub(super) async fn apply_change(&self, request: &CommitRequest<'_>) -> Result<AppliedChange> {
        let mut implicit_locks = ImplicitLocks::from_request(request);
        let result = self.commit_with_retries(request, &mut implicit_locks).await;
        implicit_locks.release_leases(&self.locks).await;
        result
    }

    async fn commit_with_retries(
        &self,
        request: &CommitRequest<'_>,
        implicit_locks: &mut ImplicitLocks,
    ) -> Result<AppliedChange> {
        let mut snapshot = self.take_cached_policy(request)?;
        for _ in 0..MAX_ATTEMPTS {
            let (policy, source) = match snapshot.take() {
                Some(policy) => (policy, PolicySource::SnapshotCache),
                None => {
                    let policy = self.policies.load_unmasked_policy(request.policy_number()).await?;
                    (policy, PolicySource::Database)
                }
            };
            match self.attempt_commit(request, &policy, source, implicit_locks).await? {
                AttemptOutcome::Applied(applied) => return Ok(applied),
                AttemptOutcome::Retry => {}
            }
        }
        Err(ChangeError::TooManyRetries)
    }

    /// Returns the policy as one of the request's locks read it, if it is cached and the request has no other kind of
    /// lock.
    fn take_cached_policy(&self, request: &CommitRequest<'_>) -> Result<Option<Policy>> {
        let policy_key = request.policy_number().to_key();
        match self
            .snapshot_cache
            .take_snapshot(&policy_key, &request.list_named_locks())
        {
            Some(row) if request.get_locking() == Locking::Named => Ok(Some(row.parse_policy()?)),
            _ => Ok(None),
        }
    }

    async fn attempt_commit(
        &self,
        request: &CommitRequest<'_>,
        policy: &Policy,
        source: PolicySource,
        implicit_locks: &mut ImplicitLocks,
    ) -> Result<AttemptOutcome> {
        // 1. Authorize. A lease may block other editors, so only an authorized request gets one. A save checks the
        // clock before validation as well as at the commit, so that a wrong date causes no validation error.
        let locking = request.get_locking();
        if locking == Locking::Implicit
            && let Authorization::AlreadyApplied(applied) = self.authorize_change(request).await?
        {
            return Ok(AttemptOutcome::Applied(applied));
        }
        self.database.check_clock().await?;
        if locking == Locking::Implicit {
            implicit_locks.acquire_leases(&self.locks, request).await?;
        }

        // 2. Validate. A stored revision is first merged onto `policy`.
        let protection = implicit_locks.get_protection();
        let change = match self.validate_request(policy, request, protection).await {
            Ok(change) => change,
            Err(_) if source == PolicySource::SnapshotCache => return Ok(AttemptOutcome::Retry),
            Err(error) if locking == Locking::Named => return self.reject_unless_applied(request, error).await,
            Err(error) => return Err(error),
        };

        // 3. Apply the approval rules, which decide whether the commit writes the policy, a change request, or both.
        let plan = self.plan_commit(request, policy, change)?;

        // 4. Commit.
        let (outcome, applied) = self.commit_change(request, policy, plan, implicit_locks).await?;
        self.handle_outcome(request, outcome, applied, implicit_locks).await
    }

    /// Returns `applied` if PostgreSQL accepted the commit. Otherwise it prepares a retry, or fails with the reason.
    async fn handle_outcome(
        &self,
        request: &CommitRequest<'_>,
        outcome: CommitOutcome,
        applied: AppliedChange,
        implicit_locks: &mut ImplicitLocks,
    ) -> Result<AttemptOutcome> {
        match outcome {
            CommitOutcome::Committed => return Ok(AttemptOutcome::Applied(applied)),
            // Without a stored response, the key has reached the end of its retention since the commit found it.
            CommitOutcome::DuplicateKey => {
                if let Authorization::AlreadyApplied(applied) = self.authorize_change(request).await? {
                    return Ok(AttemptOutcome::Applied(applied));
                }
            }
            // The next attempt replaces an implicit lock that was lost.
            CommitOutcome::LockLost(lock_id) => self.reject_lost_lock(request, lock_id).await?,
            CommitOutcome::UserDisabled => return Err(request.build_disabled_user_error()),
            CommitOutcome::RequestRejected { request_id, cause } => return Err(cause.into_error(request_id)),
            CommitOutcome::TooManyOpenRequests => return Err(ChangeError::from_open_request_limit()),
            CommitOutcome::SignedAfterReceipt => return Err(ChangeError::from_merged_intake()),
            CommitOutcome::RulesChanged => {
                self.load_approval_rules().await?;
            }
            CommitOutcome::DueRequest(due_id) => self.yield_to_due_request(request, due_id, implicit_locks).await?,
            CommitOutcome::StaleFencingToken { min_fencing_token } => {
                implicit_locks.set_min_fencing_token(min_fencing_token);
            }
            CommitOutcome::VersionConflict | CommitOutcome::InsuredChanged => {}
        }
        Ok(AttemptOutcome::Retry)
    }

    /// Commits or returns the due request `due_id`, which precedes `request`. It may pass the caller's named locks,
    /// and the caller's implicit leases are released for it. Fails with `Lock` if anyone else holds its sections.
    /// Then it releases the caller's named locks, or two holders would each block the other's save.
    async fn yield_to_due_request(
        &self,
        request: &CommitRequest<'_>,
        due_id: Uuid,
        implicit_locks: &mut ImplicitLocks,
    ) -> Result<()> {
        implicit_locks.release_leases(&self.locks).await;
        match self.run_due_request(due_id, request.get_saver_locks()).await {
            // The next attempt finds the same lock lost, and reports why.
            Ok(()) | Err(ChangeError::Lock(LockError::Lost(_))) => Ok(()),
            Err(error @ ChangeError::Lock(LockError::Conflict(_))) => {
                for lock_id in request.list_named_locks() {
                    let number = request.policy_number();
                    self.locks.release_lock(request.actor, number, lock_id).await?;
                }
                Err(error)
            }
            Err(error) => Err(error),
        }
    }

    /// Handles the validation `error` of a request that has not been authorized yet. An error of authorization takes
    /// precedence, and the retry of an applied request, whose base versions may be stale, gets its stored response.
    async fn reject_unless_applied(&self, request: &CommitRequest<'_>, error: ChangeError) -> Result<AttemptOutcome> {
        match self.authorize_change(request).await? {
            Authorization::AlreadyApplied(applied) => Ok(AttemptOutcome::Applied(applied)),
            Authorization::Granted => Err(error),
        }
    }
}
