//! Reads one change request with all that its approver needs.

use domain::{
    api::{ChangeRequest, ChangeRequestDetails, Permission, RequestState},
    i18n::Language,
};
use uuid::Uuid;

use super::repository;
use crate::{
    actor::Actor,
    change_requests::{REQUEST_NOT_FOUND, load_request, load_request_events},
    changes::{commit_stored::StoredRequestCheck, error::Result, service::ChangeService},
};

impl ChangeService {
    /// Returns the request `id` with its steps, what its commit would find now, and what the actor may do with it.
    /// Its messages are in `language`. Fails with `NotFound` if there is no such request.
    pub async fn read_request(&self, actor: &Actor, id: Uuid, language: Language) -> Result<ChangeRequestDetails> {
        let request = load_request(&self.database, id, language).await?;
        let events = load_request_events(&self.database, id, language).await?;
        let relation = repository::select_relation(&self.database, id, actor.id)
            .await?
            .ok_or(REQUEST_NOT_FOUND)?;
        let check = if request.state.is_open() {
            self.check_stored_request(id, language).await?
        } else {
            StoredRequestCheck::default()
        };

        let mut obstacles = Vec::new();
        if let Some(failure) = &check.failure {
            let message = failure.get_message(language);
            if request.decision_reason.as_deref() != Some(message) {
                obstacles.push(message.to_owned());
            }
        }
        let is_approver = actor.user.role.has_permission(Permission::DecideRequests);
        Ok(ChangeRequestDetails {
            warnings: check.warnings,
            obstacles,
            needs_attachment: check.requirement.needs_attachment && !relation.has_attachment,
            can_decide: request.state == RequestState::PendingApproval && is_approver && !relation.is_author,
            can_withdraw: request.state.is_open() && (is_approver || relation.is_owner),
            can_revise: can_revise(actor, &request),
            events,
            request,
        })
    }
}

/// Returns whether the actor may key `request`, or send a new revision of it.
pub(super) fn can_revise(actor: &Actor, request: &ChangeRequest) -> bool {
    let mut revisers = request.author.iter().chain(&request.assignee);
    match request.state {
        RequestState::Received => true,
        RequestState::Returned => revisers.any(|user| user.name == actor.user.name),
        _ => false,
    }
}
