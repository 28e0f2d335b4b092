//! Settles a request that is approved or due: commits it, returns it to its author, or sends it for approval.
//!
//! Any number of servers may settle one request at once. PostgreSQL accepts one commit, and the others do nothing.

use std::time::Duration;

use futures_util::future::BoxFuture;
use uuid::Uuid;

use super::repository;
use crate::{
    change_requests::FailureRecordV1,
    changes::{
        commit_stored::RequestCommitOutcome,
        error::{ChangeError, Result},
        request::SaverLocks,
        service::ChangeService,
    },
    error::ToProblem,
    infra::error::format_error_chain,
    locks::{LockError, QueueWait, QueuedEditor},
};

/// How long no other server claims a request that one is working on. It is shorter than the default lease timeout, so
/// the request keeps its queue position if that server is killed.
pub(super) const CLAIM_DURATION: Duration = Duration::from_secs(5);

/// A revision that was approved or due when it was read.
pub(super) struct DueRequest {
    pub id: Uuid,
    pub revision: i32,
    /// Its author, as the editor of its sections.
    pub editor: QueuedEditor,
}

/// What caused an attempt to settle a request.
#[derive(Clone, Copy)]
pub(super) enum Initiator {
    /// An approval, whose response reports the outcome.
    Approver,
    Worker,
    /// A later change, with the locks that it names.
    Saver(Option<SaverLocks>),
}

/// The result of an attempt that did not fail.
pub(super) enum Attempt<'a> {
    /// The revision is no longer waiting to commit.
    Settled,
    /// The request is in the queue for its sections.
    Queued(QueueWait<'a>),
}

impl ChangeService {
    /// Settles the due request `request_id`, which precedes a change whose named locks are `saver_locks`. Fails with
    /// `Lock` if anyone else holds one of its sections, or if a store fails.
    ///
    /// The future is boxed, because the commit of one request may call this for an earlier one.
    pub(in crate::changes) fn run_due_request(
        &self,
        request_id: Uuid,
        saver_locks: Option<SaverLocks>,
    ) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            match repository::select_keyed_request(&self.database, request_id).await? {
                Some(request) => self.settle_request(&request, Initiator::Saver(saver_locks)).await,
                None => Ok(()),
            }
        })
    }

    /// Settles `request`, or adds it to the queue if another editor holds or waits for one of its sections. Fails
    /// with `Lock` if an earlier request must commit first and can't, or if a store fails.
    pub(super) async fn settle_or_enqueue<'a>(
        &'a self,
        request: &'a DueRequest,
        initiator: Initiator,
    ) -> Result<Attempt<'a>> {
        // A commit that skips the queue would supersede a lock whose lease Redis has lost.
        if !self.locks.has_open_lock_against(&request.editor).await? {
            match self.settle_request(request, initiator).await {
                Err(ChangeError::Lock(LockError::Conflict(_))) if !request.editor.sections.is_empty() => {}
                result => return result.map(|()| Attempt::Settled),
            }
        }
        let wait = self.locks.start_queue_wait(&request.editor)?;
        self.settle_if_granted(request, wait, initiator).await
    }

    /// Settles `request` if `wait` gets its sections, or if Redis is unavailable. Otherwise it renews the queue entry.
    /// Fails as [`Self::settle_or_enqueue`] does.
    pub(super) async fn settle_if_granted<'a>(
        &'a self,
        request: &'a DueRequest,
        mut wait: QueueWait<'a>,
        initiator: Initiator,
    ) -> Result<Attempt<'a>> {
        let grant = match wait.try_acquire_leases().await {
            Ok(Some(grant)) => Some(grant),
            Ok(None) => return Ok(Attempt::Queued(wait)),
            Err(error) if error.is_redis_unavailable() => None,
            Err(error) => return Err(error.into()),
        };
        let result = self.settle_request(request, initiator).await;
        if let Some(grant) = &grant {
            self.locks.release_implicit_leases(grant).await;
        }
        result.map(|()| Attempt::Settled)
    }

    async fn settle_request(&self, request: &DueRequest, initiator: Initiator) -> Result<()> {
        let saver_locks = match initiator {
            Initiator::Saver(saver_locks) => saver_locks,
            Initiator::Approver | Initiator::Worker => None,
        };
        let outcome = match Box::pin(self.commit_stored_request(request.id, saver_locks)).await {
            Ok(outcome) => outcome,
            Err(error) if is_temporary(&error) => return Err(error),
            // A request that stayed due would fail every later save of its sections.
            Err(error) => {
                let cause = format_error_chain(&error);
                tracing::error!("the commit of the change request {} failed: {cause}", request.id);
                RequestCommitOutcome::Failed(FailureRecordV1::from_error(&error))
            }
        };
        match outcome {
            RequestCommitOutcome::Committed | RequestCommitOutcome::NotCommittable => {}
            RequestCommitOutcome::NeedsApproval => repository::hold_request(&self.database, request).await?,
            RequestCommitOutcome::Failed(failure) => {
                let failure_json = serde_json::to_string(&failure)?;
                repository::fail_request(&self.database, request, &failure_json, initiator).await?;
            }
        }
        // This also makes every server reload the policy for its open pages.
        self.locks.dequeue_editor(&request.editor).await;
        Ok(())
    }
}

/// Returns whether a later attempt may succeed where one failed with `error`.
fn is_temporary(error: &ChangeError) -> bool {
    matches!(error, ChangeError::Lock(_)) || error.retry_after().is_some()
}
