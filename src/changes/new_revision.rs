//! Decides whether a validated change commits at once, and builds the revision of its change request. It does no I/O.

use std::collections::BTreeMap;

use chrono::{FixedOffset, NaiveDate};
use domain::{
    api::RequestState,
    policy::{ApprovalRequirement, ChangeType, EndorsementDetails, Policy, STATUS_FIELD, Section, list_changed_fields},
};
use uuid::Uuid;

use super::{
    prepare_change::PreparedChange,
    repository::{NewRevision, to_code_array},
    request::CommitRequest,
};
use crate::{
    change_requests::{RevisionSummaryV1, StoredChangeV1, StoredSectionV1},
    policies::{EndorsementRecordV2, SectionRecordV1},
};

/// A change by its caller that has passed validation and changes something.
struct RevisionSource<'a> {
    request: &'a CommitRequest<'a>,
    /// The policy before the change.
    policy: &'a Policy,
    change: &'a PreparedChange,
    endorsement: &'a EndorsementRecordV2,
    utc_offset: FixedOffset,
}

/// Returns the revision that stores `change`, which `request` makes to `policy` under `requirement`. Returns `None` if
/// nothing changes, or if the change commits at once and has neither an intake nor a request.
pub(super) fn build_new_revision(
    request: &CommitRequest<'_>,
    policy: &Policy,
    change: &PreparedChange,
    requirement: ApprovalRequirement,
) -> serde_json::Result<Option<NewRevision>> {
    let Some(endorsement) = &change.endorsement else {
        return Ok(None);
    };
    let named_id = request.change_set.get_details().request;
    let state = if requirement.needs_approval {
        RequestState::PendingApproval
    } else if change.is_scheduled {
        RequestState::Scheduled
    } else if named_id.is_some() || !change.intake.is_empty() {
        RequestState::Committed
    } else {
        return Ok(None);
    };

    let source = RevisionSource {
        request,
        policy,
        change,
        endorsement,
        utc_offset: request.actor.utc_offset,
    };
    let mut due_at = None;
    if change.is_scheduled {
        let jurisdiction = policy.jurisdiction;
        due_at = Some(jurisdiction.get_start_of_day(endorsement.effective_on, source.utc_offset));
    }
    Ok(Some(NewRevision {
        request_id: named_id.unwrap_or_else(Uuid::new_v4),
        is_new_request: named_id.is_none(),
        state: state.code().to_owned(),
        change_types: to_code_array(&change.profile.change_types, ChangeType::code),
        sections: to_code_array(&endorsement.sections, Section::code),
        fields: source.list_fields(),
        effective_on: source.get_explicit_date(),
        due_at,
        intake: serde_json::to_string(&change.intake)?,
        change_set: serde_json::to_string(&source.build_stored_change()?)?,
        summary: serde_json::to_string(&source.build_summary())?,
    }))
}

impl RevisionSource<'_> {
    fn list_fields(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for &section in &self.endorsement.sections {
            let before = self.policy.sections.to_form(section);
            let after = self.change.policy.sections.to_form(section);
            fields.extend(list_changed_fields(section, &before, &after));
        }
        if self.endorsement.status.is_some() {
            fields.push(STATUS_FIELD.to_owned());
        }
        fields
    }

    /// Returns `None` if the change is to take effect on the day that it commits.
    fn get_explicit_date(&self) -> Option<NaiveDate> {
        self.change.has_explicit_date.then_some(self.endorsement.effective_on)
    }

    fn get_consenting_insured(&self) -> Option<String> {
        let insured = self.policy.sections.basic.data.get_insured();
        self.endorsement.insured_consent.then(|| insured.name.clone())
    }

    /// Returns the name that each consenting beneficiary has now. A backdated endorsement may have an earlier one.
    fn list_current_consenter_names(&self) -> Vec<String> {
        let entries = &self.policy.sections.beneficiaries.data.entries;
        let mut names = Vec::new();
        for row_id in &self.endorsement.beneficiary_consents {
            let entry = entries.iter().find(|entry| entry.id == *row_id);
            names.push(entry.map_or_default(|entry| entry.name.clone()));
        }
        names
    }

    /// It has the parsed data from which the summary's differences were computed, and none of the caller's input. So a
    /// mask can't later resolve to another number, and a consent that the approver was not shown can't count.
    fn build_stored_change(&self) -> serde_json::Result<StoredChangeV1> {
        let endorsement = self.endorsement;
        let mut sections = BTreeMap::new();
        for &section in &endorsement.sections {
            let stored_section = StoredSectionV1 {
                base_version: self.policy.sections.get_version(section),
                data: serde_json::to_value(SectionRecordV1::from_sections(&self.change.policy.sections, section))?,
            };
            sections.insert(section, stored_section);
        }
        let details = EndorsementDetails {
            reason: endorsement.reason.clone().unwrap_or_default(),
            effective_on: self.get_explicit_date().map_or_default(|date| date.to_string()),
            insured_consent: endorsement.insured_consent,
            consenting_insured: self.get_consenting_insured(),
            beneficiary_consents: endorsement.beneficiary_consents.clone(),
            read_basic_version: Some(self.policy.sections.basic.version),
            checked_names: Vec::new(),
            schedule: self.change.is_scheduled,
            intake: self.change.intake.clone(),
            request: None,
        };
        Ok(StoredChangeV1 {
            sections,
            status: endorsement.status,
            details,
            consenting_names: self.list_current_consenter_names(),
            reverses: endorsement.reverses,
            utc_offset_seconds: self.utc_offset.local_minus_utc(),
            drafts: self.request.draft_versions.clone().unwrap_or_default(),
        })
    }

    fn build_summary(&self) -> RevisionSummaryV1 {
        let endorsement = self.endorsement;
        RevisionSummaryV1 {
            differences: endorsement.differences.clone(),
            status: endorsement.status,
            reverses: endorsement.reverses,
            premium: endorsement.premium,
            reason: endorsement.reason.clone(),
            consenting_insured: self.get_consenting_insured(),
            consenting_names: endorsement.consenting_names.clone(),
        }
    }
}
