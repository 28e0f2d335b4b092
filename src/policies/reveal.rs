//! Reveals one identity number, after auditing that.

use domain::{
    api::{AuditEvent, RevealRequest},
    form::FieldPath,
    i18n::Language,
    policy::{HasIdentityDocuments, Policy},
    values::{Identity, PolicyNumber},
};

use super::service::PolicyService;
use crate::{
    actor::Actor,
    audit,
    error::{Result, ServiceError},
};

impl PolicyService {
    /// Returns the unmasked identity document that `request` names in the policy `number`. Fails with `NotFound` if
    /// there is no such policy or document. It reveals nothing unless the audit record is stored.
    pub async fn reveal_identity(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        request: &RevealRequest,
    ) -> Result<Identity> {
        let policy = self.load_unmasked_policy(number).await?;
        let identity = policy
            .find_identity(&FieldPath::new(request.row, &request.field))
            .ok_or(ServiceError::NotFound(Language::no_such_identity))?;
        let event = AuditEvent::Reveal {
            field: request.field.clone(),
            row: request.row,
            subject_name: get_subject_name(&policy, request).to_owned(),
        };
        audit::record_event(&self.database, actor.id, Some(number), &event).await?;
        Ok(identity)
    }
}

/// Returns the name of the beneficiary or the party whose document `request` names.
fn get_subject_name<'a>(policy: &'a Policy, request: &RevealRequest) -> &'a str {
    let entries = &policy.sections.beneficiaries.data.entries;
    if let Some(entry) = entries.iter().find(|entry| Some(entry.id) == request.row) {
        return &entry.name;
    }
    let basic = &policy.sections.basic.data;
    if request.field.starts_with("owner.") {
        &basic.owner.name
    } else {
        &basic.get_insured().name
    }
}
