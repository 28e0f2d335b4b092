//! Validates a group of rows as a new policy.

use chrono::{DateTime, Utc};
use domain::{
    error::ValidationError,
    form::MAX_ROWS,
    policy::{Header, Policy, Section, ValidationContext},
    values::{ParseInput, PolicyNumber},
};
use enum_map::EnumMap;

use super::{
    defaults::apply_new_policy_defaults,
    mapped_policy::{LocatedError, MappedPolicy},
    misplaced_identities::list_misplaced_identities,
    plan::ImportPlan,
    relations::find_impossible_relations,
    row_groups::{GroupKind, RowGroup},
};
use crate::infra::spreadsheet::SheetRow;

/// A group of rows, and the policy that it would add if none with its number exists.
///
/// It doesn't keep the forms, so the next policy reuses their memory while that is in the processor's cache.
pub(super) struct Candidate {
    pub rows: Vec<SheetRow>,
    /// The policy's key. `None` if the rows can neither add nor update a policy.
    pub key: Option<String>,
    /// `None` if the rows can't add a policy.
    pub new_policy: Option<Policy>,
    /// Why they can't add one, or else the new policy's warnings.
    pub errors: Vec<LocatedError>,
    /// Whether it is a row such as a total, and no policy.
    pub is_ignored: bool,
}

impl Candidate {
    /// Maps and validates the rows of `group`. Rules that depend on the date use `now`.
    pub fn from_group(group: RowGroup, plan: &ImportPlan, now: DateTime<Utc>) -> Self {
        let mut candidate = Self {
            rows: group.rows,
            key: None,
            new_policy: None,
            errors: Vec::new(),
            is_ignored: false,
        };
        if let GroupKind::IgnoredRow(issue) = group.kind {
            candidate.is_ignored = true;
            candidate.errors.push(LocatedError::for_policy(issue));
            return candidate;
        }

        let mut mapped = plan.map_rows(&candidate.rows, None);
        candidate.errors = std::mem::take(&mut mapped.errors);
        if matches!(group.kind, GroupKind::ScatteredPolicy) {
            let number_target = Some(plan.get_number_source().target);
            candidate
                .errors
                .push(LocatedError::new(0, number_target, ValidationError::NonContiguousRows));
        }
        if mapped.forms.sections.values().any(|form| form.rows.len() > MAX_ROWS) {
            candidate
                .errors
                .push(LocatedError::for_policy(ValidationError::TooMany { limit: MAX_ROWS }));
        }
        if !candidate.errors.is_empty() {
            return candidate;
        }

        let number = PolicyNumber::parse(mapped.forms.header.get_text(None, "number"));
        candidate.key = number.ok().map(|number| number.to_key());
        // This precedes the defaults, which move values to fields that have no column.
        for (section, form) in &mapped.forms.sections {
            for path in list_misplaced_identities(section, form) {
                let error = ValidationError::MisplacedIdentityNumber;
                candidate.errors.push(mapped.locate_error(Some(section), &path, error));
            }
        }
        apply_new_policy_defaults(&mut mapped.forms);
        match validate_policy(&mapped, plan, now) {
            Ok((policy, warnings)) if candidate.errors.is_empty() => {
                candidate.new_policy = Some(policy);
                candidate.errors = warnings;
            }
            Ok(_) => {}
            Err(errors) => candidate.errors.extend(errors),
        }
        candidate
    }
}

/// Returns the policy with a warning for each rule that it breaks, or else the errors that reject it.
fn validate_policy(
    mapped: &MappedPolicy,
    plan: &ImportPlan,
    now: DateTime<Utc>,
) -> Result<(Policy, Vec<LocatedError>), Vec<LocatedError>> {
    let (header, header_violations) = Header::parse_form(&mapped.forms.header);
    let context = ValidationContext::new(header.jurisdiction, header.currency, now);
    let mut errors: Vec<LocatedError> = mapped.locate_violations(None, header_violations).collect();
    let sections = EnumMap::from_fn(|section: Section| {
        let parsed = section.parse_form(&mapped.forms.sections[section], None, context);
        errors.extend(mapped.locate_violations(Some(section), parsed.violations));
        parsed.data
    });
    let policy = match Policy::from_sections(header, sections) {
        Some(policy) if errors.is_empty() => policy,
        _ => return Err(errors),
    };
    if policy.sections.coverage.data.items.is_empty() {
        return Err(vec![LocatedError::for_policy(ValidationError::ExactlyOneBaseRequired)]);
    }

    let mut warnings = Vec::new();
    let rule_violations = policy.list_violations(context).into_iter();
    for (section, violation) in rule_violations.chain(find_impossible_relations(&policy)) {
        let located = mapped.locate_violation(Some(section), violation);
        if is_fatal_violation(&located.error, plan) {
            errors.push(located);
        } else {
            warnings.push(located);
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((policy, warnings))
}

/// Returns whether a broken rule rejects the policy. Any other is a warning.
fn is_fatal_violation(error: &ValidationError, plan: &ImportPlan) -> bool {
    match error {
        // A page could not display such a policy.
        ValidationError::BadRank { .. } | ValidationError::NotApplicable => true,
        // It suggests a column that is mapped from the wrong side, which an export's never is.
        ValidationError::ImpossibleRelation => !plan.is_for_export(),
        _ => false,
    }
}
