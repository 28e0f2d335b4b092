//! Predicts whether a change will commit, be held for approval or be scheduled. The server's response decides.

use chrono::NaiveDate;

use crate::{
    i18n::Language,
    policy::{ApprovalRequirement, ApprovalRules, ChangeProfile, EndorsementDetails, Policy, ValidationResult},
    values::ParseInput,
};

/// What sending a change is expected to do. The default is to commit it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExpectedOutcome {
    pub requirement: ApprovalRequirement,
    /// The effective date, if it is in the future.
    pub scheduled_on: Option<NaiveDate>,
}

impl ExpectedOutcome {
    /// Returns the outcome, under `rules`, of the change to the sections of `policy` that `result` describes.
    pub fn from_validation(policy: &Policy, result: &ValidationResult, rules: &ApprovalRules) -> Self {
        if result.changed_sections.is_empty() {
            return Self::default();
        }
        Self {
            requirement: rules.find_requirement(&ChangeProfile::from_sections(policy, result, false)),
            scheduled_on: result.is_scheduled.then_some(result.effective_on),
        }
    }

    /// Returns the outcome of a change with `requirement`, which is scheduled if the date in `details` is after
    /// `today`.
    pub fn from_details(requirement: ApprovalRequirement, details: &EndorsementDetails, today: NaiveDate) -> Self {
        let effective_on = NaiveDate::parse(&details.effective_on).ok();
        Self {
            requirement,
            scheduled_on: effective_on.filter(|date| *date > today),
        }
    }

    /// Returns the label of the button that sends the change, or `None` if the change is expected to commit.
    pub fn format_button_label(self, language: Language) -> Option<String> {
        if self.requirement.needs_approval {
            return Some(language.send_for_approval().to_owned());
        }
        Some(language.schedule_for(language.format_date(self.scheduled_on?)))
    }

    /// Returns the sentences that say what the change will wait for. They are empty if it is expected to commit.
    pub fn format_explanation(self, language: Language) -> String {
        let mut sentences = Vec::new();
        if self.requirement.needs_approval {
            sentences.push(language.will_need_approval().to_owned());
        }
        if self.requirement.needs_attachment {
            sentences.push(language.will_need_attachment().to_owned());
        }
        if let Some(date) = self.scheduled_on {
            sentences.push(language.will_take_effect_on(language.format_date(date)));
        } else if self.requirement.needs_approval {
            sentences.push(language.will_take_effect_on_approval().to_owned());
        }
        sentences.join(" ")
    }
}
