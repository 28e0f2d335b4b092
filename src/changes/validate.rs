//! Validates a change set against the current policy, its history, and the insured's other policies.

use chrono::{DateTime, FixedOffset};
use domain::{
    api::Protection,
    error::ValidationError,
    i18n::Language,
    policy::{ChangeType, Policy, Section},
};

use super::{
    backdating::{DatedRevision, validate_backdating},
    change_set::{Author, ChangeContent, ChangeSet, SectionEdits, StatusEdit},
    child_cover::check_child_cover,
    error::{ChangeError, Result},
    masks::unmask_from_history,
    merge_stored::merge_stored_change,
    prepare_change::{ChangeContext, PreparedChange, check_status},
    rating_factors::check_rating_factors,
    repository::InsuredGuard,
    request::CommitRequest,
    request_rejection::RequestRejection,
    service::ChangeService,
    status_date::resolve_status_date,
    stored_request::StoredRequest,
};
use crate::{change_requests::load_request, error::ServiceError};

/// A change that may commit while its policy is unchanged and `guard` holds.
pub(super) struct ValidatedChange {
    pub prepared: PreparedChange,
    /// The states of its sections on earlier dates. It is empty unless the change precedes a later one.
    pub dated_revisions: Vec<DatedRevision>,
    pub guard: InsuredGuard,
}

impl ChangeService {
    /// Validates the change of `request` against `policy`. Fails as [`Self::validate_change`] does, or for a stored
    /// revision as [`Self::validate_stored_change`] does.
    pub(super) async fn validate_request(
        &self,
        policy: &Policy,
        request: &CommitRequest<'_>,
        protection: Protection,
    ) -> Result<ValidatedChange> {
        if let Some(stored) = request.stored {
            return Box::pin(self.validate_stored_change(policy, stored, protection)).await;
        }
        let now = request.actor.get_local_time(&self.clock);
        if let Some(request_id) = request.change_set.get_details().request
            && let Some(previous) = Box::pin(StoredRequest::load_request(&self.database, request_id)).await?
            && previous.change_types.contains(&ChangeType::Reversal)
        {
            return Box::pin(self.validate_revised_reversal(policy, request, &previous, protection)).await;
        }
        self.validate_change(policy, &request.change_set, protection, now).await
    }

    /// Validates `request`, which revises the reversal `previous`. The change keeps the type `reversal`, so the same
    /// approval rules apply. It inherits `reverses` only if its differences equal those of `previous`.
    async fn validate_revised_reversal(
        &self,
        policy: &Policy,
        request: &CommitRequest<'_>,
        previous: &StoredRequest,
        protection: Protection,
    ) -> Result<ValidatedChange> {
        let now = request.actor.get_local_time(&self.clock);
        if let ChangeContent::Sections(edits) = &request.change_set.content
            && edits.reverses.is_none()
            && previous.change.reverses.is_some()
        {
            // `reverses` is set before validation, because only a reversal may remove a rider.
            let mut edits = edits.clone();
            edits.reverses = previous.change.reverses;
            let reversal = ChangeSet {
                policy_number: request.policy_number().clone(),
                author: Author::from_actor(request.actor),
                content: ChangeContent::Sections(edits),
            };
            let change = self.validate_change(policy, &reversal, protection, now).await?;
            let previous_summary = load_request(&self.database, previous.id, Language::English).await?;
            if let Some(endorsement) = &change.prepared.endorsement
                && endorsement.differences == previous_summary.differences
            {
                return Ok(change);
            }
        }
        let change_set = &request.change_set;
        let mut change = self.validate_change(policy, change_set, protection, now).await?;
        change.prepared.profile.add_reversal_type();
        Ok(change)
    }

