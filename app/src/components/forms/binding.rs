//! The connection between a form's inputs and its draft.

use domain::{
    api::FieldError,
    editor::{Draft, Input},
    form::{FieldPath, FormSchema, RowId, Violation},
};
use leptos::prelude::*;

/// The signals that a form's inputs read, and the callback that they write to.
#[derive(Clone, Copy)]
pub struct FormBinding {
    pub schema: &'static FormSchema,
    /// The first segment of the form's field paths in the API. Empty if its fields are at the top level.
    pub path_prefix: &'static str,
    pub draft: Memo<Draft>,
    pub on_input: Callback<Input>,
    /// The result of validation in the browser.
    pub violations: Memo<Vec<Violation>>,
    /// The field errors of the last rejected request. The next input clears them.
    pub server_errors: Memo<Vec<FieldError>>,
    /// Whether the user has tried to save. Errors for missing values are hidden until then.
    pub was_submitted: RwSignal<bool>,
}

impl FormBinding {
    /// Sets the field `field_name` of `row` to `text`. `row` is `None` for a form-level field.
    pub(super) fn set_field(self, row: Option<RowId>, field_name: &str, text: &str) {
        let path = FieldPath::new(row, field_name);
        self.on_input.run(Input::SetText(path, text.to_owned()));
    }

    /// Returns a memo of whether the form-level field or list `field_name` applies to the draft.
    pub(super) fn create_applicability_memo(self, field_name: &'static str) -> Memo<bool> {
        Memo::new(move |_| (self.schema.is_applicable)(&self.draft.read().form, field_name))
    }
}
