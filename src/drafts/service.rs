//! Stores, reads and discards the drafts of the calling user.

use std::{collections::BTreeMap, sync::Arc};

use domain::{
    api::{DraftRequest, DraftSummary, DraftVersion, StoredDraft},
    error::ValidationError,
    form::Form,
    i18n::Language,
    policy::{HasIdentityDocuments, Policy, Section, SectionData, Versioned},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{
    content::DraftContentV1,
    error::DraftError,
    repository::{self, DraftKey, DraftRow, OverwriteCondition},
};
use crate::{
    actor::Actor,
    clock::Clock,
    error::{Result, ServiceError},
    infra::postgres::{Database, parse_column},
    policies::PolicyService,
};

const MAX_LISTED_DRAFTS: i64 = 200;

/// The use cases for drafts. The commit of a save deletes the drafts that it includes.
pub struct DraftService {
    database: Database,
    clock: Clock,
    policies: Arc<PolicyService>,
}

impl DraftService {
    /// Returns the service. It has no background task.
    pub fn new(database: Database, clock: Clock, policies: Arc<PolicyService>) -> Self {
        Self {
            database,
            clock,
            policies,
        }
    }

    /// Stores the actor's draft of `section` of the policy `number`.
    ///
    /// A request with a version overwrites only the version that it replaces, or an earlier one of the same writer,
    /// and fails with `Conflict` otherwise. Fails with `Invalid` if the data does not have the section's shape, or the
    /// section never had the base version.
    pub async fn upsert_draft(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        section: Section,
        request: DraftRequest,
    ) -> Result<(), DraftError> {
        let schema = section.get_schema();
        let form = schema
            .parse_json(&request.data, &mut Uuid::new_v4)
            .map_err(|error| error.with_parent_path("data"))?;
        let (version, condition) = get_write_version(&request);
        let base_version = request.base_version;
        let content = DraftContentV1 {
            base_version,
            data: schema.to_json(&form),
            details: request.details,
            remote_changes: request.remote_changes,
            conflicts: request.conflicts,
            save_group: request.save_group,
        };

        let key = build_draft_key(actor, number, section);
        let json = serde_json::to_string(&content)?;
        let outcome = repository::upsert_draft(&self.database, &key, base_version, version, &json, condition)
            .await?
            .ok_or(ServiceError::POLICY_NOT_FOUND)?;
        if !outcome.has_base {
            return Err(ServiceError::invalid_field("base_version", ValidationError::NoSuchVersion).into());
        }
        if !outcome.is_written {
            return Err(DraftError::Conflict);
        }

        // A request that was delayed, or sent as its tab closed, can arrive after the save of the same content.
        if outcome.is_base_stale
            && content.conflicts.is_empty()
            && self.is_already_saved(number, section, base_version, &form).await?
        {
            repository::delete_draft(&self.database, &key, Some(version)).await?;
        }
        Ok(())
    }

    /// Returns the actor's drafts of the policy `number`, each with its section at the base version, masked. It is
    /// empty if there is no such policy.
    pub async fn list_policy_drafts(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
    ) -> Result<BTreeMap<Section, StoredDraft>> {
        let mut drafts = BTreeMap::new();
        for row in repository::select_policy_drafts(&self.database, actor.id, &number.to_key()).await? {
            let section = parse_column(&row.section)?;
            drafts.insert(section, self.load_stored_draft(number, section, row).await?);
        }
        Ok(drafts)
    }

    /// Returns the actor's draft of `section` of the policy `number`. Fails with `NotFound` if there is none.
    pub async fn get_draft(&self, actor: &Actor, number: &PolicyNumber, section: Section) -> Result<StoredDraft> {
        let mut drafts = self.list_policy_drafts(actor, number).await?;
        drafts
            .remove(&section)
            .ok_or(ServiceError::NotFound(Language::no_such_draft))
    }

    /// Deletes the actor's draft of `section` of the policy `number`, if there is one. With `read_version`, a draft
    /// that has been edited since that version is not deleted.
    pub async fn discard_draft(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        section: Section,
        read_version: Option<DraftVersion>,
    ) -> Result<()> {
        let key = build_draft_key(actor, number, section);
        Ok(repository::delete_draft(&self.database, &key, read_version).await?)
    }

    /// Returns the actor's latest 200 drafts, newest first, each with its changes.
    pub async fn list_user_drafts(&self, actor: &Actor) -> Result<Vec<DraftSummary>> {
        self.list_latest_drafts(actor, MAX_LISTED_DRAFTS).await
    }

    /// Returns the actor's latest `limit` drafts, newest first, each with its changes.
    pub async fn list_latest_drafts(&self, actor: &Actor, limit: i64) -> Result<Vec<DraftSummary>> {
        let rows = repository::select_user_drafts(&self.database, actor.id, limit).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let policy_keys: Vec<String> = rows.iter().map(|row| row.policy_key.clone()).collect();
        // A foreign key ensures that each row has a policy, so both lists have the same length.
        let policies = self.policies.load_unmasked_policies(&policy_keys).await?;
        let mut summaries = Vec::new();
        for (row, policy) in rows.iter().zip(&policies) {
            summaries.push(self.summarize_draft(policy, row).await?);
        }
        Ok(summaries)
    }

    async fn summarize_draft(&self, policy: &Policy, row: &DraftRow) -> Result<DraftSummary> {
        let section: Section = parse_column(&row.section)?;
        let content: DraftContentV1 = serde_json::from_str(&row.content)?;
        let current = policy.sections.get_section(section);
        let base = if current.version == content.base_version {
            current.data
        } else {
            self.load_base(&policy.number, section, content.base_version).await?
        };
        let form = section.get_schema().parse_json(&content.data, &mut Uuid::new_v4)?;
        let context = policy.build_validation_context(self.clock.now());
        Ok(DraftSummary {
            policy: policy.number.clone(),
            owner: policy.sections.basic.data.owner.name.clone(),
            section,
            // Against the unmasked base, the absence of a difference would confirm a guessed identity number.
            differences: section.list_form_changes(&form, &base.into_masked(), context),
            reason: content.details.reason,
            save_group: content.save_group,
            version: row.get_version(),
            updated_at: row.updated_at,
        })
    }

    /// Returns the section on which a stored draft is based, unmasked.
    async fn load_base(&self, number: &PolicyNumber, section: Section, base_version: i32) -> Result<SectionData> {
        self.policies
            .load_section_at_version(number, section, base_version)
            .await?
            .ok_or_else(|| ServiceError::internal("the base_version of a stored draft has no revision"))
    }

    async fn load_stored_draft(&self, number: &PolicyNumber, section: Section, row: DraftRow) -> Result<StoredDraft> {
        let content: DraftContentV1 = serde_json::from_str(&row.content)?;
        let base = Versioned {
            version: content.base_version,
            data: self.load_base(number, section, content.base_version).await?,
        };
        Ok(StoredDraft {
            base_version: content.base_version,
            base: self.policies.masker().mask_section(number, base)?.data,
            data: content.data,
            details: content.details,
            remote_changes: content.remote_changes,
            conflicts: content.conflicts,
            save_group: content.save_group,
            version: row.get_version(),
            updated_at: row.updated_at,
        })
    }

    /// Returns whether `form` changes `base_version` of the section, and the current version has each of those changes.
    async fn is_already_saved(
        &self,
        number: &PolicyNumber,
        section: Section,
        base_version: i32,
        form: &Form,
    ) -> Result<bool> {
        let policy = self.policies.load_unmasked_policy(number).await?;
        let Some(base) = self
            .policies
            .load_section_at_version(number, section, base_version)
            .await?
        else {
            return Ok(false);
        };
        let context = policy.build_validation_context(self.clock.now());
        let parsed = section.parse_form(&section.get_schema().filter_applicable(form), Some(&base), context);
        if !parsed.violations.is_empty() || parsed.data == base {
            return Ok(false);
        }
        let current_form = policy.sections.to_form(section);
        let merged = section.merge_forms(&base.to_form(), &current_form, &parsed.data.to_form(), &[]);
        Ok(merged.conflicts.is_empty() && merged.form == current_form)
    }
}

fn build_draft_key(actor: &Actor, number: &PolicyNumber, section: Section) -> DraftKey {
    DraftKey {
        user_id: actor.id,
        policy_key: number.to_key(),
        section,
    }
}

/// Returns the version under which `request` is stored, and what it may overwrite. A request without a version is
/// stored as the first version of a new writer, and overwrites any draft.
fn get_write_version(request: &DraftRequest) -> (DraftVersion, OverwriteCondition) {
    if let Some(version) = request.version {
        let replaced_version = request.replaced_version;
        return (version, OverwriteCondition::IfIncluded { replaced_version });
    }
    let version = DraftVersion {
        writer_id: Uuid::new_v4(),
        sequence: 0,
    };
    (version, OverwriteCondition::Always)
}
