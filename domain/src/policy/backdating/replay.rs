//! Enters a backdated change on the policy as it was on its date, and then enters each later endorsement again.

use chrono::NaiveDate;

use super::{LaterEndorsement, SectionPatch};
use crate::{
    error::ValidationError,
    form::{Form, Violation},
    policy::{
        ChangeSummary, EndorsementDetails, Intake, Policy, Section, SectionData, ValidationContext, ValidationResult,
        Versioned, person_fields::is_insured_replaced,
    },
};

/// A change that is valid on the current policy, and takes effect on a past date. All policies are unmasked.
pub struct BackdatedChange<'a> {
    pub current: &'a Policy,
    /// `current` with the change.
    pub proposed: &'a Policy,
    pub effective_on: NaiveDate,
    pub details: &'a EndorsementDetails,
    pub context: ValidationContext,
}

/// The state of a section from `effective_on` until its next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatedSection {
    pub effective_on: NaiveDate,
    pub data: SectionData,
}

/// The effects of a backdated change on the policy's history.
#[derive(Clone, Debug)]
pub struct ReplayResult {
    /// The policy on the effective date, with the change.
    pub policy_on_date: Policy,
    /// The premium and the consents of the change on the effective date.
    pub summary: ChangeSummary,
    /// The new past states of the changed sections. A section's last state is that of `proposed`, and is not included.
    pub dated_sections: Vec<DatedSection>,
}

impl BackdatedChange<'_> {
    /// Enters the change on `base`, the policy as of the effective date, followed by `later_endorsements`, which are
    /// in date order.
    ///
    /// Fails if one of them changed the same or dependent fields, if the change violates a rule on `base`, or if one
    /// of them would then have violated a rule.
    pub fn replay_history(
        &self,
        base: &Policy,
        later_endorsements: &[LaterEndorsement],
    ) -> Result<ReplayResult, ValidationError> {
        let patches = self.build_patches();
        if let Some(endorsement) = find_last_conflict(&patches, base, later_endorsements) {
            return Err(ValidationError::BackdatedFieldsChanged {
                number: endorsement.number,
                date: endorsement.effective_on,
            });
        }
        let (policy_on_date, summary) =
            self.enter_change(base, &patches)
                .map_err(|cause| ValidationError::BackdatedChangeInvalid {
                    date: self.effective_on,
                    cause: Box::new(cause),
                })?;

        let mut dated_sections = Vec::new();
        self.record_states(&mut dated_sections, &policy_on_date, &patches, self.effective_on);
        let mut recorded = base.clone();
        let mut replayed = policy_on_date.clone();
        for endorsement in later_endorsements {
            self.reenter_endorsement(endorsement, &mut recorded, &mut replayed)
                .map_err(|cause| endorsement.build_invalidation_error(cause))?;
            self.record_states(
                &mut dated_sections,
                &replayed,
                &endorsement.patches,
                endorsement.effective_on,
            );
        }
        dated_sections.retain(|dated| {
            let section = dated.data.get_section();
            patches.iter().any(|patch| patch.get_section() == section)
        });
        Ok(ReplayResult {
            policy_on_date,
            summary,
            dated_sections,
        })
    }

    fn build_patches(&self) -> Vec<SectionPatch> {
        let mut patches = Vec::new();
        for section in Section::ALL {
            let before = self.current.sections.get_section(section).data;
            let after = self.proposed.sections.get_section(section).data;
            if before != after {
                patches.push(SectionPatch::new(before, after));
            }
        }
        patches
    }

    /// Returns `base` with `patches`, and the summary of that change. Fails with its first violation.
    fn enter_change(
        &self,
        base: &Policy,
        patches: &[SectionPatch],
    ) -> Result<(Policy, ChangeSummary), ValidationError> {
        let mut details = build_dated_details(self.details, self.effective_on);
        let base_form = base.sections.to_form(Section::Basic);
        if !is_insured_replaced(&base_form, &self.current.sections.to_form(Section::Basic)) {
            // The consent names the insured as they are now, and their name may have been corrected since.
            details.consenting_insured = None;
        }
        let result = base.validate_change(&build_forms(base, patches), &details, self.context);
        // Whether a rider may be removed does not depend on the date, and a reversal is exempt from that rule.
        let is_dated_rule = |violation: &&Violation| !matches!(violation.error, ValidationError::RiderRemoved { .. });
        if let Some(violation) = iter_violations(&result).find(is_dated_rule) {
            return Err(violation.error.clone());
        }
        let mut policy = base.clone();
        self.apply_patches(&mut policy, patches)?;
        Ok((policy, result.summary))
    }

    /// Applies `endorsement` to `recorded`, which lacks the backdated change, and to `replayed`, which has it. Fails
    /// with the first violation that it has on `replayed` alone.
    fn reenter_endorsement(
        &self,
        endorsement: &LaterEndorsement,
        recorded: &mut Policy,
        replayed: &mut Policy,
    ) -> Result<(), ValidationError> {
        let details = build_dated_details(&endorsement.details, endorsement.effective_on);
        let validate_on = |policy: &Policy| {
            policy.validate_change(&build_forms(policy, &endorsement.patches), &details, self.context)
        };
        let replayed_result = validate_on(replayed);
        if !replayed_result.is_valid() {
            let recorded_result = validate_on(recorded);
            for violation in iter_violations(&replayed_result) {
                if !iter_violations(&recorded_result).any(|existing| existing == violation) {
                    return Err(violation.error.clone());
                }
            }
        }
        for policy in [recorded, replayed] {
            self.apply_patches(policy, &endorsement.patches)?;
            policy.status = endorsement.status.unwrap_or(policy.status);
        }
        Ok(())
    }

    /// Fails if a patched field can't be parsed, so that no default value is stored in its place.
    fn apply_patches(&self, policy: &mut Policy, patches: &[SectionPatch]) -> Result<(), ValidationError> {
        for (section, form) in build_forms(policy, patches) {
            let parsed = section.parse_form(&form, None, self.context);
            if let Some(violation) = parsed.violations.into_iter().next() {
                return Err(violation.error);
            }
            let version = policy.sections.get_version(section);
            policy.sections.set_section(Versioned::new(version, parsed.data));
        }
        Ok(())
    }

    /// Records the sections of `policy` that `patches` changed on `date`, in place of earlier states of that date.
    fn record_states(
        &self,
        states: &mut Vec<DatedSection>,
        policy: &Policy,
        patches: &[SectionPatch],
        date: NaiveDate,
    ) {
        for section in patches.iter().map(SectionPatch::get_section) {
            if date >= self.current.effective_on[section] {
                continue;
            }
            states.retain(|state| state.effective_on != date || state.data.get_section() != section);
            states.push(DatedSection {
                effective_on: date,
                data: policy.sections.get_section(section).data,
            });
        }
    }
}

