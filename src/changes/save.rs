//! Saves sections, under named locks or without.

use domain::{
    api::{SaveRequest, SaveResult},
    policy::Section,
    values::PolicyNumber,
};

use super::{
    error::{ChangeError, Result},
    outcome::{AppliedChange, ChangeOutcome},
    request::{CommitRequest, Idempotency},
    service::ChangeService,
};
use crate::{
    activity::{ActivityEvent, ConflictKind, SaveRejection},
    actor::Actor,
    error::ServiceError,
    infra::events::Event,
    locks::LockError,
};

impl ChangeService {
    /// Commits the sections in `save` to the policy `number`, ends the locks that it names, and returns the new
    /// versions. If a rule holds the change or it is scheduled, it is stored as a change request instead, and the
    /// locks end too. A request that has already been applied under `idempotency_key` returns the same outcome.
    ///
    /// Fails with `Lock` if a named lock is not valid or another editor holds a section, with `VersionConflict` or
    /// `RatingFactorsChanged` if the save is based on stale data, and with `Invalid` if it violates a rule. Fails with
    /// `Request` if it can't key or revise the request that it names, or if it would be held and overlaps another.
    pub async fn save_change(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        save: SaveRequest,
        idempotency_key: Option<&str>,
    ) -> Result<ChangeOutcome<SaveResult>> {
        let idempotency = match idempotency_key {
            Some(key) => Some(Idempotency::from_request(key, number, &save)?),
            None => None,
        };
        let request = CommitRequest {
            idempotency,
            ..CommitRequest::from_save(actor, number, save, None)
        };
        self.execute_save(&request).await
    }

    /// Applies `request` and counts the outcome. Unless it is rejected, it releases the leases of the named locks,
    /// and notifies open pages.
    pub(super) async fn execute_save(&self, request: &CommitRequest<'_>) -> Result<ChangeOutcome<SaveResult>> {
        let applied = match self.apply_change(request).await {
            Ok(applied) => applied,
            Err(error) => {
                self.record_rejection(request, &error);
                return Err(error);
            }
        };
        self.record_commit(&applied);

        let number = request.policy_number();
        self.locks
            .release_user_leases(request.actor.id, number, &request.list_named_locks())
            .await;
        match applied {
            // The release of its leases has notified the other servers.
            AppliedChange::Committed { response, .. } => {
                self.events.publish(Event::PolicyChanged(&number.to_key()));
                Ok(ChangeOutcome::Committed(response.into()))
            }
            AppliedChange::Held { request_id } => {
                self.locks.publish_policy_changed(number).await;
                Ok(ChangeOutcome::Held(Box::pin(self.load_held_request(request_id)).await?))
            }
        }
    }

    /// Counts a save of sections that has committed. One that was held is counted when its request commits.
    pub(super) fn record_commit(&self, applied: &AppliedChange) {
        let AppliedChange::Committed { endorsement, .. } = applied else {
            return;
        };
        let event = match endorsement.as_ref().and_then(|endorsement| endorsement.protection) {
            Some(protection) => ActivityEvent::SaveCommitted(protection),
            None => ActivityEvent::SaveUnchanged,
        };
        self.activity.record_event(event);
    }

    fn record_rejection(&self, request: &CommitRequest<'_>, error: &ChangeError) {
        let conflict = classify_conflict(error);
        let rejection = match error {
            ChangeError::Service(ServiceError::Invalid(_)) => SaveRejection::Invalid,
            _ if conflict.is_some() => SaveRejection::Conflict,
            _ => SaveRejection::Other,
        };
        self.activity.record_event(ActivityEvent::SaveRejected(rejection));

        if let Some((kind, conflicting_sections)) = conflict {
            self.activity.record_event(ActivityEvent::Conflict {
                policy: request.policy_number(),
                kind,
                requested_sections: &request.change_set.list_sections(),
                conflicting_sections: &conflicting_sections,
            });
        }
    }
}

/// Returns the kind of conflict that `error` is and the sections that it names, or `None` if it is no conflict.
fn classify_conflict(error: &ChangeError) -> Option<(ConflictKind, Vec<Section>)> {
    match error {
        ChangeError::Lock(LockError::Conflict(conflict)) => {
            Some((ConflictKind::Locked, conflict.list_locked_sections()))
        }
        ChangeError::Lock(LockError::Lost(_)) => Some((ConflictKind::LockLost, Vec::new())),
        ChangeError::VersionConflict(current) => {
            Some((ConflictKind::VersionConflict, current.keys().copied().collect()))
        }
        ChangeError::RatingFactorsChanged { .. } => Some((ConflictKind::RatingFactorsChanged, Vec::new())),
        _ => None,
    }
}
