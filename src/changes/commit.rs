//! Applies the approval rules to a validated change, and sends it to PostgreSQL in one round trip.

use domain::policy::{Policy, Section};
use serde::Serialize;
use uuid::Uuid;

use super::{
    error::Result,
    implicit_locks::ImplicitLocks,
    new_revision::build_new_revision,
    outcome::AppliedChange,
    prepare_change::PreparedChange,
    repository::{self, BatchedSave, CommitOutcome, NewRevision, StoredRevision, ValidatedSave, to_code_array},
    request::{CommitRequest, to_lock_id_array},
    request_rejection::RequestRejection,
    service::ChangeService,
    validate::ValidatedChange,
    versions::wait_for_version,
};
use crate::{
    change_requests::HeldResponseRecordV1,
    policies::{IndexUpdate, SectionRecordV1},
};

/// A validated change, and what its commit writes to a change request.
pub(super) struct CommitPlan {
    change: ValidatedChange,
    /// The version of the approval rules that were applied.
    rules_version: i32,
    new_revision: Option<NewRevision>,
    stored_revision: Option<StoredRevision>,
}

impl CommitPlan {
    /// Returns the id of the request in which the change is stored, if the commit does not write it to the policy.
    fn get_held_request_id(&self) -> Option<Uuid> {
        let revision = self.new_revision.as_ref()?;
        revision.is_held().then_some(revision.request_id)
    }
}

impl ChangeService {
    /// Returns the commit of `change`, which `request` makes to `policy`, under the cached approval rules. Fails with
    /// `Request` if it is a stored revision whose date has not begun.
    pub(super) fn plan_commit(
        &self,
        request: &CommitRequest<'_>,
        policy: &Policy,
        mut change: ValidatedChange,
    ) -> Result<CommitPlan> {
        let rules = self.rules_cache.get_rules();
        let prepared = &mut change.prepared;
        let requirement = rules.find_requirement(&prepared.profile);
        let mut new_revision = None;
        let mut stored_revision = None;
        if let Some(stored) = request.stored {
            if prepared.is_scheduled {
                return Err(RequestRejection::StateChanged.into_error(stored.id));
            }
            prepared.link_request(stored.id, stored.approver.as_ref());
            stored_revision = Some(stored.to_stored_revision(requirement, request.saver_locks));
        } else {
            new_revision = build_new_revision(request, policy, prepared, requirement)?;
            if let Some(revision) = &new_revision {
                prepared.link_request(revision.request_id, None);
            }
        }
        Ok(CommitPlan {
            change,
            rules_version: rules.version.unwrap_or(0),
            new_revision,
            stored_revision,
        })
    }

    /// Commits `plan`, which was validated against `policy`. Returns whether PostgreSQL accepted it, and what it has
    /// written if it did. Fails if the clock is skewed or PostgreSQL fails.
    pub(super) async fn commit_change(
        &self,
        request: &CommitRequest<'_>,
        policy: &Policy,
        plan: CommitPlan,
        implicit_locks: &ImplicitLocks,
    ) -> Result<(CommitOutcome, AppliedChange)> {
        let held_request_id = plan.get_held_request_id();
        let mut save = BatchedSave {
            save: ValidatedSave {
                rules_version: plan.rules_version,
                new_revision: plan.new_revision,
                stored_revision: plan.stored_revision,
                ..build_empty_save(request, policy, implicit_locks)?
            },
            index_update: None,
        };
        let ValidatedChange {
            prepared,
            dated_revisions,
            guard,
        } = plan.change;

        let applied = if let Some(request_id) = held_request_id {
            save.save.set_response(&HeldResponseRecordV1 { request: request_id })?;
            AppliedChange::Held { request_id }
        } else {
            for section in prepared.get_changed_sections() {
                wait_for_version(&self.clock, prepared.policy.sections.get_version(*section)).await;
            }
            add_endorsement(&mut save.save, &prepared)?;
            if !dated_revisions.is_empty() {
                save.save.dated_revisions = Some(serde_json::to_string(&dated_revisions)?);
            }
            save.index_update = IndexUpdate::from_change(policy, &prepared.policy)?;
            AppliedChange::Committed {
                response: prepared.response,
                endorsement: prepared.endorsement.map(Box::new),
            }
        };
        self.database.check_clock().await?;

        // A save with implicit locks needs a subtransaction, and one with a guard an advisory lock. Neither is batched.
        let granted_locks = implicit_locks.to_granted_locks();
        let outcome = if granted_locks.is_empty() && !guard.is_required() {
            self.commit_batcher.submit_request(save).await?
        } else {
            repository::commit_save_with_implicit_locks(&self.database, &save, &granted_locks, &guard).await?
        };
        Ok((outcome, applied))
    }
}

/// Returns the save that has the user, the locks, the key and the drafts of `request`, and changes nothing.
fn build_empty_save(
    request: &CommitRequest<'_>,
    policy: &Policy,
    implicit_locks: &ImplicitLocks,
) -> serde_json::Result<ValidatedSave> {
    let idempotency = request.idempotency.as_ref();
    Ok(ValidatedSave {
        policy: policy.number.to_key(),
        expected_endorsement_number: policy.latest_endorsement_number,
        user_id: request.change_set.author.user_id,
        sections: to_code_array(&request.change_set.list_sections(), Section::code),
        lock_ids: to_lock_id_array(&implicit_locks.merge_locks(request.named_locks)),
        idempotency_key: idempotency.map(|idempotency| idempotency.key.clone()),
        request_hash: idempotency.map(|idempotency| idempotency.request_hash),
        draft_versions: serialize_optional(request.draft_versions.as_ref())?,
        ..ValidatedSave::default()
    })
}

/// Makes `save` write `change` to the policy.
fn add_endorsement(save: &mut ValidatedSave, change: &PreparedChange) -> serde_json::Result<()> {
    let endorsement = change.endorsement.as_ref();
    let status_change = endorsement.and_then(|endorsement| endorsement.status);
    save.section_data = serialize_changed_sections(change)?;
    save.new_status = status_change.map(|status| status.after.code().to_owned());
    save.record = serialize_optional(endorsement)?;
    save.effective_on = endorsement.map(|endorsement| endorsement.effective_on);
    save.set_response(&change.response)
}

/// Returns one element for each section: its new JSON, or `None` if it is unchanged.
fn serialize_changed_sections(change: &PreparedChange) -> serde_json::Result<Vec<Option<String>>> {
    let mut section_data = Vec::with_capacity(Section::ALL.len());
    for section in Section::ALL {
        if change.get_changed_sections().contains(&section) {
            let record = SectionRecordV1::from_sections(&change.policy.sections, section);
            section_data.push(Some(serde_json::to_string(&record)?));
        } else {
            section_data.push(None);
        }
    }
    Ok(section_data)
}

fn serialize_optional(value: Option<&impl Serialize>) -> serde_json::Result<Option<String>> {
    value.map(serde_json::to_string).transpose()
}
