//! Keeps a person's details with that person when a user overwrites a name or transfers ownership.

use super::Draft;
use crate::{
    form::{FieldPath, FieldValues, Form, RowId},
    policy::{
        CheckedName, PartyKind, Relation, Section,
        person_fields::{INSURED_PREFIX, OWNER_PREFIX, OWNER_RELATION, PersonFields, is_owner_insured},
    },
};

/// The fields of a party or a beneficiary that describe the person, and not their position on the policy.
const PERSONAL_FIELDS: [&str; 11] = [
    "sex",
    "born_on",
    "identity.number",
    "phone",
    "email",
    "address",
    "occupation",
    "relation",
    "guardian",
    "irrevocable",
    "per_stirpes",
];

/// A name that overwrote a saved one, while details of the saved person are still in the form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameQuestion {
    /// The name field.
    pub path: FieldPath,
    pub saved_name: String,
    pub typed_name: String,
}

/// One party or row of a form, as it is saved and as it is edited.
struct PersonChange<'a> {
    name_path: FieldPath,
    saved: PersonFields<'a>,
    edited: PersonFields<'a>,
}

impl<'a> PersonChange<'a> {
    fn new(row_id: Option<RowId>, saved: PersonFields<'a>, edited: PersonFields<'a>) -> Self {
        Self {
            name_path: FieldPath::new(row_id, [edited.prefix, "name"].concat()),
            saved,
            edited,
        }
    }

    /// Returns the prefixed names of the personal fields that still have the saved person's values.
    fn list_inherited_fields(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for field in PERSONAL_FIELDS {
            if !self.saved.is_unchanged_in(self.edited, field) {
                continue;
            }
            fields.push([self.edited.prefix, field].concat());
            if field == "identity.number" {
                fields.push([self.edited.prefix, "identity.kind"].concat());
            }
        }
        fields
    }

    fn is_renamed(&self) -> bool {
        let has_names = !self.saved.get_text("name").is_empty() && !self.edited.get_text("name").trim().is_empty();
        has_names && !self.saved.has_same_name(self.edited)
    }
}

impl Draft {
    /// Returns the changed names for which the user has not yet answered whether it is the same person.
    pub fn list_name_questions(&self) -> Vec<NameQuestion> {
        let mut questions = Vec::new();
        for change in self.list_person_changes() {
            let edited_name = change.edited.get_text("name");
            let is_answer = |checked: &CheckedName| checked.path == change.name_path && checked.name == edited_name;
            if change.is_renamed()
                && !change.list_inherited_fields().is_empty()
                && !self.details.checked_names.iter().any(is_answer)
            {
                questions.push(NameQuestion {
                    saved_name: change.saved.get_text("name").to_owned(),
                    typed_name: edited_name.to_owned(),
                    path: change.name_path,
                });
            }
        }
        questions
    }

    /// Records that the user has answered the question about the name that is now at `path`.
    pub(super) fn mark_name_checked(&mut self, path: FieldPath) {
        let name = self.form.get_text(path.row, &path.field).to_owned();
        self.details.checked_names.retain(|checked| checked.path != path);
        self.details.checked_names.push(CheckedName { path, name });
    }

    /// Clears what the person named at `path` inherited from the saved one. A row also gets `new_row_id`, so that
    /// the history and merges show one beneficiary removed and another added.
    pub(super) fn replace_person(&mut self, path: FieldPath, new_row_id: RowId) {
        let changes = self.list_person_changes();
        let Some(change) = changes.iter().find(|change| change.name_path == path) else {
            return;
        };
        for field in change.list_inherited_fields() {
            self.form.set_text(&FieldPath::new(path.row, field), "");
        }
        if let Some(row) = self.form.rows.iter_mut().find(|row| Some(row.id) == path.row) {
            row.id = new_row_id;
            return;
        }
        let saved_relation = self.base.data.get_text(None, OWNER_RELATION);
        if self.form.get_text(None, OWNER_RELATION) == saved_relation && !is_owner_insured(&self.form) {
            self.form.values.set_text(OWNER_RELATION, "");
        }
        self.mark_name_checked(path);
        self.move_insured_to_owner();
    }

    /// Makes the owner the insured. If they are one person on the saved policy, this undoes a transfer of ownership.
    pub(super) fn unite_owner_and_insured(&mut self) {
        if is_owner_insured(&self.form) {
            return;
        }
        if self.is_saved_owner_insured() {
            self.swap_owner_and_insured();
        }
        self.form.values.set_text(OWNER_RELATION, Relation::Oneself.code());
        // A default kind that the user did not enter would make the form count as changed.
        let insured_fields = self
            .form
            .values
            .keys()
            .filter(|field| field.starts_with(INSURED_PREFIX));
        if insured_fields.eq(["insured.kind"]) {
            self.form.values.set_text("insured.kind", "");
        }
        self.move_insured_to_owner();
    }

