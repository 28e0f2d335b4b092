//! Finds relations that birth dates rule out, as happens when a column states them from the other side.

use chrono::NaiveDate;
use domain::{
    error::ValidationError,
    form::{FieldPath, Violation},
    policy::{Policy, Relation, Section},
};

/// Returns a violation for each owner or beneficiary who is the insured's descendant but no younger, or the
/// insured's ancestor but no older.
pub(super) fn find_impossible_relations(policy: &Policy) -> Vec<(Section, Violation)> {
    let basic = &policy.sections.basic.data;
    let Some(insured_born_on) = basic.get_insured().born_on else {
        return Vec::new();
    };
    let is_impossible = |relation: Relation, born_on: Option<NaiveDate>| match (relation, born_on) {
        (Relation::Child | Relation::Grandchild, Some(born_on)) => born_on <= insured_born_on,
        (Relation::Parent | Relation::Grandparent, Some(born_on)) => born_on >= insured_born_on,
        _ => false,
    };

    let mut violations = Vec::new();
    if is_impossible(basic.owner_relation, basic.owner.born_on) {
        let path = FieldPath::new(None, "owner_relation");
        violations.push((
            Section::Basic,
            Violation::new(path, ValidationError::ImpossibleRelation),
        ));
    }
    for entry in &policy.sections.beneficiaries.data.entries {
        if is_impossible(entry.relation, entry.born_on) {
            let path = FieldPath::new(Some(entry.id), "relation");
            violations.push((
                Section::Beneficiaries,
                Violation::new(path, ValidationError::ImpossibleRelation),
            ));
        }
    }
    violations
}
