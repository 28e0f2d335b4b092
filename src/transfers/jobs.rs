//! Runs a transfer's work, and stores its progress and its result.

use std::{error::Error, time::Duration};

use domain::{api::Import, i18n::Language};
use futures_util::future::BoxFuture;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::repository::{JobStatus, update_status};
use crate::{
    error::ToProblem,
    infra::{error::format_error_chain, postgres::Database, progress::ProgressCounter},
};

const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);

/// One run of a transfer.
pub(super) struct TransferJob<'a> {
    pub database: &'a Database,
    pub transfer_id: Uuid,
    pub progress: &'a ProgressCounter,
    /// The language of a failure's message.
    pub language: Language,
}

impl TransferJob<'_> {
    /// Runs `work`, which returns an import's new details, and stores how it ended. `work` is cancelled if the transfer
    /// is deleted, or its user loses the role for it.
    ///
    /// `permit` is released before the result is stored, so a client that sees the result can start another transfer.
    pub async fn run_with_progress<E: ToProblem + Error + 'static>(
        &self,
        permit: OwnedSemaphorePermit,
        work: BoxFuture<'_, Result<Option<Import>, E>>,
    ) {
        let stop_token = CancellationToken::new();
        let run_work = async {
            let result = stop_token.run_until_cancelled(work).await;
            stop_token.cancel();
            result
        };
        // The last heartbeat is awaited, so that it can't commit after the result.
        let (result, ()) = tokio::join!(run_work, self.send_heartbeats(&stop_token));
        drop(permit);
        let status = match result {
            Some(Ok(import)) => JobStatus::Finished(import.map(Box::new)),
            Some(Err(error)) => self.report_failure(&error),
            None => return,
        };
        if let Err(error) = update_status(self.database, self.transfer_id, status, self.progress).await {
            tracing::warn!(
                "could not store the result of transfer {}: {}",
                self.transfer_id,
                format_error_chain(&error)
            );
        }
    }

    /// Stores the progress until `stop_token` is cancelled. Cancels it if the transfer may no longer run.
    async fn send_heartbeats(&self, stop_token: &CancellationToken) {
        loop {
            stop_token
                .run_until_cancelled(tokio::time::sleep(HEARTBEAT_INTERVAL))
                .await;
            if stop_token.is_cancelled() {
                return;
            }
            match update_status(self.database, self.transfer_id, JobStatus::Running, self.progress).await {
                Ok(true) => {}
                Ok(false) => stop_token.cancel(),
                // The next heartbeat retries, and an outage that lasts makes the work itself fail.
                Err(error) => {
                    tracing::debug!(
                        "a heartbeat of transfer {} failed: {}",
                        self.transfer_id,
                        format_error_chain(&error)
                    );
                }
            }
        }
    }

    /// Logs `error` if it is the server's and not the file's, and returns the status with its message for the user.
    fn report_failure(&self, error: &(impl ToProblem + Error + 'static)) -> JobStatus {
        let problem = error.to_problem(self.language);
        if problem.status >= 500 {
            tracing::error!("transfer {} failed: {}", self.transfer_id, format_error_chain(error));
        }
        JobStatus::Failed(problem.detail)
    }
}
