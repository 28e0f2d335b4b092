//! Merges two changes to a section. Fields that depend on each other conflict as a group, because a
//! field-by-field merge would hide one side's edit or attach it to a different person.

use super::{
    Section,
    person_fields::{INSURED_PREFIX, OWNER_PREFIX, OWNER_RELATION, PersonFields, PersonMatch, is_owner_insured},
};
use crate::form::{FieldScope, Form, GroupConflict, MergeConflict, MergeResult, merge_forms};

/// Fields whose meaning one change can alter for all of them.
struct FieldGroup {
    /// See [`FieldScope`].
    prefixes: &'static [&'static str],
    /// Whether `side` changed the meaning of what `other_side` edited, other than by hiding or showing a field.
    is_redefined: fn(base: &Form, side: &Form, other_side: &Form) -> bool,
    /// Whether hiding or showing one of the fields also redefines the group.
    depends_on_visibility: bool,
}

/// A group comes before those that it contains.
const BASIC_GROUPS: &[FieldGroup] = &[
    FieldGroup {
        prefixes: &[FieldScope::WHOLE_FORM],
        is_redefined: moves_person_between_roles,
        depends_on_visibility: false,
    },
    FieldGroup {
        prefixes: &[OWNER_PREFIX, OWNER_RELATION],
        is_redefined: |base, side, _| replaces_owner(base, side),
        depends_on_visibility: true,
    },
    FieldGroup {
        prefixes: &[INSURED_PREFIX, OWNER_RELATION],
        is_redefined: |base, side, _| replaces_insured(base, side),
        depends_on_visibility: true,
    },
];
const BENEFICIARY_GROUPS: &[FieldGroup] = &[FieldGroup {
    prefixes: &[FieldScope::WHOLE_FORM],
    is_redefined: replaces_edited_beneficiary,
    depends_on_visibility: true,
}];
const COVERAGE_GROUPS: &[FieldGroup] = &[FieldGroup {
    prefixes: &[FieldScope::WHOLE_FORM],
    is_redefined: changes_frequency_of_edited_premium,
    depends_on_visibility: true,
}];

impl Section {
    /// Merges `remote` and `local`, which both derive from `base`. `open_conflicts` are unresolved ones from an
    /// earlier merge onto `base`; the result has those that still apply.
    pub fn merge_forms(
        self,
        base: &Form,
        remote: &Form,
        local: &Form,
        open_conflicts: &[MergeConflict],
    ) -> MergeResult {
        let mut merged = merge_forms(base, remote, local);
        let current_conflicts = open_conflicts.iter().filter(|conflict| conflict.is_current(remote));
        merged.conflicts.splice(..0, current_conflicts.cloned());

        // The local side of an open conflict differs from `base`, but is not a new edit.
        let mut local_edits = local.clone();
        for conflict in list_group_conflicts(open_conflicts) {
            conflict.scope.replace_fields(&mut local_edits, base);
        }
        for group in self.get_field_groups() {
            let scope = FieldScope::new(group.prefixes);
            let open_conflict = list_group_conflicts(open_conflicts).find(|conflict| conflict.scope == scope);
            if open_conflict.is_none() && !self.has_group_conflict(group, base, remote, &local_edits) {
                continue;
            }
            if self.extract_applicable_fields(&scope, remote) == self.extract_applicable_fields(&scope, local) {
                continue;
            }
            scope.replace_fields(&mut merged.form, local);
            merged.conflicts.retain(|conflict| !conflict.is_within_scope(&scope));
            let is_whole_form = scope.is_whole_form();
            merged.conflicts.push(MergeConflict::Group(GroupConflict {
                base: scope.extract_fields(open_conflict.map_or(base, |conflict| &conflict.base)),
                remote: scope.extract_fields(remote),
                scope,
            }));
            if is_whole_form {
                break;
            }
        }
        merged
    }

