//! Opens a returned request for revision, as drafts that the policy's page resumes and merges.

use domain::{api::RequestState, i18n::Language, policy::Versioned};
use uuid::Uuid;

use super::{
    details::can_revise,
    error::{DecisionError, Result},
};
use crate::{
    actor::Actor,
    change_requests::load_request,
    changes::{service::ChangeService, stored_request::StoredRequest},
    drafts::insert_request_drafts,
    error::ServiceError,
};

impl ChangeService {
    /// Stores each section of the latest revision of the request `id` as the actor's draft, masked. A received request
    /// and a change of status have no sections. A draft that already revises the request is left as it is.
    ///
    /// Fails with `WrongState` unless the request is received or returned, with `Forbidden` if the actor may not revise
    /// it, and with `DraftExists` if the actor has another draft of one of its sections.
    pub async fn create_request_drafts(&self, actor: &Actor, id: Uuid) -> Result<()> {
        let request = load_request(&self.database, id, Language::English).await?;
        if !matches!(request.state, RequestState::Received | RequestState::Returned) {
            let state = request.state;
            return Err(DecisionError::WrongState { id, state });
        }
        if !can_revise(actor, &request) {
            return Err(ServiceError::Forbidden(Language::save_names_others_request).into());
        }
        let Some(stored) = StoredRequest::load_request(&self.database, id).await? else {
            return Ok(());
        };

        let number = &request.policy;
        let mut sections = Vec::new();
        for (section, stored_section) in &stored.change.sections {
            let unmasked = Versioned {
                version: stored_section.base_version,
                data: stored_section.parse_data(*section)?,
            };
            sections.push((*section, self.policies.masker().mask_section(number, unmasked)?));
        }
        let details = &stored.change.details;
        let is_stored = insert_request_drafts(&self.database, actor.id, number, id, &sections, details).await?;
        if is_stored {
            Ok(())
        } else {
            Err(DecisionError::DraftExists)
        }
    }
}
