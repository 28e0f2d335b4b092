//! What the page says about a request's outcome, about what stands in its way, and about changes since it loaded.

use domain::{
    api::{ChangeRequestDetails, RequestEvent, RequestEventKind, RequestState, UserSummary, Warning},
    form::FieldLevel,
    i18n::Language,
    policy::Policy,
};
use leptos::prelude::*;
use uuid::Uuid;

use crate::{
    components::{
        held_change::{build_request_path, get_state_tone},
        timeline::render_endorsement_link,
    },
    pages::fragments::render_fragment,
    widgets::{Tone, render_alert, render_alert_with_action, render_link},
};

/// Returns the HTML that replaces the notices of a page that shows `shown_revision` in `shown_state`. `details` is the
/// request as it is now.
pub fn render_request_notices_fragment(
    details: &ChangeRequestDetails,
    policy: &Policy,
    shown_revision: i32,
    shown_state: RequestState,
    language: Language,
) -> String {
    render_fragment(|| render_notices(details, policy, shown_revision, shown_state, language))
}

/// Renders the notices of `details`. If the page shows another revision or state, it renders only what has happened.
pub(super) fn render_notices(
    details: &ChangeRequestDetails,
    policy: &Policy,
    shown_revision: i32,
    shown_state: RequestState,
    language: Language,
) -> AnyView {
    let request = &details.request;
    let mut notices = Vec::new();
    if request.revision != shown_revision || request.state != shown_state {
        notices.push(render_outdated_notice(details, shown_revision, language));
    } else {
        notices.extend(render_outcome_notice(details, language));
        if request.state.is_open() {
            notices.extend(render_check_results(details, policy, language));
        }
    }
    view! { <div class="request-notices" aria-live="polite">{notices}</div> }.into_any()
}

/// Renders what became of `previous`, from which the user moved on to the request `current_id`.
pub(super) fn render_previous_notice(previous: &ChangeRequestDetails, current_id: Uuid, language: Language) -> AnyView {
    // The page's own notices then have the outcome.
    if previous.request.id == current_id {
        let link = render_link("/work".to_owned(), language.go_to_my_work());
        return render_alert_with_action(Tone::Info, language.no_other_request(), Some(link));
    }
    let link = render_link(build_request_path(previous.request.id), language.view_request());
    let tone = get_state_tone(previous.request.state);
    render_alert_with_action(tone, describe_outcome(previous, language), Some(link))
}

/// The stylesheet hides the page's actions while this notice is present, and leaves the typed reason.
fn render_outdated_notice(details: &ChangeRequestDetails, shown_revision: i32, language: Language) -> AnyView {
    let request = &details.request;
    let mut sentences = Vec::new();
    if request.revision != shown_revision {
        let author_name = get_user_name(request.author.as_ref(), language);
        sentences.push(language.request_was_revised(author_name, request.revision));
    }
    sentences.push(describe_outcome(details, language));
    let link = render_link(build_request_path(request.id), language.show_latest_request());
    let alert = render_alert_with_action(Tone::Warning, join_sentences(&sentences, language), Some(link));
    view! { <div id="request-outdated">{alert}</div> }.into_any()
}

/// Returns `None` for a request that nobody has decided yet.
fn render_outcome_notice(details: &ChangeRequestDetails, language: Language) -> Option<AnyView> {
    let request = &details.request;
    let addition = match request.state {
        RequestState::Received | RequestState::PendingApproval => return None,
        RequestState::Returned | RequestState::Rejected => {
            let reason = request.decision_reason.clone();
            reason.map(|reason| view! { <p class="decision-reason">{reason}</p> }.into_any())
        }
        RequestState::Committed => request
            .endorsement
            .map(|number| render_endorsement_link(&request.policy, number, language)),
        RequestState::Approved | RequestState::Scheduled | RequestState::Withdrawn => None,
    };
    let text = describe_outcome(details, language);
    Some(render_alert_with_action(get_state_tone(request.state), text, addition))
}