    fn get_field_groups(self) -> &'static [FieldGroup] {
        match self {
            Self::Basic => BASIC_GROUPS,
            Self::Beneficiaries => BENEFICIARY_GROUPS,
            Self::Coverage => COVERAGE_GROUPS,
        }
    }

    fn extract_applicable_fields(self, scope: &FieldScope, form: &Form) -> Form {
        scope.extract_fields(&self.get_schema().filter_applicable(form))
    }

    /// Whether both sides edited `group`, and one of them redefined it.
    fn has_group_conflict(self, group: &FieldGroup, base: &Form, remote: &Form, local: &Form) -> bool {
        let scope = FieldScope::new(group.prefixes);
        let base_fields = scope.extract_fields(base);
        if scope.extract_fields(remote) == base_fields || scope.extract_fields(local) == base_fields {
            return false;
        }
        let redefines_group = |side: &Form, other_side: &Form| {
            (group.is_redefined)(base, side, other_side)
                || (group.depends_on_visibility && self.changes_visibility(&scope, base, side))
        };
        redefines_group(remote, local) || redefines_group(local, remote)
    }

    /// Whether a field in `scope`, or the list of rows, applies in only one of `before` and `after`.
    fn changes_visibility(self, scope: &FieldScope, before: &Form, after: &Form) -> bool {
        let schema = self.get_schema();
        let names = schema.fields.iter().map(|field| field.name).chain([schema.list_name]);
        names
            .filter(|name| scope.contains(name))
            .any(|name| (schema.is_applicable)(before, name) != (schema.is_applicable)(after, name))
    }
}

fn list_group_conflicts(conflicts: &[MergeConflict]) -> impl Iterator<Item = &GroupConflict> {
    conflicts.iter().filter_map(|conflict| match conflict {
        MergeConflict::Group(group_conflict) => Some(group_conflict),
        _ => None,
    })
}

/// Whether `side` separated the owner from the insured, or made them one person while either side replaced the owner.
fn moves_person_between_roles(base: &Form, side: &Form, other_side: &Form) -> bool {
    is_owner_insured(base) != is_owner_insured(side)
        && (is_owner_insured(base) || replaces_owner(base, side) || replaces_owner(base, other_side))
}

fn replaces_owner(base: &Form, side: &Form) -> bool {
    is_party_replaced(PersonFields::from_owner(base), PersonFields::from_owner(side))
}

fn replaces_insured(base: &Form, side: &Form) -> bool {
    is_party_replaced(PersonFields::from_insured(base), PersonFields::from_insured(side))
}

/// Whether `after` is a different party from `before`. With the same birth date, a new name and number are a
/// correction.
fn is_party_replaced(before: PersonFields<'_>, after: PersonFields<'_>) -> bool {
    before.compare_person(after) != PersonMatch::Same && !before.is_unchanged_in(after, "born_on")
}

/// Whether `side` put a different person in a row that `other_side` edited.
fn replaces_edited_beneficiary(base: &Form, side: &Form, other_side: &Form) -> bool {
    base.rows.iter().any(|base_row| {
        let (Some(row), Some(other_row)) = (side.find_row(base_row.id), other_side.find_row(base_row.id)) else {
            return false;
        };
        let person_match = PersonFields::from_row(&base_row.values).compare_person(PersonFields::from_row(&row.values));
        person_match == PersonMatch::Different && other_row != base_row && other_row != row
    })
}

/// Whether `side` changed the frequency while `other_side` entered a premium under a different frequency.
fn changes_frequency_of_edited_premium(base: &Form, side: &Form, other_side: &Form) -> bool {
    let is_premium_edited = other_side
        .rows
        .iter()
        .any(|row| row.get_text("premium") != base.get_text(Some(row.id), "premium"));
    let frequency = side.get_text(None, "frequency");
    is_premium_edited
        && frequency != base.get_text(None, "frequency")
        && frequency != other_side.get_text(None, "frequency")
}