    /// Makes the owner and the insured two parties. If they are one person on the saved policy, this transfers
    /// ownership: the saved person stays the insured, and the owner starts blank.
    pub(super) fn separate_owner_and_insured(&mut self) {
        if !is_owner_insured(&self.form) {
            return;
        }
        if self.is_saved_owner_insured() {
            let change = self.build_owner_change();
            if change.is_renamed() {
                // The user entered the new owner's name first.
                for field in change.list_inherited_fields() {
                    self.form.values.set_text(&field, "");
                }
                copy_party(&self.base.data, OWNER_PREFIX, &mut self.form.values, INSURED_PREFIX);
            } else {
                self.swap_owner_and_insured();
            }
        }
        self.form.values.set_text(OWNER_RELATION, "");
        for field in ["owner.kind", "insured.kind"] {
            if self.form.get_text(None, field).is_empty() {
                self.form.values.set_text(field, PartyKind::Person.code());
            }
        }
    }

    /// Whether the base has an owner, who is the insured. The base of a new policy has none.
    fn is_saved_owner_insured(&self) -> bool {
        let base = &self.base.data;
        is_owner_insured(base) && !PersonFields::from_owner(base).get_text("name").is_empty()
    }

    fn swap_owner_and_insured(&mut self) {
        let previous_form = self.form.clone();
        copy_party(&previous_form, OWNER_PREFIX, &mut self.form.values, INSURED_PREFIX);
        copy_party(&previous_form, INSURED_PREFIX, &mut self.form.values, OWNER_PREFIX);
    }

    /// If the owner is the insured and was renamed to the insured's name, the insured took over ownership. Their
    /// details then replace those of the former owner, except for the fields that the user edited.
    fn move_insured_to_owner(&mut self) {
        let change = self.build_owner_change();
        let insured = PersonFields {
            values: &self.form.values,
            prefix: INSURED_PREFIX,
        };
        if !is_owner_insured(&self.form) || !change.is_renamed() || !change.edited.has_same_name(insured) {
            return;
        }
        let inherited_fields = change.list_inherited_fields();
        let previous_form = self.form.clone();
        copy_party(&previous_form, INSURED_PREFIX, &mut self.form.values, OWNER_PREFIX);
        for (field, text) in previous_form.values.iter() {
            if field.starts_with(OWNER_PREFIX) && field != "owner.kind" && !inherited_fields.contains(field) {
                self.form.values.set_text(field, text);
            }
        }
        self.mark_name_checked(FieldPath::new(None, "owner.name"));
    }

    fn build_owner_change(&self) -> PersonChange<'_> {
        PersonChange::new(
            None,
            PersonFields::from_owner(&self.base.data),
            PersonFields::from_owner(&self.form),
        )
    }

    /// Pairs each party and each edited beneficiary with the saved person whom they are compared with.
    fn list_person_changes(&self) -> Vec<PersonChange<'_>> {
        let base = &self.base.data;
        let form = &self.form;
        let mut changes = Vec::new();
        let is_ownership_transfer = is_owner_insured(base) && !is_owner_insured(form);
        if !is_ownership_transfer {
            changes.push(self.build_owner_change());
        }
        if !is_owner_insured(form) {
            changes.push(PersonChange::new(
                None,
                PersonFields::from_insured(base),
                PersonFields::from_insured(form),
            ));
        }
        let schema = Section::Beneficiaries.get_schema();
        if !(schema.is_applicable)(form, schema.list_name) {
            return changes;
        }
        for row in &form.rows {
            if let Some(saved_row) = base.find_row(row.id)
                && saved_row != row
            {
                let saved = PersonFields::from_row(&saved_row.values);
                changes.push(PersonChange::new(
                    Some(row.id),
                    saved,
                    PersonFields::from_row(&row.values),
                ));
            }
        }
        changes
    }
}

/// Replaces the party under `target_prefix` in `target` with the one under `source_prefix` in `source`.
fn copy_party(source: &Form, source_prefix: &str, target: &mut FieldValues, target_prefix: &str) {
    target.retain(|field, _| !field.starts_with(target_prefix));
    for (field, text) in source.values.iter() {
        if let Some(name) = field.strip_prefix(source_prefix) {
            target.set_text(&[target_prefix, name].concat(), text);
        }
    }
}
