//! Validates a change against the whole policy. The browser does so after every keystroke, and the server again
//! before the save commits.

use chrono::NaiveDate;
use enum_map::EnumMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Difference, EndorsementDetails, Entry, Intake, ParsedSection, Policy, PremiumChange, Section, SectionData,
    ValidationContext, compute_differences,
    cross_section_rules::SectionRefs,
    effective_date::EFFECTIVE_ON_FIELD,
    person_fields::{is_insured_replaced, is_owner_replaced},
    rule_violation::{RuleViolation, retain_introduced},
};
use crate::{
    error::ValidationError,
    form::{FieldPath, Form, FormReader, RowId, Violation},
    values::Money,
};

/// The effects of a change, and the consents that it needs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Summary")]
pub struct ChangeSummary {
    pub differences: Vec<Difference>,
    /// The change in premium per installment, or per year if the frequency changes.
    pub premium_difference: Money,
    /// The premium before and after. Present if the coverage changes.
    #[serde(default)]
    pub premium: Option<PremiumChange>,
    /// Whether a different person becomes the insured, which requires a reason.
    #[serde(default)]
    pub replaces_insured: bool,
    pub needs_insured_consent: bool,
    /// The name of the insured who must consent, if `needs_insured_consent` is true.
    #[serde(default)]
    pub consenting_insured: Option<String>,
    /// The irrevocable beneficiaries who must consent.
    pub needs_consent_of: Vec<Consenter>,
}

/// An irrevocable beneficiary whose consent a change needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Consenter {
    /// The row id to send in `beneficiary_consents`.
    pub id: RowId,
    pub name: String,
}

/// The parsed data, the effects and the violations of a change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValidationResult {
    /// One for each validated form, in the same order.
    pub parsed_sections: Vec<ParsedSection>,
    /// The sections whose data differs from the saved data.
    pub changed_sections: Vec<Section>,
    pub summary: ChangeSummary,
    pub effective_on: NaiveDate,
    /// Whether the details give `effective_on`. Otherwise it is the default for a change that commits now.
    pub has_explicit_date: bool,
    /// Whether `effective_on` is in the future, so that the change waits for that date.
    pub is_scheduled: bool,
    pub reason: Option<String>,
    /// The intake, in the stored spellings.
    pub intake: Intake,
    /// The violations in the endorsement details. Those in a section are in `parsed_sections`.
    pub violations: Vec<Violation>,
}

impl ValidationResult {
    /// Whether neither the details nor any section has a violation.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty() && self.parsed_sections.iter().all(|parsed| parsed.violations.is_empty())
    }
}

impl Policy {
    /// Validates `forms` as the next state of their sections, together with `details`. A backdated change must also
    /// pass [`super::BackdatedChange::replay_history`].
    pub fn validate_change(
        &self,
        forms: &[(Section, Form)],
        details: &EndorsementDetails,
        context: ValidationContext,
    ) -> ValidationResult {
        let mut validator = ChangeValidator {
            policy: self,
            details,
            context,
            replaces_owner: false,
            result: ValidationResult::default(),
        };
        for (section, form) in forms {
            validator.validate_section(*section, form);
        }
        validator.parse_details();
        validator.compute_premium_change();
        validator.check_insured_consent();
        validator.check_beneficiary_consents();
        validator.check_cross_section_rules();
        validator.result
    }

    /// Returns the violations of the policy as it is stored.
    pub fn list_violations(&self, context: ValidationContext) -> Vec<(Section, Violation)> {
        let sections = SectionRefs::from_sections(&self.sections);
        let mut rule_violations = Vec::new();
        for section in Section::ALL {
            rule_violations.extend(match section {
                Section::Basic => sections.basic.list_rule_violations(context),
                Section::Beneficiaries => sections.beneficiaries.list_rule_violations(context),
                Section::Coverage => sections.coverage.list_rule_violations(context),
            });
        }
        rule_violations.extend(sections.list_rule_violations(context));
        let mut violations = Vec::new();
        for rule_violation in rule_violations {
            violations.extend(rule_violation.into_violation(&Section::ALL));
        }
        violations.extend(self.find_child_currency_warning(context));
        violations
    }
}

