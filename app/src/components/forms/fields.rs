//! A form's fields, each with its label, its control and its error message.

use domain::{
    form::{Field, FieldLevel, FieldType},
    i18n::Language,
};
use leptos::prelude::*;

use super::{
    control::{Choices, Control},
    field_group::FieldGroup,
};
use crate::{
    browser::island_context::use_language,
    widgets::{render_reactive_text, render_reactive_view},
};

impl FieldGroup {
    /// Renders the field `field_name`, or nothing if the schema has no such field. A form-level field is hidden while
    /// it does not apply.
    pub(super) fn render_field(self, field_name: &str) -> AnyView {
        self.render_field_with_choices(field_name, None)
    }

    /// Renders each of `field_names`.
    pub(super) fn render_fields(self, field_names: &[&str]) -> Vec<AnyView> {
        field_names.iter().map(|name| self.render_field(name)).collect()
    }

    /// Renders all the group's fields, in the schema's order.
    pub fn render_all_fields(self) -> Vec<AnyView> {
        let fields = self.binding.schema.get_fields(FieldLevel::from_row(self.row));
        fields.iter().map(|field| self.render_field(field.name)).collect()
    }

    /// Renders the field `field_name`. If `choices` is given, the control is a select whatever the field's type.
    pub(super) fn render_field_with_choices(self, field_name: &str, choices: Option<Choices>) -> AnyView {
        let language = use_language();
        let Self { binding, row, .. } = self;
        let Some(field) = binding.schema.find_field(FieldLevel::from_row(row), field_name) else {
            return ().into_any();
        };
        let error = self.create_error_memo(field.name);
        let error_id = format!("{}-{}-{}", binding.path_prefix, row.unwrap_or_default(), field.name);
        let control = Control {
            group: self,
            field,
            error,
            error_id: error_id.clone(),
        };
        let error_message = render_error_message(error, error_id);

        let choices = choices.or_else(|| list_choices(field, language));
        let (class, control) = match (choices, field.field_type) {
            (Some(choices), _) => ("field", control.render_select(choices)),
            (None, FieldType::Boolean) => return render_boolean_field(control, error_message, language),
            (None, FieldType::Money | FieldType::Share | FieldType::Integer) => {
                ("field number", control.render_text_input(language))
            }
            (None, _) => ("field", control.render_text_input(language)),
        };
        let is_applicable = row.is_none().then(|| binding.create_applicability_memo(field.name));
        let is_hidden = is_applicable.map(|is_applicable| move || !is_applicable.get());
        view! {
            <div class=class data-field=field.name hidden=is_hidden>
                <label><span>{(field.label)(language)}</span>{control}</label>
                {error_message}
            </div>
        }
        .into_any()
    }
}

/// Renders a read-only field that shows the computed `text`.
pub(super) fn render_derived_field(label: &'static str, text: Memo<String>) -> AnyView {
    view! {
        <div class="field number derived">
            <span>{label}</span>
            <output>{render_reactive_text(move || text.get())}</output>
        </div>
    }
    .into_any()
}

fn render_boolean_field(control: Control, error_message: AnyView, language: Language) -> AnyView {
    view! { <div class="field boolean">{control.render_checkbox(language)}{error_message}</div> }.into_any()
}

fn render_error_message(error: Memo<Option<String>>, id: String) -> AnyView {
    let message = render_reactive_view(move || error.get().map(IntoAny::into_any));
    view! { <small class="error" id=id>{message}</small> }.into_any()
}

/// Returns a blank choice and the options of `field`, or `None` if it is not a choice field.
fn list_choices(field: &Field, language: Language) -> Option<Choices> {
    let FieldType::Choice(list_options) = field.field_type else {
        return None;
    };
    let mut choices = vec![(String::new(), language.choose().to_owned())];
    for (code, label) in list_options(language) {
        // A checkbox sets the relation `self` for the owner, and it is invalid for a beneficiary.
        if code != "self" {
            choices.push((code.to_owned(), label.to_owned()));
        }
    }
    Some(choices)
}
