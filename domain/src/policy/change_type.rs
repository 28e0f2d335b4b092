//! Classifies a change by its differences.

use super::{
    Basic, Coverage, Difference, Policy, Section, SectionData, ValidationResult,
    person_fields::{is_insured_replaced, is_owner_replaced},
    status_rules::is_contact_field,
};
use crate::values::{Currency, Money, choices};

choices!(
    /// A type of change, to which approval rules refer. One change may have several.
    ChangeType {
        ContactChange = "contact_change" contact_change,
        PersonalDetailsChange = "personal_details_change" personal_details_change,
        OwnerChange = "owner_change" owner_change,
        BeneficiaryChange = "beneficiary_change" beneficiary_change,
        CoverageChange = "coverage_change" coverage_change,
        StatusChange = "status_change" change_type_status,
        Reversal = "reversal" change_type_reversal,
        HeaderCorrection = "header_correction" header_correction,
    }
);

/// Everything about a change that approval rules depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeProfile {
    /// In the order of [`ChangeType::ALL`]. It is empty if nothing changes.
    pub change_types: Vec<ChangeType>,
    /// The policy's currency, and the greater of its total face amounts before and after. `None` unless the coverage
    /// changes.
    pub max_face_amount: Option<(Currency, Money)>,
}

impl ChangeProfile {
    /// Returns the profile of the change to `policy` that `result` describes. A reversal, like a replacement of the
    /// owner, also has the types of its differences, so that neither avoids a rule.
    pub fn from_sections(policy: &Policy, result: &ValidationResult, is_reversal: bool) -> Self {
        let mut profile = Self::default();
        for parsed in &result.parsed_sections {
            if !result.changed_sections.contains(&parsed.data.get_section()) {
                continue;
            }
            match &parsed.data {
                SectionData::Basic(_) => profile.add_basic_types(policy, &parsed.data, &result.summary.differences),
                SectionData::Beneficiaries(_) => profile.change_types.push(ChangeType::BeneficiaryChange),
                SectionData::Coverage(coverage) => {
                    let saved_total = sum_face_amounts(&policy.sections.coverage.data);
                    profile.max_face_amount = Some((policy.currency, saved_total.max(sum_face_amounts(coverage))));
                    profile.change_types.push(ChangeType::CoverageChange);
                }
            }
        }
        profile.change_types = sort_change_types(&profile.change_types);
        if is_reversal {
            profile.add_reversal_type();
        }
        profile
    }

    /// Adds [`ChangeType::Reversal`] to `change_types`, unless that is empty.
    pub fn add_reversal_type(&mut self) {
        if !self.change_types.is_empty() {
            self.change_types.push(ChangeType::Reversal);
            self.change_types = sort_change_types(&self.change_types);
        }
    }

    /// Returns the profile of a change of status.
    pub fn from_status() -> Self {
        Self {
            change_types: vec![ChangeType::StatusChange],
            max_face_amount: None,
        }
    }

    /// Counts the total of `coverage`, a past state that a backdated change replaces or creates, toward
    /// `max_face_amount`. It does nothing unless the change includes the coverage.
    pub fn include_past_coverage(&mut self, coverage: &Coverage) {
        if let Some((_, max_amount)) = &mut self.max_face_amount {
            *max_amount = sum_face_amounts(coverage).max(*max_amount);
        }
    }

    fn add_basic_types(&mut self, policy: &Policy, proposed: &SectionData, differences: &[Difference]) {
        let mut changes_contact = false;
        let mut changes_details = false;
        for difference in differences {
            if difference.section != Section::Basic {
                continue;
            }
            if is_contact_field(&difference.field) {
                changes_contact = true;
            } else {
                changes_details = true;
            }
        }
        if changes_contact {
            self.change_types.push(ChangeType::ContactChange);
        }
        // A section that has changed always gets a type, even if no difference shows the change.
        if changes_details || !changes_contact {
            self.change_types.push(ChangeType::PersonalDetailsChange);
            if is_owner_replaced(&policy.sections.to_form(Section::Basic), &proposed.to_form()) {
                self.change_types.push(ChangeType::OwnerChange);
            }
        }
    }
}

impl Basic {
    /// Returns whether the owner or the insured is a different party from the one in `earlier`.
    pub fn replaces_party_of(&self, earlier: &Self) -> bool {
        let before = SectionData::Basic(Box::new(earlier.clone())).to_form();
        let after = SectionData::Basic(Box::new(self.clone())).to_form();
        is_owner_replaced(&before, &after) || is_insured_replaced(&before, &after)
    }
}

/// Returns each of `change_types` once, in the order of [`ChangeType::ALL`].
pub(super) fn sort_change_types(change_types: &[ChangeType]) -> Vec<ChangeType> {
    let mut sorted = ChangeType::ALL.to_vec();
    sorted.retain(|change_type| change_types.contains(change_type));
    sorted
}

/// Items that have ended count too, because a change to their dates can put them in force again.
fn sum_face_amounts(coverage: &Coverage) -> Money {
    coverage.items.iter().map(|item| item.sum_insured).sum()
}
