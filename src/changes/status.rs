//! Changes a policy's status.
//!
//! The change waits for no lock. It is an endorsement, so a concurrent save fails its version check and is validated
//! again under the new status.

use domain::{
    api::{Endorsement, Permission, StatusRequest},
    policy::EndorsementDetails,
    values::PolicyNumber,
};

use super::{
    change_set::StatusEdit,
    error::Result,
    outcome::{AppliedChange, ChangeOutcome},
    request::CommitRequest,
    service::ChangeService,
};
use crate::{
    actor::Actor,
    error::{ServiceError, parse_required},
};

impl ChangeService {
    /// Sets the status of the policy `number`, and returns the endorsement, or else the request in which the change
    /// waits for approval or for its date.
    ///
    /// Fails without the permission `ChangeStatus`, with `StatusChanged` if the status is not the one in
    /// `request.from`, and with `Invalid` if the reason is missing, the date is out of range, the status is the same,
    /// or a child's cover would exceed its limit. Fails with `Request` as [`Self::save_change`] does.
    pub async fn change_status(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        request: &StatusRequest,
    ) -> Result<ChangeOutcome<Endorsement>> {
        actor.require(Permission::ChangeStatus)?;
        let edit = StatusEdit {
            base_status: request.from,
            status: request.status,
            details: EndorsementDetails {
                reason: parse_required("reason", &request.reason)?,
                effective_on: request.effective_on.clone(),
                schedule: request.schedule,
                intake: request.intake.clone(),
                request: request.request,
                ..EndorsementDetails::default()
            },
        };
        let applied = self
            .apply_change(&CommitRequest::from_status(actor, number, edit))
            .await?;
        self.locks.publish_policy_changed(number).await;
        match applied {
            AppliedChange::Committed { endorsement, .. } => {
                let endorsement = endorsement
                    .ok_or_else(|| ServiceError::internal("a change of status committed with no endorsement"))?;
                Ok(ChangeOutcome::Committed((*endorsement).into()))
            }
            AppliedChange::Held { request_id } => Ok(ChangeOutcome::Held(self.load_held_request(request_id).await?)),
        }
    }
}
