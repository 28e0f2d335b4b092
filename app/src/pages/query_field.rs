//! A text input of a form that the browser submits as a query string, with the server's error for it.

use domain::api::FieldError;
use leptos::prelude::*;

/// The input's attributes.
pub(super) struct QueryField {
    pub name: &'static str,
    pub label: &'static str,
    pub placeholder: &'static str,
    pub value: String,
    pub autofocus: bool,
}

impl QueryField {
    /// Renders the input with its label, and with the first of `errors` whose path is `name`.
    pub(super) fn render_field(self, errors: &[FieldError]) -> AnyView {
        let error_message = errors
            .iter()
            .find(|error| error.path == self.name)
            .map(|error| error.message.clone());
        let aria_invalid = error_message.is_some().to_string();
        let error_id = format!("{}-error", self.name);
        let described_by = error_id.clone();
        view! {
            <div class="field">
                <label>
                    <span>{self.label}</span>
                    <input
                        name=self.name
                        value=self.value
                        placeholder=self.placeholder
                        autocomplete="off"
                        autofocus=self.autofocus
                        aria-invalid=aria_invalid
                        aria-describedby=described_by
                    />
                </label>
                <small class="error" id=error_id>{error_message}</small>
            </div>
        }
        .into_any()
    }
}