/// Returns the last of `later_endorsements` that conflicts with one of `patches`. Each is compared by itself, so a
/// field that was changed and then changed back still conflicts.
fn find_last_conflict<'a>(
    patches: &[SectionPatch],
    base: &Policy,
    later_endorsements: &'a [LaterEndorsement],
) -> Option<&'a LaterEndorsement> {
    let mut last_index = None;
    for patch in patches {
        let section = patch.get_section();
        let mut form = base.sections.to_form(section);
        for (index, endorsement) in later_endorsements.iter().enumerate() {
            let Some(later_patch) = endorsement.patches.iter().find(|later| later.get_section() == section) else {
                continue;
            };
            if patch.conflicts_with(later_patch, &form) {
                last_index = last_index.max(Some(index));
            }
            form = later_patch.apply_to_form(&form);
        }
    }
    later_endorsements.get(last_index?)
}

fn build_forms(policy: &Policy, patches: &[SectionPatch]) -> Vec<(Section, Form)> {
    let mut forms = Vec::new();
    for patch in patches {
        let section = patch.get_section();
        forms.push((section, patch.apply_to_form(&policy.sections.to_form(section))));
    }
    forms
}

/// Returns the reason and the consents of `details`, for a change on `date`.
fn build_dated_details(details: &EndorsementDetails, date: NaiveDate) -> EndorsementDetails {
    EndorsementDetails {
        effective_on: date.to_string(),
        schedule: false,
        intake: Intake::default(),
        ..details.clone()
    }
}

fn iter_violations(result: &ValidationResult) -> impl Iterator<Item = &Violation> {
    let section_violations = result.parsed_sections.iter().flat_map(|parsed| &parsed.violations);
    section_violations.chain(&result.violations)
}
