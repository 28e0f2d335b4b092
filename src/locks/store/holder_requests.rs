//! Stores hand-over requests and nudges in their lock's lease.

use std::time::Duration;

use domain::api::HolderRequest;

use super::{
    LeaseStore,
    scripts::{ADD_HOLDER_REQUEST, DECLINE_HOLDER_REQUESTS},
};
use crate::{config::to_milliseconds, infra::error::StoreError, locks::lease_key::LeaseKey};

/// The minimum time between one user's requests on one lock.
const MIN_REQUEST_INTERVAL: Duration = Duration::from_secs(30);
/// The maximum number of users who may send a request on one lock within `MIN_REQUEST_INTERVAL`.
const MAX_REQUESTERS: usize = 5;

/// The result of adding a holder request. If the nodes disagree, the greatest applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddRequestOutcome {
    NotHeld,
    Added,
    TooSoon { retry_after: Duration },
}

/// The result of declining a lock's holder requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclineOutcome {
    NotHeld,
    /// At least one node has the lock.
    Declined,
}

impl LeaseStore {
    /// Adds `request` to the lock that it names, on the policy `policy_key`. Fails with `RedisUnavailable`.
    pub async fn add_holder_request(
        &self,
        policy_key: &str,
        request: &HolderRequest,
    ) -> Result<AddRequestOutcome, StoreError> {
        let mut invocation = self.keyspace.prepare_policy_invocation(&ADD_HOLDER_REQUEST, policy_key);
        invocation
            .add_argument(policy_key)
            .add_argument(request.lock.0.to_string())
            .add_argument(serde_json::to_string(request)?)
            .add_argument(to_milliseconds(MIN_REQUEST_INTERVAL))
            .add_argument(MAX_REQUESTERS);
        let replies = self.redis.eval_on_majority::<(String, u64)>(&invocation).await?;
        let outcomes = replies.try_map(parse_add_request_outcome)?;
        Ok(outcomes.iter().copied().max().unwrap_or(AddRequestOutcome::NotHeld))
    }

    /// Marks every request on the lock `key` as declined. Fails with `RedisUnavailable`.
    pub async fn decline_holder_requests(&self, key: &LeaseKey) -> Result<DeclineOutcome, StoreError> {
        let mut invocation = self
            .keyspace
            .prepare_policy_invocation(&DECLINE_HOLDER_REQUESTS, &key.policy_key);
        invocation.add_argument(key);
        let statuses = self.redis.eval_on_majority::<String>(&invocation).await?;
        if statuses.iter().any(|status| status == "declined") {
            Ok(DeclineOutcome::Declined)
        } else {
            Ok(DeclineOutcome::NotHeld)
        }
    }
}

fn parse_add_request_outcome((status, wait_ms): (String, u64)) -> Result<AddRequestOutcome, StoreError> {
    match status.as_str() {
        "not_held" => Ok(AddRequestOutcome::NotHeld),
        "added" => Ok(AddRequestOutcome::Added),
        "too_soon" => Ok(AddRequestOutcome::TooSoon {
            // `Retry-After` has whole seconds.
            retry_after: Duration::from_secs(wait_ms.div_ceil(1000)),
        }),
        _ => Err(StoreError::Decode(format!(
            "add_holder_request.lua returned the status {status:?}"
        ))),
    }
}
