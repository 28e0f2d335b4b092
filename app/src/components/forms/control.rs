//! The checkbox, text input or select that edits one field.

use domain::{
    form::{Field, FieldType},
    i18n::Language,
    values::Identity,
};
use leptos::{html, prelude::*};

use super::field_group::FieldGroup;
use crate::widgets::render_options;

/// A select's options, each a code and its label.
pub(super) type Choices = Vec<(String, String)>;

/// The field that a control edits.
pub(super) struct Control {
    pub group: FieldGroup,
    pub field: &'static Field,
    pub error: Memo<Option<String>>,
    /// The id of the element that shows `error`.
    pub error_id: String,
}

impl Control {
    /// Renders a checkbox with the field's label. The field's text is `true` or empty.
    pub(super) fn render_checkbox(self, language: Language) -> AnyView {
        let Self {
            group, field, error, ..
        } = self;
        let text = group.create_text_memo(field.name);
        let handle_change = move |event| {
            let new_text = if event_target_checked(&event) { "true" } else { "" };
            group.set_field(field.name, new_text);
        };
        view! {
            <label class="checkbox">
                <input
                    type="checkbox"
                    aria-describedby=self.error_id
                    aria-invalid=move || error.read().is_some().to_string()
                    prop:checked=move || !text.read().is_empty()
                    on:change=handle_change
                />
                {(field.label)(language)}
            </label>
        }
        .into_any()
    }

    /// Renders a text input. It does not show the revision suffix of a masked identity number.
    pub(super) fn render_text_input(self, language: Language) -> AnyView {
        let Self {
            group, field, error, ..
        } = self;
        let input_ref = NodeRef::<html::Input>::new();
        let text = group.create_text_memo(field.name);
        Effect::new(move || {
            let text = text.read();
            let visible_text = if matches!(field.field_type, FieldType::Identity) {
                Identity::split_revision(&text).0
            } else {
                &text
            };
            // Setting the value that the input already has would cancel an IME composition.
            if let Some(input) = input_ref.get()
                && input.value() != visible_text
            {
                input.set_value(visible_text);
            }
        });
        // A masked number can only be replaced as a whole.
        let select_masked_text = move |_| {
            if let Some(input) = input_ref.get_untracked()
                && input.value().contains('•')
            {
                input.select();
            }
        };
        view! {
            <input
                node_ref=input_ref
                name=field.name
                placeholder=get_placeholder(field, language)
                autocomplete="off"
                spellcheck="false"
                aria-describedby=self.error_id
                aria-invalid=move || error.read().is_some().to_string()
                on:focus=select_masked_text
                on:input=move |event| group.set_field(field.name, &event_target_value(&event))
            />
        }
        .into_any()
    }

    /// Renders a select with `choices`.
    pub(super) fn render_select(self, choices: Choices) -> AnyView {
        let Self {
            group, field, error, ..
        } = self;
        let select_ref = NodeRef::<html::Select>::new();
        let text = group.create_text_memo(field.name);
        Effect::new(move || {
            if let Some(select) = select_ref.get() {
                select.set_value(&text.read());
            }
        });
        view! {
            <select
                node_ref=select_ref
                name=field.name
                aria-describedby=self.error_id
                aria-invalid=move || error.read().is_some().to_string()
                on:change=move |event| group.set_field(field.name, &event_target_value(&event))
            >
                {render_options(choices)}
            </select>
        }
        .into_any()
    }
}

/// Returns the meaning of an empty value or the expected format, or an empty string if `field` needs neither.
fn get_placeholder(field: &Field, language: Language) -> &'static str {
    match (field.field_type, field.name) {
        (_, "ends_on") => language.lifetime(),
        (_, "effective_on") => language.today(),
        (FieldType::Date, _) => language.date_hint(),
        (FieldType::Share, _) => language.share_hint(),
        _ => "",
    }
}
