//! The reactive state of one section's form.

use domain::{
    api::FieldError,
    editor::{Draft, Input, NameQuestion},
    policy::{ParsedSection, Section, ValidationContext},
};
use leptos::prelude::*;

use super::binding::FormBinding;

/// A section's form, which is parsed and validated after every input.
#[derive(Clone, Copy)]
pub struct SectionForm {
    pub section: Section,
    pub binding: FormBinding,
    pub parsed_section: Memo<ParsedSection>,
    pub validation_context: Memo<ValidationContext>,
    /// The user must answer these before the form can be saved.
    pub name_questions: Memo<Vec<NameQuestion>>,
}

impl SectionForm {
    /// Returns the form of `section`. `parsed_section` must be derived from `draft`.
    pub fn new(
        section: Section,
        draft: Memo<Draft>,
        parsed_section: Memo<ParsedSection>,
        validation_context: Memo<ValidationContext>,
        on_input: Callback<Input>,
        server_errors: Memo<Vec<FieldError>>,
        was_submitted: RwSignal<bool>,
    ) -> Self {
        let binding = FormBinding {
            schema: section.get_schema(),
            path_prefix: section.code(),
            draft,
            on_input,
            violations: Memo::new(move |_| parsed_section.read().violations.clone()),
            server_errors,
            was_submitted,
        };
        Self {
            section,
            binding,
            parsed_section,
            validation_context,
            name_questions: Memo::new(move |_| draft.read().list_name_questions()),
        }
    }
}
