//! The rules that involve several sections.
//!
//! Two users with valid locks on different sections could together violate one. So a save is validated against the
//! other sections as they are when it commits.

use super::{
    Basic, Beneficiaries, Coverage, Entry, EntryKind, Item, Jurisdiction, PartyKind, Relation, Section, SectionData,
    Sections, ValidationContext, child_cover::check_child_cover, person_fields::OWNER_RELATION,
    rule_violation::RuleViolation,
};
use crate::error::ValidationError;

/// A reference to the data of each section, whether saved or proposed.
#[derive(Clone, Copy)]
pub(super) struct SectionRefs<'a> {
    pub basic: &'a Basic,
    pub beneficiaries: &'a Beneficiaries,
    pub coverage: &'a Coverage,
}

impl<'a> SectionRefs<'a> {
    /// Returns references to the data of `sections`.
    pub fn from_sections(sections: &'a Sections) -> Self {
        Self {
            basic: &sections.basic.data,
            beneficiaries: &sections.beneficiaries.data,
            coverage: &sections.coverage.data,
        }
    }

    /// Returns these references with `data` in place of its section.
    pub fn with_section(self, data: &'a SectionData) -> Self {
        match data {
            SectionData::Basic(basic) => Self { basic, ..self },
            SectionData::Beneficiaries(beneficiaries) => Self { beneficiaries, ..self },
            SectionData::Coverage(coverage) => Self { coverage, ..self },
        }
    }

    /// Returns the violations of the cross-section rules. `context.today` is the date on which the change takes effect.
    pub fn list_rule_violations(self, context: ValidationContext) -> Vec<RuleViolation> {
        let mut violations = Vec::new();
        for item in &self.coverage.items {
            violations.extend(self.check_cover_starts_after_birth(item));
        }
        for entry in &self.beneficiaries.entries {
            violations.extend(self.check_beneficiary_is_not_insured(entry));
        }
        violations.extend(self.check_insured_is_person());
        if context.jurisdiction == Jurisdiction::China {
            violations.extend(check_child_cover(self.basic, self.coverage, context));
            for entry in &self.beneficiaries.entries {
                violations.extend(self.check_employer_policy_beneficiary(entry));
            }
        }
        violations
    }

    /// Whether a change of beneficiaries needs the insured's consent.
    pub fn needs_insured_consent(self, context: ValidationContext) -> bool {
        context.jurisdiction == Jurisdiction::China && self.basic.insured.is_some()
    }

    fn check_cover_starts_after_birth(self, item: &Item) -> Option<RuleViolation> {
        let days_before_birth = (self.basic.get_insured().born_on? - item.starts_on).num_days();
        if days_before_birth <= 0 {
            return None;
        }
        let error = ValidationError::CoverBeforeBirth {
            plan: item.plan.clone(),
        };
        let violation = RuleViolation::new(Section::Coverage, Some(item.id), "starts_on", error)
            .with_location(Section::Basic, &self.basic.get_insured_field("born_on"))
            .with_severity(days_before_birth);
        Some(violation)
    }

    fn check_beneficiary_is_not_insured(self, entry: &Entry) -> Option<RuleViolation> {
        let insured = self.basic.get_insured();
        let are_both_persons = insured.kind == PartyKind::Person && entry.kind == EntryKind::Person;
        if !are_both_persons || !insured.to_person().is_same_person(&entry.to_person()) {
            return None;
        }
        let has_both_identities = insured.identity.is_some() && entry.identity.is_some();
        let insured_field = if has_both_identities { "identity.number" } else { "name" };
        let error = ValidationError::BeneficiaryIsInsured {
            name: entry.name.clone(),
        };
        let violation = RuleViolation::new(Section::Beneficiaries, Some(entry.id), "name", error)
            .with_location(Section::Basic, &self.basic.get_insured_field(insured_field));
        Some(violation)
    }

    fn check_insured_is_person(self) -> Option<RuleViolation> {
        let has_life_cover = self.coverage.items.iter().any(|item| item.kind.is_life_cover());
        if self.basic.get_insured().kind == PartyKind::Person || !has_life_cover {
            return None;
        }
        let kind_field = self.basic.get_insured_field("kind");
        let violation = RuleViolation::new(Section::Basic, None, &kind_field, ValidationError::InsuredNotPerson)
            .with_location(Section::Coverage, Coverage::SCHEMA.list_name);
        Some(violation)
    }

    /// A policy that an employer owns may name only the insured's close relatives.
    fn check_employer_policy_beneficiary(self, entry: &Entry) -> Option<RuleViolation> {
        let is_close_relative = entry.kind == EntryKind::Person && entry.relation.is_close_relative();
        if self.basic.owner_relation != Relation::Employer || is_close_relative {
            return None;
        }
        let error = ValidationError::NotCloseRelative {
            name: entry.name.clone(),
        };
        let violation = RuleViolation::new(Section::Beneficiaries, Some(entry.id), "relation", error)
            .with_location(Section::Basic, OWNER_RELATION)
            .with_subject(&entry.name);
        Some(violation)
    }
}
