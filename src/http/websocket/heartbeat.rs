//! Applies a page's heartbeats to its locks and waiters.

use std::time::Duration;

use domain::{
    api::{LeaseHeartbeat, RenewalResult, RenewalStatus, ServerMessage},
    error::ValidationError,
    i18n::Language,
    policy::Section,
    values::PolicyNumber,
};

use super::{session::SocketSession, subscription::Subscription};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
    http::{AppState, error::ApiError},
    infra::error::{StoreError, format_error_chain},
    locks::{LockError, RenewalPriority},
};

impl SocketSession {
    /// Returns the outcome of each heartbeat that has one, or `None` if none has. Fails if there are more heartbeats
    /// than sections, or the socket watches no policy.
    pub(super) async fn handle_heartbeats(&mut self, heartbeats: &[LeaseHeartbeat]) -> Result<Option<ServerMessage>> {
        let limit = Section::ALL.len();
        if heartbeats.len() > limit {
            return Err(ServiceError::invalid_field(
                "heartbeat",
                ValidationError::TooMany { limit },
            ));
        }
        let Subscription::Policy(policy) = &mut self.subscription else {
            return Err(ServiceError::invalid_field("watch_policy", ValidationError::Required));
        };

        policy.held_ids.clear();
        let mut results = Vec::new();
        for heartbeat in heartbeats {
            let priority = std::mem::replace(&mut self.next_renewal_priority, RenewalPriority::Immediate);
            let status = match apply_heartbeat(&self.state, &self.actor, &policy.number, heartbeat, priority).await {
                Ok(status) => Some(status),
                Err(error) => to_renewal_status(error, self.language),
            };
            let Some(status) = status else {
                continue;
            };
            if status == RenewalStatus::Held {
                policy.held_ids.push(heartbeat.lock);
            }
            results.push(RenewalResult {
                lock: heartbeat.lock,
                outcome: status,
            });
        }
        if results.is_empty() {
            return Ok(None);
        }
        Ok(Some(ServerMessage::Renewed(results)))
    }
}

/// Renews the lease, or expires the lock if its holder has reached the idle timeout.
async fn apply_heartbeat(
    state: &AppState,
    actor: &Actor,
    number: &PolicyNumber,
    heartbeat: &LeaseHeartbeat,
    priority: RenewalPriority,
) -> Result<RenewalStatus, LockError> {
    let idle_duration = Duration::from_millis(heartbeat.idle_ms.into());
    let idle_timeout = if heartbeat.untouched {
        state.config.get_untouched_lock_timeout()
    } else {
        state.config.lock_idle
    };
    if idle_duration >= idle_timeout {
        Box::pin(state.locks.expire_lock(actor, number, heartbeat.lock)).await?;
        return Ok(RenewalStatus::Idle);
    }
    state
        .locks
        .renew_lock_or_waiter(actor, number, heartbeat.lock, idle_duration, priority)
        .await?;
    Ok(RenewalStatus::Held)
}

/// Returns the status to report for a failed heartbeat. It is `None` if the lock's state is unknown: the page then
/// keeps its own state, and sends the next heartbeat as usual.
fn to_renewal_status(error: LockError, language: Language) -> Option<RenewalStatus> {
    match error {
        // The lock's record is valid, so it still saves.
        LockError::Service(ServiceError::Store(StoreError::RedisUnavailable)) => Some(RenewalStatus::Held),
        LockError::Service(ServiceError::Store(error @ StoreError::DatabaseUnavailable(_))) => {
            tracing::warn!("cannot check a heartbeat's lock: {}", format_error_chain(&error));
            None
        }
        LockError::Service(ServiceError::Store(StoreError::DatabaseOverloaded)) | LockError::TooManyRetries => None,
        error => {
            let problem = ApiError::from(error).to_problem(language);
            Some(RenewalStatus::Lost(Box::new(problem)))
        }
    }
}
