//! Commits approved and due requests in the background. Every server runs this worker.
//!
//! It claims requests by moving their `attempt_at` forward. If the server stops, the claim expires and another server
//! continues. One job takes one policy's requests in the order of their dates.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::{
    repository::{self, ListedRequest},
    settle::{Attempt, CLAIM_DURATION, DueRequest, Initiator},
};
use crate::{
    changes::{
        error::{ChangeError, Result},
        service::ChangeService,
    },
    error::{ServiceError, ToProblem},
    infra::{error::format_error_chain, tasks::TaskSupervisor},
    locks::QueueWait,
};

/// How often an idle worker checks for a request to claim.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A batch must finish well within [`CLAIM_DURATION`], or other servers repeat its work.
const CLAIM_BATCH_SIZE: i32 = 32;
/// How many policies are committed at a time. It is half of the main pool's writers, so the rest serve agents' saves.
const MAX_CONCURRENT_POLICIES: usize = 3;
/// How often a queued request renews its claim, at least.
const CLAIM_RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// The delay before the next attempt of a request that could neither commit nor join a queue.
const RETRY_DELAY: Duration = Duration::from_millis(250);

impl ChangeService {
    /// Starts the worker. It claims no more requests once shutdown has begun.
    pub fn start_request_worker(self: &Arc<Self>, tasks: &TaskSupervisor) {
        tasks.spawn_service("request worker", self.clone().run_request_worker(tasks.clone()));
    }

    async fn run_request_worker(self: Arc<Self>, tasks: TaskSupervisor) {
        let permits = Arc::new(Semaphore::new(MAX_CONCURRENT_POLICIES));
        while !tasks.shutdown_token().is_cancelled() {
            let requests = self.claim_requests().await.unwrap_or_else(|error| {
                log_failure("claiming change requests", &error);
                Vec::new()
            });
            if requests.is_empty() {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            for policy_requests in group_by_policy(requests) {
                let Ok(permit) = permits.clone().acquire_owned().await else {
                    return;
                };
                let shutdown = tasks.shutdown_token().clone();
                let job = self.clone().settle_policy_requests(policy_requests, permit, shutdown);
                tasks.spawn_job("due requests", job);
            }
        }
    }

    /// Claims the next batch. A server that can't commit leaves the requests to the others.
    async fn claim_requests(&self) -> Result<Vec<ListedRequest>> {
        if !self.database.accepts_writes() || !repository::has_claimable_request(&self.database).await? {
            return Ok(Vec::new());
        }
        self.database.check_clock().await?;
        Ok(repository::claim_due_requests(&self.database, CLAIM_BATCH_SIZE, CLAIM_DURATION).await?)
    }

    /// Settles one policy's `requests` in their order. Those whose sections are held then wait without `permit`.
    async fn settle_policy_requests(
        self: Arc<Self>,
        requests: Vec<ListedRequest>,
        permit: OwnedSemaphorePermit,
        shutdown: CancellationToken,
    ) {
        let mut waits = Vec::new();
        for ListedRequest { request, is_claimed } in &requests {
            match self.settle_or_enqueue(request, Initiator::Worker).await {
                Ok(Attempt::Queued(wait)) if *is_claimed => waits.push(self.run_queue_wait(request, wait, &shutdown)),
                Ok(Attempt::Queued(_) | Attempt::Settled) => {}
                Err(ChangeError::Lock(_)) if *is_claimed => self.release_claim(request, RETRY_DELAY).await,
                Err(ChangeError::Lock(_)) => {}
                // The later requests must not pass this one. All are claimed again when their claims expire.
                Err(error) => {
                    log_failure("committing a change request", &error);
                    break;
                }
            }
        }
        drop(permit);
        join_all(waits).await;
    }

    async fn run_queue_wait(&self, request: &DueRequest, wait: QueueWait<'_>, shutdown: &CancellationToken) {
        match self.wait_until_settled(request, wait, shutdown).await {
            Ok(()) => {}
            Err(ChangeError::Lock(_)) => self.release_claim(request, RETRY_DELAY).await,
            Err(error) => log_failure("committing a queued change request", &error),
        }
    }

    /// Keeps the claim and the queue entry of `request` until it is settled or withdrawn. At `shutdown`, it leaves the
    /// entry for another server.
    async fn wait_until_settled<'a>(
        &'a self,
        request: &'a DueRequest,
        mut wait: QueueWait<'a>,
        shutdown: &CancellationToken,
    ) -> Result<()> {
        loop {
            tokio::select! {
                () = wait.wait_for_next_attempt(CLAIM_RENEWAL_INTERVAL) => {}
                () = shutdown.cancelled() => {
                    self.release_claim(request, Duration::ZERO).await;
                    return Ok(());
                }
            }
            let is_due = repository::postpone_attempt(&self.database, request, CLAIM_DURATION).await?;
            if !is_due {
                self.locks.dequeue_editor(&request.editor).await;
                return Ok(());
            }
            wait = match self.settle_if_granted(request, wait, Initiator::Worker).await? {
                Attempt::Queued(wait) => wait,
                Attempt::Settled => return Ok(()),
            };
        }
    }

    /// Lets any worker claim `request` after `delay`. If PostgreSQL fails, the claim expires by itself.
    pub(super) async fn release_claim(&self, request: &DueRequest, delay: Duration) {
        if let Err(error) = repository::postpone_attempt(&self.database, request, delay).await {
            log_failure("releasing a change request", &ServiceError::from(error).into());
        }
    }
}

/// Splits `requests`, which are sorted by policy, into one list for each policy.
fn group_by_policy(requests: Vec<ListedRequest>) -> Vec<Vec<ListedRequest>> {
    let mut groups: Vec<Vec<ListedRequest>> = Vec::new();
    for listed in requests {
        match groups.last_mut() {
            Some(group) if group[0].request.editor.policy_number == listed.request.editor.policy_number => {
                group.push(listed);
            }
            _ => groups.push(vec![listed]),
        }
    }
    groups
}

/// Logs that `action` failed. An outage is logged at the debug level, because the health check reports it once.
pub(super) fn log_failure(action: &str, error: &ChangeError) {
    let cause = format_error_chain(error);
    if error.retry_after().is_some() {
        tracing::debug!("{action} failed, and will be retried: {cause}");
    } else {
        tracing::error!("{action} failed, and will be retried: {cause}");
    }
}
