//! The form that adds a note or a task.

use domain::{
    api::{MAX_NOTE_LENGTH, UserSummary},
    i18n::Language,
    values::{PolicyNumber, format_thousands},
};
use leptos::prelude::*;
use uuid::Uuid;

use crate::pages::{
    controls::{
        FormOptions, OnSuccess, render_api_form_with, render_assignee_field, render_hidden_field, render_input,
        render_submit_button, render_textarea,
    },
    fragments::render_fragment,
};

/// Renders the form for a note on the policy `number`, or on its request `request_id`. Each keeps its own unsent text.
pub(super) fn render_note_form(number: &PolicyNumber, request_id: Option<Uuid>, language: Language) -> AnyView {
    let subject = request_id.map_or_else(|| number.to_key(), |id| id.to_string());
    let options = FormOptions {
        is_idempotent: true,
        persist_key: Some(format!("note:{subject}")),
    };
    let hint = language.note_hint(format_thousands(MAX_NOTE_LENGTH));
    let contents = view! {
        {request_id.map(|id| render_hidden_field("request", id.to_string()))}
        {render_textarea(language.note_text(), "text", "note-text", "")}
        <small class="muted">{hint}</small>
        <details>
            <summary class="link small">{language.note_make_task()}</summary>
            {render_input(language.note_due_date(), "due_on", "text", "")}
            {render_assignee_field(language.note_assignee(), "assignee", language)}
        </details>
        {render_submit_button("", language.note_add(), None)}
    };
    let route = format!("POST {}/notes", number.to_url_path());
    render_api_form_with(
        "note-form",
        route,
        OnSuccess::Refresh,
        options,
        vec![contents.into_any()],
    )
}

/// Returns the HTML of the options of an assignee field's `<datalist>`.
pub fn render_assignee_suggestions(users: &[UserSummary]) -> String {
    render_fragment(|| {
        let mut options = Vec::new();
        for user in users {
            options.push(view! { <option value=user.name.clone()>{user.full_name.clone()}</option> }.into_any());
        }
        options.into_any()
    })
}
