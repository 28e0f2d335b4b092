//! The state of one row's fields, or of the form-level fields. A keystroke wakes only the inputs of its own group.

use domain::{
    error::ValidationError,
    form::{FieldLevel, FieldValues, RowId},
    i18n::Language,
};
use leptos::prelude::*;

use super::{binding::FormBinding, change_signal::create_change_signal};
use crate::browser::island_context::use_language;

/// The fields of one row, or the form-level fields if `row` is `None`.
#[derive(Clone, Copy)]
pub struct FieldGroup {
    pub(super) binding: FormBinding,
    pub(super) row: Option<RowId>,
    state: ReadSignal<GroupState>,
}

#[derive(PartialEq)]
struct GroupState {
    values: FieldValues,
    /// The name and the error message of each invalid field.
    errors: Vec<(&'static str, String)>,
}

impl FieldGroup {
    /// Returns the group of `row` in the form of `binding`.
    pub fn new(binding: FormBinding, row: Option<RowId>) -> Self {
        let language = use_language();
        let state = create_change_signal(move || GroupState {
            values: binding.draft.read().form.get_values(row).cloned().unwrap_or_default(),
            errors: list_field_errors(binding, row, language),
        });
        Self { binding, row, state }
    }

    /// Sets the field `field_name` to `text`.
    pub(super) fn set_field(self, field_name: &str, text: &str) {
        self.binding.set_field(self.row, field_name, text);
    }

    /// Returns a memo of the text of the field `field_name`.
    pub(super) fn create_text_memo(self, field_name: &'static str) -> Memo<String> {
        Memo::new(move |_| self.state.read().values.get_text(field_name).to_owned())
    }

    /// Returns a memo of the error message of the field `field_name`.
    pub(super) fn create_error_memo(self, field_name: &'static str) -> Memo<Option<String>> {
        Memo::new(move |_| {
            let state = self.state.read();
            let (_, message) = state.errors.iter().find(|(name, _)| *name == field_name)?;
            Some(message.clone())
        })
    }
}

/// Returns the name and the message of each invalid field of `row`. A violation takes precedence over a server error.
fn list_field_errors(binding: FormBinding, row: Option<RowId>, language: Language) -> Vec<(&'static str, String)> {
    let violations = binding.violations.read();
    let server_errors = binding.server_errors.read();
    let was_submitted = binding.was_submitted.get();

    let mut errors = Vec::new();
    for field in binding.schema.get_fields(FieldLevel::from_row(row)) {
        let violation = violations
            .iter()
            .find(|violation| violation.path.row == row && violation.path.field == field.name);
        if let Some(violation) = violation
            && (was_submitted || !is_missing_value(&violation.error))
        {
            errors.push((field.name, violation.error.format_message(language)));
            continue;
        }
        let server_error = server_errors
            .iter()
            .find(|error| error.row == row && parse_field_name(&error.path, binding.path_prefix) == Some(field.name));
        if let Some(error) = server_error {
            errors.push((field.name, error.message.clone()));
        }
    }
    errors
}

fn is_missing_value(error: &ValidationError) -> bool {
    matches!(
        error,
        ValidationError::Required | ValidationError::InsuredConsentNeeded | ValidationError::ReasonForNewInsured
    )
}

/// Returns the field name in `path`, such as `share` in `beneficiaries.entries[1].share`, or `None` if `path` does not
/// start with `path_prefix`.
fn parse_field_name<'a>(path: &'a str, path_prefix: &str) -> Option<&'a str> {
    let relative_path = path.strip_prefix(path_prefix)?.trim_start_matches('.');
    relative_path.rsplit("].").next()
}
