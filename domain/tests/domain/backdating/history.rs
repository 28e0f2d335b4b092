//! A policy's history as the server stores it, and the operations that tests enter into it.

use chrono::NaiveDate;
use domain::{
    error::ValidationError,
    form::{FieldPath, Form, Row},
    policy::{
        BackdatedChange, ChangeSummary, EndorsementDetails, LaterEndorsement, Policy, Section, SectionData,
        SectionPatch, Status, Versioned, check_backdated_status,
    },
};
use uuid::Uuid;

use crate::fixtures::build_context;

/// A section, a row id or 0 for the form level, a field, and its new text.
pub type FieldEdit = (Section, u128, &'static str, &'static str);

/// What one endorsement does.
#[derive(Clone, Debug)]
pub enum Operation {
    SetFields(Vec<FieldEdit>),
    /// Appends an accident rider with this row id.
    AddRider(u128),
    SetStatus(Status),
}

/// An operation with its effective date.
#[derive(Clone, Debug)]
pub struct DatedOperation {
    pub operation: Operation,
    pub effective_on: NaiveDate,
    /// Whether the beneficiary in row 1 consented.
    pub has_consent: bool,
}

impl DatedOperation {
    pub fn to_details(&self) -> EndorsementDetails {
        EndorsementDetails {
            reason: "Signed form".to_owned(),
            effective_on: self.effective_on.to_string(),
            insured_consent: true,
            beneficiary_consents: Vec::from_iter(self.has_consent.then_some(Uuid::from_u128(1))),
            ..EndorsementDetails::default()
        }
    }

    /// Returns `policy` with this operation, as an ordinary save. Returns `None` if that violates a rule.
    pub fn apply_to_policy(&self, policy: &Policy) -> Option<(Policy, ChangeSummary)> {
        let mut forms: Vec<(Section, Form)> = Section::ALL
            .into_iter()
            .map(|section| (section, policy.sections.to_form(section)))
            .collect();
        let mut changed = policy.clone();
        match &self.operation {
            Operation::SetFields(edits) => {
                for &(section, row_number, field, text) in edits {
                    let row_id = (row_number > 0).then_some(Uuid::from_u128(row_number));
                    forms[section as usize].1.set_text(&FieldPath::new(row_id, field), text);
                }
            }
            Operation::AddRider(row_number) => {
                let (_, form) = &mut forms[Section::Coverage as usize];
                form.rows.push(build_rider(*row_number));
            }
            Operation::SetStatus(status) => changed.status = *status,
        }
        let result = policy.validate_change(&forms, &self.to_details(), build_context(policy.jurisdiction));
        if !result.is_valid() {
            return None;
        }
        for parsed in result.parsed_sections {
            changed.sections.set_section(Versioned::new(1, parsed.data));
        }
        Some((changed, result.summary))
    }
}

fn build_rider(row_number: u128) -> Row {
    let values = [
        ("role", "rider"),
        ("kind", "accident"),
        ("plan", "Accident"),
        ("sum_insured", "50000"),
        ("premium", "5"),
        ("starts_on", "2024-01-01"),
        ("ends_on", "2035-01-01"),
    ];
    Row::new(Uuid::from_u128(row_number), &values)
}

/// The rows of `revisions`, `dated_revisions` and `endorsements` of one policy.
pub struct StoredHistory {
    pub current: Policy,
    issued: Policy,
    /// In the order of their endorsement numbers.
    revisions: Vec<(NaiveDate, SectionData)>,
    endorsements: Vec<LaterEndorsement>,
}

impl StoredHistory {
    pub fn new(issued: Policy) -> Self {
        Self {
            current: issued.clone(),
            issued,
            revisions: Vec::new(),
            endorsements: Vec::new(),
        }
    }

    /// Returns the policy with each section's latest revision up to `date`.
    pub fn get_policy_on(&self, date: NaiveDate) -> Policy {
        let mut policy = self.issued.clone();
        for (effective_on, data) in &self.revisions {
            let section = data.get_section();
            if (policy.effective_on[section]..=date).contains(effective_on) {
                policy.effective_on[section] = *effective_on;
                policy.sections.set_section(Versioned::new(1, data.clone()));
            }
        }
        for endorsement in &self.endorsements {
            if endorsement.effective_on <= date {
                policy.status = endorsement.status.unwrap_or(policy.status);
            }
        }
        policy
    }

    /// Records `operation`, and returns its summary on its date. Panics if it is invalid on the current policy.
    pub fn enter_operation(&mut self, operation: &DatedOperation) -> Result<ChangeSummary, ValidationError> {
        let effective_on = operation.effective_on;
        let details = operation.to_details();
        let (mut proposed, _) = operation.apply_to_policy(&self.current).unwrap();
        let mut later_endorsements = self.endorsements.clone();
        later_endorsements.retain(|endorsement| endorsement.effective_on > effective_on);
        later_endorsements.sort_by_key(|endorsement| endorsement.effective_on);

        let mut status = None;
        if let Operation::SetStatus(new_status) = operation.operation {
            check_backdated_status(new_status, &later_endorsements)?;
            status = Some(new_status);
        }
        let change = BackdatedChange {
            current: &self.current,
            proposed: &proposed,
            effective_on,
            details: &details,
            context: build_context(proposed.jurisdiction),
        };
        let replay = change.replay_history(&self.get_policy_on(effective_on), &later_endorsements)?;
        for dated in replay.dated_sections {
            self.revisions.push((dated.effective_on, dated.data));
        }

        let mut patches = Vec::new();
        for section in Section::ALL {
            let before = self.current.sections.get_section(section).data;
            let after = proposed.sections.get_section(section).data;
            if before != after {
                proposed.effective_on[section] = proposed.effective_on[section].max(effective_on);
                self.revisions.push((proposed.effective_on[section], after.clone()));
                patches.push(SectionPatch::new(before, after));
            }
        }
        proposed.latest_endorsement_number += 1;
        self.endorsements.push(LaterEndorsement {
            number: proposed.latest_endorsement_number,
            effective_on,
            patches,
            status,
            details,
        });
        self.current = proposed;
        Ok(replay.summary)
    }
}