    /// Merges `stored` onto `policy`, and validates the result. Fails as [`Self::validate_change`] does, and with
    /// `Request` if the merge fails or leaves nothing to change.
    pub(super) async fn validate_stored_change(
        &self,
        policy: &Policy,
        stored: &StoredRequest,
        protection: Protection,
    ) -> Result<ValidatedChange> {
        let change_set = merge_stored_change(&self.policies, policy, stored).await?;
        let now = stored.get_local_time(&self.clock);
        let mut change = self.validate_change(policy, &change_set, protection, now).await?;
        // A revised reversal can have the type without `reverses`.
        if stored.change_types.contains(&ChangeType::Reversal) {
            change.prepared.profile.add_reversal_type();
        }
        if change.prepared.endorsement.is_none() {
            return Err(RequestRejection::NothingToChange.into_error(stored.id));
        }
        Ok(change)
    }

    /// Validates `change_set` against `policy` at `now`, which is in the author's time zone. The endorsement of a
    /// change to sections records `protection`. Fails if the change is based on stale data or violates a rule.
    async fn validate_change(
        &self,
        policy: &Policy,
        change_set: &ChangeSet,
        protection: Protection,
        now: DateTime<FixedOffset>,
    ) -> Result<ValidatedChange> {
        let context = ChangeContext {
            policy,
            author: &change_set.author,
            now,
            masker: self.policies.masker(),
            version_floor: self.database.deployment().version_floor(),
        };
        let mut dated_revisions = Vec::new();
        let prepared = match &change_set.content {
            ChangeContent::Sections(edits) => {
                let mut prepared = self.validate_section_edits(&context, edits, protection).await?;
                dated_revisions = validate_backdating(&self.policies, &context, edits, &mut prepared).await?;
                prepared
            }
            ChangeContent::Status(edit) => self.validate_status_edit(&context, edit).await?,
        };
        let guard = self.validate_child_cover(&context, &prepared).await?;
        Ok(ValidatedChange {
            prepared,
            dated_revisions,
            guard,
        })
    }

    async fn validate_section_edits(
        &self,
        context: &ChangeContext<'_>,
        edits: &SectionEdits,
        protection: Protection,
    ) -> Result<PreparedChange> {
        let prepared = match context.prepare_section_change(edits, protection) {
            Err(error) if has_unresolved_mask(&error) => {
                let number = &context.policy.number;
                let unmasked_edits =
                    Box::pin(unmask_from_history(&self.database, &self.policies, number, edits)).await?;
                context.prepare_section_change(&unmasked_edits, protection)?
            }
            result => result?,
        };
        if prepared.get_changed_sections().contains(&Section::Coverage)
            && let Some(read_version) = edits.details.read_basic_version
        {
            check_rating_factors(&self.policies, self.database.deployment(), context.policy, read_version).await?;
        }
        Ok(prepared)
    }

    async fn validate_status_edit(&self, context: &ChangeContext<'_>, edit: &StatusEdit) -> Result<PreparedChange> {
        check_status(context.policy, edit)?;
        let result = resolve_status_date(&self.policies, context, edit.status, &edit.details).await?;
        Ok(context.prepare_status_change(edit, result))
    }

    async fn validate_child_cover(&self, context: &ChangeContext<'_>, change: &PreparedChange) -> Result<InsuredGuard> {
        let Some(endorsement) = &change.endorsement else {
            return Ok(InsuredGuard::default());
        };
        // A change of status has no section of its own, so its violation may be reported in any.
        let sections = if endorsement.status.is_some() {
            Section::ALL.as_slice()
        } else {
            endorsement.sections.as_slice()
        };
        check_child_cover(
            &self.policies,
            Some(context.policy),
            &change.policy,
            sections,
            endorsement.effective_on,
            change.build_validation_context(context.now),
        )
        .await
    }
}

/// Returns whether `error` reports a mask that matches no identity number of the current section.
fn has_unresolved_mask(error: &ChangeError) -> bool {
    let ChangeError::Service(ServiceError::Invalid(field_errors)) = error else {
        return false;
    };
    field_errors
        .iter()
        .any(|field_error| field_error.error == ValidationError::MaskedIdentity)
}
