//! Approves, returns, rejects and withdraws change requests.

use std::time::Duration;

use domain::{
    api::{Approval, ChangeRequest, Decision, Permission, RequestState},
    error::ValidationError,
    i18n::Language,
};
use uuid::Uuid;

use super::{
    error::{DecisionError, Result},
    parse_explanation,
    repository::{self, ApprovalFindings, DecisionKey, DecisionOutcome},
    settle::{Attempt, CLAIM_DURATION, Initiator},
    worker::log_failure,
};
use crate::{
    actor::Actor,
    change_requests::{REQUEST_NOT_FOUND, load_request},
    changes::{error::ChangeError, service::ChangeService},
    error::ServiceError,
};

impl ChangeService {
    /// Approves one revision of the request `id`, and commits it unless its date is in the future or another editor
    /// holds a section. Returns the request, which is then committed, scheduled or approved.
    ///
    /// Fails with `CommitFailed` if the revision can't commit and was returned, and with `Invalid` if a rule requires
    /// an attachment that it lacks. Otherwise it fails as [`Self::return_request`] does.
    pub async fn approve_request(
        &self,
        actor: &Actor,
        id: Uuid,
        approval: &Approval,
        language: Language,
    ) -> Result<ChangeRequest> {
        actor.require(Permission::DecideRequests)?;
        // A wrong clock could make the check fail, which would return the request.
        self.database.check_clock().await?;
        let check = self.check_stored_request(id, language).await?;
        // A revision that was sent after the check is left to the checks of its commit.
        let failure = check.failure.filter(|_| check.revision == approval.revision);
        let findings = ApprovalFindings {
            needs_attachment: check.requirement.needs_attachment,
            failure: failure.as_ref().map(serde_json::to_string).transpose()?,
        };
        let key = DecisionKey {
            request_id: id,
            revision: approval.revision,
            user_id: actor.id,
        };
        let outcome = repository::approve_request(&self.database, key, &findings, CLAIM_DURATION).await?;
        let mut request = self.finish_decision(id, outcome, language).await?;

        if request.state == RequestState::Approved {
            self.commit_approved_request(id).await?;
            request = load_request(&self.database, id, language).await?;
        }
        if request.state == RequestState::Returned {
            let cause = request.decision_reason.unwrap_or_default();
            return Err(DecisionError::CommitFailed { id, cause });
        }
        Ok(request)
    }

    /// Returns one revision of the request `id` to its author, and returns the request.
    ///
    /// Fails without the permission `DecideRequests`, if the actor keyed any of its revisions, or if the reason is
    /// blank. Fails with `WrongState` unless it is pending approval, and with `StaleRevision`.
    pub async fn return_request(
        &self,
        actor: &Actor,
        id: Uuid,
        decision: &Decision,
        language: Language,
    ) -> Result<ChangeRequest> {
        self.decline_request(actor, id, decision, RequestState::Returned, language)
            .await
    }

    /// Rejects one revision of the request `id` for good, and returns the request. Fails as [`Self::return_request`]
    /// does.
    pub async fn reject_request(
        &self,
        actor: &Actor,
        id: Uuid,
        decision: &Decision,
        language: Language,
    ) -> Result<ChangeRequest> {
        self.decline_request(actor, id, decision, RequestState::Rejected, language)
            .await
    }

    /// Withdraws the request `id`, and returns it. Fails with `WrongState` unless it is open, and with `Forbidden` if
    /// it is another user's and the actor lacks the permission `DecideRequests`.
    pub async fn withdraw_request(&self, actor: &Actor, id: Uuid, language: Language) -> Result<ChangeRequest> {
        let outcome = repository::withdraw_request(&self.database, id, actor.id).await?;
        let request = self.finish_decision(id, outcome, language).await?;
        if let Some(withdrawn) = repository::select_keyed_request(&self.database, id).await? {
            self.locks.dequeue_editor(&withdrawn.editor).await;
        }
        Ok(request)
    }

    async fn decline_request(
        &self,
        actor: &Actor,
        id: Uuid,
        decision: &Decision,
        state: RequestState,
        language: Language,
    ) -> Result<ChangeRequest> {
        actor.require(Permission::DecideRequests)?;
        let reason = parse_explanation("reason", &decision.reason)?;
        let key = DecisionKey {
            request_id: id,
            revision: decision.revision,
            user_id: actor.id,
        };
        let outcome = repository::decline_request(&self.database, key, state, &reason).await?;
        self.finish_decision(id, outcome, language).await
    }

    /// Returns the request `id` and notifies its policy's open pages, if `outcome` is `Accepted`. Otherwise it fails
    /// with the cause of the refusal.
    async fn finish_decision(&self, id: Uuid, outcome: DecisionOutcome, language: Language) -> Result<ChangeRequest> {
        let request = load_request(&self.database, id, language).await?;
        let error: DecisionError = match outcome {
            DecisionOutcome::Accepted => {
                self.locks.publish_policy_changed(&request.policy).await;
                return Ok(request);
            }
            DecisionOutcome::NotFound => REQUEST_NOT_FOUND.into(),
            DecisionOutcome::UserDisabled => ServiceError::UNAUTHENTICATED.into(),
            DecisionOutcome::RoleRequired => {
                ServiceError::RoleRequired(Permission::DecideRequests.minimum_role()).into()
            }
            DecisionOutcome::OwnRequest => ServiceError::Forbidden(Language::decision_own_request).into(),
            DecisionOutcome::NotOwner => ServiceError::Forbidden(Language::withdrawal_of_others_request).into(),
            DecisionOutcome::WrongState => DecisionError::WrongState {
                id,
                state: request.state,
            },
            DecisionOutcome::StaleRevision => DecisionError::StaleRevision {
                id,
                latest_revision: request.revision,
            },
            DecisionOutcome::AttachmentMissing => {
                ServiceError::invalid_field("", ValidationError::AttachmentRequired).into()
            }
        };
        Err(error)
    }

    /// Makes one attempt to settle the approved request `id`, and otherwise leaves it to the workers.
    async fn commit_approved_request(&self, id: Uuid) -> Result<()> {
        let Some(request) = repository::select_keyed_request(&self.database, id).await? else {
            return Ok(());
        };
        match self.settle_or_enqueue(&request, Initiator::Approver).await {
            Ok(Attempt::Settled) => return Ok(()),
            Ok(Attempt::Queued(_)) | Err(ChangeError::Lock(_)) => {}
            Err(error) => log_failure("committing an approved change request", &error),
        }
        self.release_claim(&request, Duration::ZERO).await;
        Ok(())
    }
}
