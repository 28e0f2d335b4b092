//! The count in the navigation bar, which every visible page polls.

use domain::api::WorkCount;

use super::{
    WorkService,
    repository::{self, Worker},
};
use crate::{
    actor::Actor,
    error::Result,
    infra::postgres::{BatchRequest, Database},
};

/// The count of one user's work, as part of a batch.
pub(super) struct CountRequest(Worker);

impl BatchRequest for CountRequest {
    type Response = i32;

    fn conflict_key(&self) -> Option<&str> {
        None
    }

    async fn execute_batch(database: &Database, requests: &[Self]) -> sqlx::Result<Vec<i32>> {
        let workers: Vec<Worker> = requests.iter().map(|request| request.0).collect();
        repository::select_work_counts(database, &workers).await
    }
}

impl WorkService {
    /// Returns how many returned requests, received requests, approvals and due tasks wait for `actor`, up to 100.
    pub async fn count_work(&self, actor: &Actor) -> Result<WorkCount> {
        let request = CountRequest(Worker::from_actor(actor));
        let count = self.count_batcher.submit_request(request).await?;
        Ok(WorkCount { count })
    }
}
