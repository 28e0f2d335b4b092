//! Validates a change against one policy, and builds its endorsement. It does no I/O.

use std::collections::BTreeMap;

use chrono::{DateTime, FixedOffset, NaiveDate};
use domain::{
    api::{Protection, StatusChange},
    error::ValidationError,
    form::Form,
    policy::{ChangeProfile, ChangeSummary, Intake, Policy, Section, ValidationContext, ValidationResult, Versioned},
    values::Money,
};
use uuid::Uuid;

use super::{
    change_set::{Author, SectionEdits, StatusEdit},
    error::{ChangeError, Result},
    masks::check_mask_revisions,
    versions::get_next_version,
};
use crate::{
    error::{FieldValidationError, ServiceError},
    policies::{EndorsementRecordV2, Masker, SaveResponseRecordV1, parse_section_form},
};

/// A change that has passed the version check and the rules of its own policy.
pub(super) struct PreparedChange {
    /// The policy with its new sections, versions and status.
    pub policy: Policy,
    /// `None` if nothing changes.
    pub endorsement: Option<EndorsementRecordV2>,
    pub response: SaveResponseRecordV1,
    pub profile: ChangeProfile,
    /// The intake, normalized.
    pub intake: Intake,
    /// Whether the author gave the effective date.
    pub has_explicit_date: bool,
    /// Whether the effective date has yet to begin.
    pub is_scheduled: bool,
}

impl PreparedChange {
    /// Makes the endorsement name the change request `request_id`, and its `approver` if it has one.
    pub fn link_request(&mut self, request_id: Uuid, approver: Option<&Author>) {
        if let Some(endorsement) = &mut self.endorsement {
            endorsement.request = Some(request_id);
            endorsement.approved_by = approver.map(|approver| approver.username.clone());
            endorsement.approved_by_name = approver.map(|approver| approver.full_name.clone());
        }
    }

    /// Returns the context in which the change commits: that at `now`, or that on its date if it is scheduled.
    pub fn build_validation_context(&self, now: DateTime<FixedOffset>) -> ValidationContext {
        let mut context = self.policy.build_validation_context(now);
        if self.is_scheduled
            && let Some(endorsement) = &self.endorsement
        {
            context.today = endorsement.effective_on;
        }
        context
    }

    /// Returns the sections whose data changes.
    pub fn get_changed_sections(&self) -> &[Section] {
        match &self.endorsement {
            Some(endorsement) => &endorsement.sections,
            None => &[],
        }
    }
}

/// Everything besides the edit itself that preparing a change depends on.
pub(super) struct ChangeContext<'a> {
    /// The current state of the policy.
    pub policy: &'a Policy,
    pub author: &'a Author,
    /// In the author's time zone.
    pub now: DateTime<FixedOffset>,
    pub masker: &'a Masker,
    pub version_floor: i32,
}

