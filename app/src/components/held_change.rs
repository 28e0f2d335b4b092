//! Links to change requests, and the alerts about a change that was held or refused because of one.

use domain::{
    api::{Problem, RequestState},
    editor::HeldRequest,
    i18n::Language,
};
use leptos::prelude::*;
use uuid::Uuid;

use crate::widgets::{Tone, render_alert_with_action, render_link};

/// Renders a link to the page of the change request `id`, whose text has its `number`.
pub fn render_request_link(id: Uuid, number: i64, language: Language) -> AnyView {
    render_link(build_request_path(id), language.request_link_text(number))
}

/// Renders a link to the page of the change request `id`, for use where its number is unknown or already shown.
pub fn render_view_request_link(id: Uuid, language: Language) -> AnyView {
    render_link(build_request_path(id), language.view_request())
}

/// Renders the alert that says that a change was sent for approval or scheduled, with a link to its `request`.
pub fn render_held_alert(request: HeldRequest, language: Language) -> AnyView {
    let link = render_request_link(request.id, request.number, language);
    render_alert_with_action(
        get_state_tone(request.state),
        request.format_outcome(language),
        Some(link),
    )
}

/// Renders the message of `problem`, with a link to the change request that it names, if it names one.
pub fn render_problem_alert(problem: &Problem, language: Language) -> AnyView {
    let link = problem.request.map(|id| render_view_request_link(id, language));
    render_alert_with_action(Tone::Error, problem.get_message(), link)
}

/// Returns the color of a badge or an alert about a request in `state`.
pub fn get_state_tone(state: RequestState) -> Tone {
    match state {
        RequestState::Approved | RequestState::Committed => Tone::Success,
        RequestState::Returned | RequestState::Rejected | RequestState::Withdrawn => Tone::Warning,
        RequestState::Received | RequestState::PendingApproval | RequestState::Scheduled => Tone::Info,
    }
}

/// Returns the path of the page of the change request `id`. Its API route has the same path.
pub fn build_request_path(id: Uuid) -> String {
    format!("/change-requests/{id}")
}
