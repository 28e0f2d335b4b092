//! What one endorsement changed in one section, as an edit that can be applied to another state of that section.

use crate::{
    form::{Form, Violation, merge_forms},
    policy::{Section, SectionData, Status, compute_differences, format_field_name, list_changed_fields},
};

/// The difference between two unmasked states of a section.
#[derive(Clone, Debug)]
pub struct SectionPatch {
    before: SectionData,
    after: SectionData,
    before_form: Form,
    after_form: Form,
}

impl SectionPatch {
    /// Returns the patch from `before` to `after`, which must belong to the same section.
    pub fn new(before: SectionData, after: SectionData) -> Self {
        Self {
            before_form: before.to_form(),
            after_form: after.to_form(),
            before,
            after,
        }
    }

    pub(super) fn get_section(&self) -> Section {
        self.after.get_section()
    }

    /// Returns `form` with this patch's fields and rows changed.
    pub(super) fn apply_to_form(&self, form: &Form) -> Form {
        let mut patched = merge_forms(&self.before_form, form, &self.after_form).form;
        // The merge appends an added row. It belongs before the first of its successors that `patched` has.
        for (index, row) in self.after_form.rows.iter().enumerate().rev() {
            if self.before_form.find_row(row.id).is_some() {
                continue;
            }
            patched.rows.retain(|patched_row| patched_row.id != row.id);
            let successor_index = self.after_form.rows[index + 1..]
                .iter()
                .find_map(|successor| patched.rows.iter().position(|other| other.id == successor.id));
            let insertion_index = successor_index.unwrap_or(patched.rows.len());
            patched.rows.insert(insertion_index, row.clone());
        }
        patched
    }

    /// Whether this patch and `other`, both applied to `form`, change the same field or a group of dependent fields.
    pub(super) fn conflicts_with(&self, other: &Self, form: &Form) -> bool {
        let own_fields = self.list_fields();
        if other.list_fields().iter().any(|field| own_fields.contains(field)) {
            return true;
        }
        let remote = other.apply_to_form(form);
        let local = self.apply_to_form(form);
        let merged = self.get_section().merge_forms(form, &remote, &local, &[]);
        !merged.conflicts.is_empty()
    }

    /// Returns a violation for each change of this patch that `status` forbids.
    pub(super) fn list_status_violations(&self, status: Status) -> Vec<Violation> {
        let differences = compute_differences(self.get_section(), &self.before_form, &self.after_form);
        status.validate_change(&self.before, &self.after, &differences)
    }

    /// Returns the names of the changed fields, including every field of an added or removed row.
    fn list_fields(&self) -> Vec<String> {
        let section = self.get_section();
        let mut fields = list_changed_fields(section, &self.before_form, &self.after_form);
        // The inverse patch removes each added row, and so names it by its id. Rows with equal titles are independent.
        fields.extend(list_changed_fields(section, &self.after_form, &self.before_form));
        let title_prefix = format_field_name(section, None, "added/");
        fields.retain(|field| !field.starts_with(&title_prefix));
        fields
    }
}