impl ChangeContext<'_> {
    /// Returns the change that `edits` make. Fails with `VersionConflict` if a base version is stale, and with
    /// `Invalid` if there is no section or a rule is violated.
    pub fn prepare_section_change(&self, edits: &SectionEdits, protection: Protection) -> Result<PreparedChange> {
        let forms = self.parse_forms(edits)?;
        let validation_context = self.policy.build_validation_context(self.now);
        let mut result = self.policy.validate_change(&forms, &edits.details, validation_context);
        let field_errors = self.take_field_errors(edits, &forms, &mut result);
        if !field_errors.is_empty() {
            return Err(ServiceError::Invalid(field_errors).into());
        }

        let profile = ChangeProfile::from_sections(self.policy, &result, edits.reverses.is_some());
        let mut policy = self.policy.clone();
        let mut versions = BTreeMap::new();
        for parsed in result.parsed_sections {
            let section = parsed.data.get_section();
            if result.changed_sections.contains(&section) {
                policy.sections.set_section(Versioned {
                    version: get_next_version(policy.sections.get_version(section), self.version_floor),
                    data: parsed.data,
                });
            }
            versions.insert(section, policy.sections.get_version(section));
        }

        let mut endorsement = None;
        if !result.changed_sections.is_empty() {
            endorsement = Some(EndorsementRecordV2 {
                sections: result.changed_sections,
                reason: result.reason,
                protection: Some(protection),
                reverses: edits.reverses,
                ..self.build_endorsement(result.effective_on, result.summary)
            });
        }
        let number = endorsement.as_ref().map(|endorsement| endorsement.number);
        Ok(PreparedChange {
            policy,
            endorsement,
            response: SaveResponseRecordV1 { number, versions },
            profile,
            intake: result.intake,
            has_explicit_date: result.has_explicit_date,
            is_scheduled: result.is_scheduled,
        })
    }

    /// Returns the change that `edit` makes, with the date and the intake of `result`. The caller has run
    /// [`check_status`].
    pub fn prepare_status_change(&self, edit: &StatusEdit, result: ValidationResult) -> PreparedChange {
        let endorsement = EndorsementRecordV2 {
            reason: Some(edit.details.reason.clone()),
            status: Some(StatusChange {
                before: self.policy.status,
                after: edit.status,
            }),
            ..self.build_empty_endorsement(result.effective_on)
        };
        PreparedChange {
            policy: Policy {
                status: edit.status,
                ..self.policy.clone()
            },
            response: SaveResponseRecordV1 {
                number: Some(endorsement.number),
                versions: BTreeMap::new(),
            },
            endorsement: Some(endorsement),
            profile: ChangeProfile::from_status(),
            intake: result.intake,
            has_explicit_date: result.has_explicit_date,
            is_scheduled: result.is_scheduled,
        }
    }

    /// Checks the base versions of `edits`, and returns the form of each section.
    fn parse_forms(&self, edits: &SectionEdits) -> Result<Vec<(Section, Form)>> {
        if edits.iter_sections().next().is_none() {
            return Err(ServiceError::invalid_field("changes", ValidationError::Required).into());
        }
        let base_versions = edits
            .iter_sections()
            .map(|(section, edit)| (section, edit.base_version));
        check_versions(self.masker, self.policy, base_versions)?;

        let mut forms = Vec::new();
        for (section, edit) in edits.iter_sections() {
            forms.push((section, parse_section_form(section, &edit.data)?));
        }
        Ok(forms)
    }

    /// Moves the violations out of `result`, and returns them with their paths in the request.
    fn take_field_errors(
        &self,
        edits: &SectionEdits,
        forms: &[(Section, Form)],
        result: &mut ValidationResult,
    ) -> Vec<FieldValidationError> {
        let mut field_errors = Vec::new();
        for ((section, form), parsed) in forms.iter().zip(&mut result.parsed_sections) {
            let mut violations = std::mem::take(&mut parsed.violations);
            if edits.reverses.is_some() {
                // A rider that was added by mistake was never in force, so it needs no end date.
                violations.retain(|violation| !matches!(violation.error, ValidationError::RiderRemoved { .. }));
            }
            violations.extend(check_mask_revisions(
                self.masker,
                &self.policy.number,
                form,
                &mut parsed.data,
            ));
            field_errors.extend(FieldValidationError::from_violations(
                section.code(),
                section.get_schema(),
                form,
                violations,
            ));
        }
        for violation in std::mem::take(&mut result.violations) {
            field_errors.push(FieldValidationError::from_detail(violation));
        }
        field_errors
    }

    /// Returns the next endorsement, with the differences, consents and premium of `summary`. A consent that the
    /// change does not need is not recorded.
    fn build_endorsement(&self, effective_on: NaiveDate, summary: ChangeSummary) -> EndorsementRecordV2 {
        let mut endorsement = EndorsementRecordV2 {
            differences: summary.differences,
            insured_consent: summary.needs_insured_consent,
            premium: summary.premium,
            premium_difference: summary.premium_difference,
            ..self.build_empty_endorsement(effective_on)
        };
        if summary.replaces_insured {
            endorsement.consenting_insured = summary.consenting_insured;
        }
        for consenter in summary.needs_consent_of {
            endorsement.beneficiary_consents.push(consenter.id);
            endorsement.consenting_names.push(consenter.name);
        }
        endorsement
    }

    fn build_empty_endorsement(&self, effective_on: NaiveDate) -> EndorsementRecordV2 {
        EndorsementRecordV2 {
            number: self.policy.latest_endorsement_number + 1,
            sections: Vec::new(),
            differences: Vec::new(),
            author: self.author.username.clone(),
            author_name: self.author.full_name.clone(),
            created_at: self.now.to_utc(),
            effective_on,
            reason: None,
            insured_consent: false,
            consenting_insured: None,
            beneficiary_consents: Vec::new(),
            consenting_names: Vec::new(),
            premium_difference: Money::default().rescale_to_currency(self.policy.currency),
            premium: None,
            protection: None,
            status: None,
            reverses: None,
            approved_by: None,
            approved_by_name: None,
            request: None,
        }
    }
}