/// Renders the result of checking the request against the policy and the rules as they are now.
fn render_check_results(details: &ChangeRequestDetails, policy: &Policy, language: Language) -> Vec<AnyView> {
    let mut notices = Vec::new();
    let obstacles = details.obstacles.clone();
    notices.extend(render_list_alert(
        "alert with-list tone-error",
        language.request_obstacles(),
        obstacles,
    ));
    if details.needs_attachment {
        notices.push(render_alert(Tone::Warning, language.request_lacks_attachment()));
    }
    let warnings = details
        .warnings
        .iter()
        .map(|warning| format_warning(warning, policy, language))
        .collect();
    notices.extend(render_list_alert(
        "alert with-list tone-warning",
        language.request_warnings(),
        warnings,
    ));
    notices
}

/// Returns the message of `warning`, prefixed with its section, its row if `policy` has that, and its field.
fn format_warning(warning: &Warning, policy: &Policy, language: Language) -> String {
    let mut labels = vec![warning.section.label(language).to_owned()];
    let form = policy.sections.to_form(warning.section);
    if let Some(row) = warning.row.and_then(|row_id| form.find_row(row_id)) {
        labels.push(row.get_title().to_owned());
    }
    let level = FieldLevel::from_row(warning.row);
    if let Some(field) = warning.section.get_schema().find_field(level, &warning.field) {
        labels.push(field.format_label(language));
    }
    language.invalid_at(labels.join(" · "), &warning.message)
}

/// Returns `None` if `items` is empty.
fn render_list_alert(class: &'static str, title: &'static str, items: Vec<String>) -> Option<AnyView> {
    if items.is_empty() {
        return None;
    }
    let items: Vec<AnyView> = items
        .into_iter()
        .map(|item| view! { <li>{item}</li> }.into_any())
        .collect();
    Some(view! { <div class=class><span>{title}</span><ul>{items}</ul></div> }.into_any())
}

/// Returns who brought the request to its current state, and what follows from that.
fn describe_outcome(details: &ChangeRequestDetails, language: Language) -> String {
    let request = &details.request;
    let number = request.number;
    let last_step = find_last_step(&details.events);
    let user_name = get_user_name(last_step.and_then(|step| step.user.as_ref()), language);
    let has_failed = last_step.is_some_and(|step| step.kind == RequestEventKind::Failed);
    let decision = match (request.state, &request.approver) {
        (RequestState::Received, _) => language.request_awaits_keying(number),
        (RequestState::PendingApproval, _) => language.request_awaits_approval(number),
        (RequestState::Returned, _) if has_failed => language.request_has_failed(number),
        (RequestState::Returned, _) => language.request_was_returned(user_name, number),
        (RequestState::Rejected, _) => language.request_was_rejected(user_name, number),
        (RequestState::Withdrawn, _) => language.request_was_withdrawn(user_name, number),
        (_, Some(approver)) => language.request_was_approved(&approver.full_name, number),
        (RequestState::Committed, None) => language.request_was_completed(number),
        (RequestState::Approved | RequestState::Scheduled, None) => language.request_was_scheduled(number),
    };
    let consequence = match request.state {
        RequestState::Approved => Some(language.outcome_awaits_section().to_owned()),
        RequestState::Scheduled => request
            .effective_on
            .map(|date| language.outcome_takes_effect(language.format_date(date))),
        RequestState::Committed => request.endorsement.map(|number| language.outcome_endorsement(number)),
        _ => None,
    };
    let mut sentences = vec![decision];
    sentences.extend(consequence);
    join_sentences(&sentences, language)
}

/// Returns the latest of `events` that changed the request's state.
fn find_last_step(events: &[RequestEvent]) -> Option<&RequestEvent> {
    events.iter().rfind(|event| event.kind != RequestEventKind::Reassigned)
}

/// Returns the full name of `user`, or the word for a step that a server took by itself.
pub(super) fn get_user_name(user: Option<&UserSummary>, language: Language) -> &str {
    user.map_or(language.step_by_system(), |user| &user.full_name)
}

fn join_sentences(sentences: &[String], language: Language) -> String {
    match language {
        Language::English => sentences.join(" "),
        Language::Chinese => sentences.concat(),
    }
}
