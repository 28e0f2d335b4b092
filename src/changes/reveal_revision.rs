//! Reveals the identity numbers that a revision of a change request adds or changes, after auditing that.

use domain::{
    api::{AuditEvent, Permission, RevealedIdentities, RevealedIdentity},
    form::FieldPath,
    i18n::Language,
    policy::{HasIdentityDocuments, SectionData},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::service::ChangeService;
use crate::{
    actor::Actor,
    audit,
    change_requests::StoredChangeV1,
    error::{Result, ServiceError},
    infra::postgres::parse_column,
};

impl ChangeService {
    /// Returns each identity document whose number `revision` of the request `id` adds or changes, unmasked. It reveals
    /// nothing unless an audit record of each is stored.
    ///
    /// Fails with `RoleRequired` unless the actor may decide requests, and with `NotFound` if there is no such revision.
    pub async fn reveal_revision_identities(
        &self,
        actor: &Actor,
        id: Uuid,
        revision: i32,
        language: Language,
    ) -> Result<RevealedIdentities> {
        actor.require(Permission::DecideRequests)?;
        let row = sqlx::query!(
            r#"select policies.number as "policy_number!", stored.change_set::text as "change_set!"
               from change_request_revisions stored
               join change_requests request on request.id = stored.request_id
               join policies on policies.key = request.policy
               where stored.request_id = $1 and stored.revision = $2"#,
            id,
            revision,
        )
        .fetch_optional(&self.database)
        .await?
        .ok_or(ServiceError::NotFound(Language::no_such_revision))?;
        let number: PolicyNumber = parse_column(&row.policy_number)?;
        let change: StoredChangeV1 = serde_json::from_str(&row.change_set)?;

        let mut identities = Vec::new();
        let mut lines = Vec::new();
        for (&section, stored_section) in &change.sections {
            let base = self
                .policies
                .load_section_at_version(&number, section, stored_section.base_version)
                .await?
                .ok_or_else(|| ServiceError::internal("base_version of a stored revision is not in the history"))?;
            for revealed in list_changed_identities(&base, &stored_section.parse_data(section)?) {
                let event = AuditEvent::Reveal {
                    field: revealed.field.clone(),
                    row: revealed.row,
                    subject_name: revealed.name.clone(),
                };
                audit::record_event(&self.database, actor.id, Some(&number), &event).await?;
                let identity = &revealed.identity;
                lines.push([&revealed.name, identity.kind.label(language), identity.number.as_str()].join(" · "));
                identities.push(revealed);
            }
        }
        if lines.is_empty() {
            lines.push(language.revision_has_no_identity().to_owned());
        }
        Ok(RevealedIdentities {
            found: !identities.is_empty(),
            identities,
            message: lines.join("\n"),
        })
    }
}

/// Returns each document of `requested` whose number differs from the one at the same path in `base`.
fn list_changed_identities(base: &SectionData, requested: &SectionData) -> Vec<RevealedIdentity> {
    let mut changed = Vec::new();
    for (path, identity) in requested.clone().list_identities_mut() {
        if base
            .find_identity(&path)
            .is_none_or(|previous| previous.number != identity.number)
        {
            changed.push(RevealedIdentity {
                name: get_holder_name(requested, &path).to_owned(),
                field: path.field,
                row: path.row,
                identity: identity.clone(),
            });
        }
    }
    changed
}

/// Returns the name of the party or the beneficiary whose identity number is at `path` in `data`.
fn get_holder_name<'a>(data: &'a SectionData, path: &FieldPath) -> &'a str {
    match data {
        SectionData::Basic(basic) if path.field.starts_with("owner.") => &basic.owner.name,
        SectionData::Basic(basic) => &basic.get_insured().name,
        SectionData::Beneficiaries(beneficiaries) => {
            let entry = beneficiaries.entries.iter().find(|entry| Some(entry.id) == path.row);
            entry.map_or("", |entry| &entry.name)
        }
        SectionData::Coverage(_) => "",
    }
}