/// The state of one call of [`Policy::validate_change`]. Each step adds to `result`.
struct ChangeValidator<'a> {
    policy: &'a Policy,
    details: &'a EndorsementDetails,
    context: ValidationContext,
    replaces_owner: bool,
    result: ValidationResult,
}

impl ChangeValidator<'_> {
    fn validate_section(&mut self, section: Section, form: &Form) {
        let saved = self.policy.sections.get_section(section).data;
        let mut parsed = section.validate_form(form, Some(&saved), &self.details.beneficiary_consents, self.context);
        let saved_form = saved.to_form();
        let proposed_form = parsed.to_normalized_form(form);
        let differences = compute_differences(section, &saved_form, &proposed_form);
        if parsed.data != saved {
            self.result.changed_sections.push(section);
            // What the status forbids comes first, because fixing the other violations would not help.
            let status_violations = self.policy.status.validate_change(&saved, &parsed.data, &differences);
            parsed.violations.splice(..0, status_violations);
            if section == Section::Basic {
                self.replaces_owner = is_owner_replaced(&saved_form, &proposed_form);
                self.result.summary.replaces_insured = is_insured_replaced(&saved_form, &proposed_form);
            }
        }
        self.result.summary.differences.extend(differences);
        self.result.parsed_sections.push(parsed);
    }

    /// Parses the reason, the effective date and the intake.
    fn parse_details(&mut self) {
        let form = Form::new(&[
            ("reason", &self.details.reason),
            (EFFECTIVE_ON_FIELD, &self.details.effective_on),
        ]);
        let result = &mut self.result;
        let mut reader = FormReader::new(&form.values, None, &mut result.violations);
        result.reason = reader.read_optional("reason");
        if result.summary.replaces_insured && reader.get_text("reason").is_empty() {
            reader.reject_field("reason", ValidationError::ReasonForNewInsured);
        }
        let date = self
            .policy
            .read_effective_date(&mut reader, self.details, &result.changed_sections, self.context);
        result.effective_on = date.effective_on;
        result.has_explicit_date = date.is_explicit;
        result.is_scheduled = date.is_scheduled;

        let (intake, intake_violations) = self.details.intake.validate(self.context);
        result.intake = intake;
        result.violations.extend(intake_violations);
    }

    fn compute_premium_change(&mut self) {
        let currency = self.context.currency;
        let mut difference = Money::default();
        if self.result.changed_sections.contains(&Section::Coverage) {
            let saved = self.get_saved_sections().coverage;
            let proposed = self.get_proposed_sections().coverage;
            let premium = PremiumChange::from_coverages(saved, proposed, self.result.effective_on, currency);
            difference = premium.get_difference();
            self.result.summary.premium = Some(premium);
        }
        self.result.summary.premium_difference = difference.rescale_to_currency(currency);
    }

    fn check_insured_consent(&mut self) {
        let saved = self.get_saved_sections();
        let proposed = self.get_proposed_sections();
        let needs_consent = self.result.changed_sections.contains(&Section::Beneficiaries)
            && (saved.needs_insured_consent(self.context) || proposed.needs_insured_consent(self.context));
        if !needs_consent {
            return;
        }
        let insured_name = saved.basic.get_insured().name.clone();
        if !self.details.has_consent_of_insured(&insured_name) {
            self.reject_detail("insured_consent", ValidationError::InsuredConsentNeeded);
        }
        self.result.summary.needs_insured_consent = true;
        self.result.summary.consenting_insured = Some(insured_name);
    }

    /// Lists the irrevocable beneficiaries who must consent: all of them if the owner or the insured is replaced.
    /// In any other case, the beneficiaries section reports a missing consent itself.
    fn check_beneficiary_consents(&mut self) {
        let replaces_party = self.replaces_owner || self.result.summary.replaces_insured;
        let saved = self.get_saved_sections().beneficiaries;
        let entries: Vec<&Entry> = if replaces_party {
            saved.entries.iter().filter(|entry| entry.irrevocable).collect()
        } else {
            self.get_proposed_sections()
                .beneficiaries
                .list_entries_needing_consent(saved)
        };
        let consenters: Vec<Consenter> = entries.into_iter().map(Consenter::from_entry).collect();
        for Consenter { id, name } in &consenters {
            if replaces_party && !self.details.beneficiary_consents.contains(id) {
                self.reject_detail(
                    "beneficiary_consents",
                    ValidationError::ConsentNeeded { name: name.clone() },
                );
            }
        }
        self.result.summary.needs_consent_of = consenters;
    }

    fn check_cross_section_rules(&mut self) {
        let mut violations = self.list_introduced_violations(self.result.effective_on);
        // A backdated change is also validated as of today. Otherwise a violation that existed on its effective date
        // would permit a new one today.
        if violations.is_empty() && !self.result.is_scheduled && self.result.effective_on != self.context.today {
            violations = self.list_introduced_violations(self.context.today);
        }
        add_violations(
            violations,
            &self.result.changed_sections,
            &mut self.result.parsed_sections,
        );
    }

    /// Returns the cross-section violations that the change introduces or worsens as of `date`.
    fn list_introduced_violations(&self, date: NaiveDate) -> Vec<RuleViolation> {
        let context = ValidationContext {
            today: date,
            ..self.context
        };
        let list_existing = || self.get_saved_sections().list_rule_violations(context);
        retain_introduced(
            self.get_proposed_sections().list_rule_violations(context),
            &list_existing,
        )
    }

    fn get_saved_sections(&self) -> SectionRefs<'_> {
        SectionRefs::from_sections(&self.policy.sections)
    }

    fn get_proposed_sections(&self) -> SectionRefs<'_> {
        let mut sections = self.get_saved_sections();
        for parsed in &self.result.parsed_sections {
            sections = sections.with_section(&parsed.data);
        }
        sections
    }

    fn reject_detail(&mut self, field: &str, error: ValidationError) {
        self.result
            .violations
            .push(Violation::new(FieldPath::new(None, field), error));
    }
}

