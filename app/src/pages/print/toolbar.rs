//! The links and buttons above a printable document.

use domain::{i18n::Language, values::PolicyNumber};
use leptos::prelude::*;

/// Renders a link back to the policy with `number`, followed by `actions`.
pub(super) fn render_toolbar(number: &PolicyNumber, actions: AnyView, language: Language) -> AnyView {
    view! {
        <div class="row toolbar document-toolbar">
            <a class="button back-link" href=number.to_url_path()>{language.back_to_policy()}</a>
            {actions}
        </div>
    }
    .into_any()
}

/// Renders a link to `url` that looks like a button.
pub(super) fn render_link_button(url: String, label: &'static str) -> AnyView {
    view! { <a class="button" href=url>{label}</a> }.into_any()
}