/// Fails with `VersionConflict` unless each section of `policy` is at its version in `base_versions`.
pub(super) fn check_versions(
    masker: &Masker,
    policy: &Policy,
    base_versions: impl IntoIterator<Item = (Section, i32)>,
) -> Result<()> {
    let mut conflicts = BTreeMap::new();
    for (section, base_version) in base_versions {
        if policy.sections.get_version(section) != base_version {
            let current = masker.mask_section(&policy.number, policy.sections.get_section(section))?;
            conflicts.insert(section, current);
        }
    }
    if conflicts.is_empty() {
        Ok(())
    } else {
        Err(ChangeError::VersionConflict(conflicts))
    }
}

/// Fails with `StatusChanged` if the base status of `edit` is stale, and with `Invalid` if `policy` has the new
/// status already.
pub(super) fn check_status(policy: &Policy, edit: &StatusEdit) -> Result<()> {
    if edit.base_status.is_some_and(|base_status| base_status != policy.status) {
        return Err(ChangeError::StatusChanged(policy.status));
    }
    if edit.status == policy.status {
        return Err(ServiceError::invalid_field("status", ValidationError::SameStatus).into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use domain::policy::EndorsementDetails;
    use enum_map::EnumMap;
    use serde_json::json;

    use super::*;
    use crate::{
        actor::Actor,
        changes::change_set::SectionEdit,
        policies::{EXAMPLE_TIME, build_example_policy},
    };

    const VERSION_FLOOR: i32 = 1000;

    /// Prepares a save of the example policy's basic info, with the owner's address set to `address`.
    fn prepare_address_change(base_version: i32, address: &str) -> Result<PreparedChange> {
        let policy = build_example_policy();
        let mut data = json!(policy.sections.basic.data);
        data["owner"]["address"] = address.into();
        let mut edits = SectionEdits {
            sections: EnumMap::default(),
            details: EndorsementDetails::default(),
            reverses: None,
        };
        edits.sections[Section::Basic] = Some(SectionEdit { base_version, data });

        let context = ChangeContext {
            policy: &policy,
            author: &Author::from_actor(&Actor::for_command_line()),
            now: EXAMPLE_TIME.fixed_offset(),
            masker: &Masker::from_secret(b"secret").unwrap(),
            version_floor: VERSION_FLOOR,
        };
        context.prepare_section_change(&edits, Protection::Lock)
    }

    #[test]
    fn a_changed_section_gets_an_endorsement_and_its_next_version() {
        let change = prepare_address_change(1, "3 Alder Court").unwrap();
        assert_eq!(change.get_changed_sections(), [Section::Basic]);
        assert_eq!(change.response.number, Some(1));
        assert_eq!(change.response.versions, [(Section::Basic, VERSION_FLOOR)].into());
    }

    #[test]
    fn an_unchanged_section_keeps_its_version() {
        let change = prepare_address_change(1, "12 Juniper Lane, Portland OR").unwrap();
        assert!(change.endorsement.is_none());
        assert_eq!(change.response.versions, [(Section::Basic, 1)].into());
    }

    #[test]
    fn a_version_conflict_has_the_current_section_masked() {
        let Err(ChangeError::VersionConflict(current)) = prepare_address_change(2, "3 Alder Court") else {
            panic!("base version 2 caused no version conflict");
        };
        let current = json!(current).to_string();
        assert!(
            current.contains("Juniper") && !current.contains("K73920481"),
            "{current}"
        );
    }
}
