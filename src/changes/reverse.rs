//! Reverses an endorsement with a new one. Later changes to other fields are preserved.

use domain::{
    api::{Reversal, ReversalRequest, SaveRequest, SaveResult},
    error::ValidationError,
    form::Form,
    policy::{ChangeProfile, EndorsementDetails, Policy, Section},
    values::PolicyNumber,
};

use super::{
    error::Result, outcome::ChangeOutcome, prepare_change::check_versions, request::CommitRequest,
    service::ChangeService,
};
use crate::{
    actor::Actor,
    error::{ServiceError, parse_required},
    policies::AsOf,
};

impl ChangeService {
    /// Returns what reversing the endorsement `endorsement_number` of the policy `number` would change. Fails with
    /// `NotFound` if there is no such endorsement, and with `Invalid` if it changed the status or a later endorsement
    /// changed the same fields.
    pub async fn preview_reversal(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        endorsement_number: i32,
    ) -> Result<Reversal> {
        let policy = self.policies.load_unmasked_policy(number).await?;
        let forms = self.build_reversal_forms(&policy, endorsement_number).await?;
        let context = policy.build_validation_context(actor.get_local_time(&self.clock));
        let result = policy.validate_change(&forms, &EndorsementDetails::default(), context);
        let versions = forms
            .iter()
            .map(|(section, _)| (*section, policy.sections.get_version(*section)))
            .collect();
        let profile = ChangeProfile::from_sections(&policy, &result, true);
        let requirement = self.load_approval_rules().await?.find_requirement(&profile);
        Ok(Reversal {
            summary: result.summary,
            versions,
            needs_approval: requirement.needs_approval,
            needs_attachment: requirement.needs_attachment,
            today: context.today,
        })
    }

    /// Reverses the endorsement `endorsement_number` of the policy `number` with a save that names no lock, and
    /// returns its outcome. Fails as [`Self::preview_reversal`] and [`Self::save_change`] do.
    pub async fn reverse_endorsement(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        endorsement_number: i32,
        request: ReversalRequest,
    ) -> Result<ChangeOutcome<SaveResult>> {
        let details = EndorsementDetails {
            reason: parse_required("reason", &request.reason)?,
            effective_on: request.effective_on,
            insured_consent: request.insured_consent,
            beneficiary_consents: request.beneficiary_consents,
            schedule: request.schedule,
            intake: request.intake,
            request: request.request,
            ..EndorsementDetails::default()
        };
        let policy = self.policies.load_unmasked_policy(number).await?;
        check_versions(self.policies.masker(), &policy, request.versions)?;

        let forms = self.build_reversal_forms(&policy, endorsement_number).await?;
        let save = SaveRequest::from_unlocked_forms(&policy, &forms, details);
        self.execute_save(&CommitRequest::from_save(actor, number, save, Some(endorsement_number)))
            .await
    }

    /// Returns the current form of each section that the endorsement changed, with those changes reverted.
    async fn build_reversal_forms(&self, policy: &Policy, endorsement_number: i32) -> Result<Vec<(Section, Form)>> {
        let endorsement = self
            .policies
            .get_endorsement(&policy.number, endorsement_number)
            .await?;
        if endorsement.status.is_some() {
            return Err(ServiceError::invalid_field("", ValidationError::StatusNotReversible).into());
        }
        let load_state = |number| {
            self.policies
                .load_policy_as_of(policy.clone(), AsOf::Endorsement(number))
        };
        let before = load_state(endorsement_number - 1).await?;
        let after = load_state(endorsement_number).await?;

        let mut forms = Vec::new();
        for section in endorsement.sections {
            // The reversal is an edit from `after` to `before`, merged with whatever has been saved since `after`.
            let base_form = after.sections.to_form(section);
            let current_form = policy.sections.to_form(section);
            let reverted_form = before.sections.to_form(section);
            let merged = section.merge_forms(&base_form, &current_form, &reverted_form, &[]);
            if !merged.conflicts.is_empty() {
                return Err(ServiceError::invalid_field("", ValidationError::ChangedByLaterEndorsement).into());
            }
            forms.push((section, merged.form));
        }
        Ok(forms)
    }
}
