//! The edits that a user can make to a draft.

use super::Draft;
use crate::{
    form::{FieldPath, MergeConflict, MergeSide, Row, RowId},
    policy::Intake,
};

/// One edit of a draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    SetText(FieldPath, String),
    AddRow(Row),
    RemoveRow(RowId),
    /// Records (`true`) or withdraws the consent of the irrevocable beneficiary in this row.
    Consent(RowId, bool),
    /// Records the consent of the insured with this name, or withdraws it for `None`.
    InsuredConsent(Option<String>),
    Reason(String),
    /// Sets the effective date. If it is in the future, the change is scheduled.
    EffectiveOn(String),
    Intake(Intake),
    /// The user has checked the premium against this version of the basic info.
    Confirm(i32),
    /// Resolves the conflict in favor of one side.
    Resolve(MergeConflict, MergeSide),
    /// The new state of the switch "The owner is the insured".
    OwnerIsInsured(bool),
    /// The changed name at this path is still the same person's.
    SamePerson(FieldPath),
    /// The name at `path` is a different person's. If it is in a row, the row gets `new_row_id`.
    DifferentPerson {
        path: FieldPath,
        new_row_id: RowId,
    },
}

impl Draft {
    /// Applies `input`. A consent applies to one exact change, so any edit of the form removes all consents.
    pub fn apply_input(&mut self, input: Input) {
        let previous_form = self.form.clone();
        self.mark_dirty();
        self.is_remote_copy = false;
        match input {
            Input::SetText(path, text) => self.form.set_text(&path, &text),
            Input::AddRow(row) => self.form.rows.push(row),
            Input::RemoveRow(row_id) => self.form.rows.retain(|row| row.id != row_id),
            Input::Consent(row_id, is_given) => {
                self.details.beneficiary_consents.retain(|id| *id != row_id);
                if is_given {
                    self.details.beneficiary_consents.push(row_id);
                }
            }
            Input::InsuredConsent(name) => {
                self.details.insured_consent = name.is_some();
                self.details.consenting_insured = name;
            }
            Input::Reason(text) => self.details.reason = text,
            Input::EffectiveOn(text) => {
                // `schedule` has no effect unless the date is in the future.
                self.details.schedule = !text.is_empty();
                self.details.effective_on = text;
            }
            Input::Intake(intake) => self.details.intake = intake,
            Input::Confirm(version) => self.details.read_basic_version = Some(version),
            Input::Resolve(conflict, side) => self.resolve_conflict(&conflict, side),
            Input::OwnerIsInsured(true) => self.unite_owner_and_insured(),
            Input::OwnerIsInsured(false) => self.separate_owner_and_insured(),
            Input::SamePerson(path) => self.mark_name_checked(path),
            Input::DifferentPerson { path, new_row_id } => self.replace_person(path, new_row_id),
        }
        if self.form != previous_form {
            self.details.clear_consents();
        }
    }

    fn resolve_conflict(&mut self, conflict: &MergeConflict, side: MergeSide) {
        if let Some(index) = self.conflicts.iter().position(|unresolved| unresolved == conflict) {
            self.conflicts.remove(index);
            conflict.apply_resolution(side, &mut self.form);
        }
    }
}
