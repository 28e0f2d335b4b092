//! Every step of a request, with the differences of each revision.

use domain::{api::RequestEvent, i18n::Language};
use leptos::prelude::*;

use super::notices::get_user_name;
use crate::{components::timeline::render_differences, pages::page_parts::render_local_time, widgets::render_card};

/// Renders `events`, which are oldest first, with the newest at the top.
pub(super) fn render_steps_card(events: &[RequestEvent], language: Language) -> AnyView {
    let items: Vec<AnyView> = events.iter().rev().map(|event| render_step(event, language)).collect();
    render_card(
        language.request_steps(),
        view! { <ol class="timeline">{items}</ol> }.into_any(),
    )
}

fn render_step(event: &RequestEvent, language: Language) -> AnyView {
    let mut remarks = Vec::new();
    if let Some(assignee) = &event.assignee {
        remarks.push(language.step_assignee(&assignee.full_name));
    }
    if event.revision > 0 {
        remarks.push(language.revision_label(event.revision));
    }
    let reason = event
        .reason
        .clone()
        .map(|reason| view! { <p class="multiline-text">{reason}</p> });
    let differences = (!event.differences.is_empty()).then(|| {
        view! {
            <details>
                <summary>{language.revision_changes()}</summary>
                <ul>{render_differences(&event.differences, language)}</ul>
            </details>
        }
    });
    let user_name = get_user_name(event.user.as_ref(), language).to_owned();
    view! {
        <li>
            <b>{event.kind.label(language)}</b>" "<span class="muted">{remarks.join(" · ")}</span>
            {reason}
            {differences}
            <small class="muted step-byline">{user_name}" · "{render_local_time(event.created_at, language)}</small>
        </li>
    }
    .into_any()
}