impl Consenter {
    fn from_entry(entry: &Entry) -> Self {
        Self {
            id: entry.id,
            name: entry.name.clone(),
        }
    }
}

/// Parses and validates the `forms` of a new policy, including the cross-section rules.
pub fn validate_new_policy(
    forms: &EnumMap<Section, Form>,
    context: ValidationContext,
) -> EnumMap<Section, ParsedSection> {
    let mut parsed_sections =
        EnumMap::from_fn(|section: Section| section.validate_form(&forms[section], None, &[], context));
    if let [
        SectionData::Basic(basic),
        SectionData::Beneficiaries(beneficiaries),
        SectionData::Coverage(coverage),
    ] = parsed_sections.as_array().each_ref().map(|parsed| &parsed.data)
    {
        let sections = SectionRefs {
            basic,
            beneficiaries,
            coverage,
        };
        let violations = sections.list_rule_violations(context);
        add_violations(violations, &Section::ALL, parsed_sections.as_mut_slice());
    }
    parsed_sections
}

/// Adds each of `violations` at its first location in `changed_sections`. A field reports one violation at a time,
/// and a list reports all of its own.
fn add_violations(violations: Vec<RuleViolation>, changed_sections: &[Section], parsed_sections: &mut [ParsedSection]) {
    for rule_violation in violations {
        let Some((section, violation)) = rule_violation.into_violation(changed_sections) else {
            continue;
        };
        let Some(parsed) = parsed_sections
            .iter_mut()
            .find(|parsed| parsed.data.get_section() == section)
        else {
            continue;
        };
        let is_at_list = violation.path.field == section.get_schema().list_name;
        if is_at_list || !parsed.has_violation_at(&violation.path) {
            parsed.violations.push(violation);
        }
    }
}
