//! The policy's open change requests, and the warnings about those that affect the user's own edit.

use domain::{
    api::{OpenRequest, RequestState},
    editor::SectionState,
    i18n::Language,
    policy::{Section, list_changed_fields},
};
use leptos::prelude::*;
use uuid::Uuid;

use super::controller::PolicyController;
use crate::{
    components::{
        held_change::{get_state_tone, render_held_alert, render_request_link, render_view_request_link},
        timeline::{render_differences, render_status_change},
    },
    widgets::{Tone, render_alert_with_action, render_badge, render_reactive_view},
};

/// The maximum number of differences that are listed for one request in one section.
const MAX_DIFFERENCES: usize = 6;

/// The id of a request, and the text of the warning about it.
type RequestWarning = (Uuid, String);

/// Renders the open requests that change `section`. For `None`, renders those that change no section: changes of
/// status, and requests that are yet to be keyed.
pub(super) fn render_open_requests(controller: PolicyController, section: Option<Section>) -> AnyView {
    let language = controller.context.language;
    render_reactive_view(move || {
        let mut views = Vec::new();
        for request in controller.open_requests.read().iter() {
            let is_listed = match section {
                Some(section) => request.sections.contains(&section),
                None => request.sections.is_empty(),
            };
            if is_listed {
                views.push(render_open_request(request, section, language));
            }
        }
        Some(views.into_any())
    })
}

fn render_open_request(request: &OpenRequest, section: Option<Section>, language: Language) -> AnyView {
    let mut differences = request.differences.clone();
    differences.retain(|difference| Some(difference.section) == section);
    let omitted_count = differences.len().saturating_sub(MAX_DIFFERENCES);
    differences.truncate(MAX_DIFFERENCES);
    let mut items = render_differences(&differences, language);
    if omitted_count > 0 {
        items.push(view! { <li>{language.more_changes(omitted_count)}</li> }.into_any());
    }
    if let Some(status) = request.status {
        items.push(render_status_change(status, language));
    }

    let mut facts = Vec::new();
    if let Some(author) = &request.author {
        facts.push(author.full_name.clone());
    }
    if let Some(date) = request.effective_on {
        facts.push(language.effective(language.format_date(date)));
    }
    view! {
        <div class="open-request">
            <div class="row">
                {render_badge(get_state_tone(request.state), request.state.label(language))}
                {render_request_link(request.id, request.number, language)}
                <small class="muted">{facts.join(" · ")}</small>
            </div>
            <ul>{items}</ul>
        </div>
    }
    .into_any()
}

/// Renders the outcome of this page's last change of status, if that was sent for approval or scheduled.
pub(super) fn render_held_status_notice(controller: PolicyController) -> AnyView {
    let request = Memo::new(move |_| controller.editor.read().get_held_status_request());
    render_reactive_view(move || Some(render_held_alert(request.get()?, controller.context.language)))
}

/// Renders a warning while the draft of `section` changes a field that a request is going to change.
pub(super) fn render_overlap_warning(controller: PolicyController, section: Section) -> AnyView {
    render_warning(controller, section, find_overlapping_request)
}

/// Renders a warning while an approved or due request waits for this page to release `section`.
pub(super) fn render_waiting_request(controller: PolicyController, section: Section) -> AnyView {
    render_warning(controller, section, find_waiting_request)
}

fn render_warning(
    controller: PolicyController,
    section: Section,
    find_warning: fn(PolicyController, Section) -> Option<RequestWarning>,
) -> AnyView {
    let warning = Memo::new(move |_| find_warning(controller, section));
    render_reactive_view(move || {
        let (request_id, text) = warning.get()?;
        let link = render_view_request_link(request_id, controller.context.language);
        Some(render_alert_with_action(Tone::Warning, text, Some(link)))
    })
}

fn find_overlapping_request(controller: PolicyController, section: Section) -> Option<RequestWarning> {
    let language = controller.context.language;
    for request in controller.open_requests.read().iter() {
        let will_commit = matches!(
            request.state,
            RequestState::PendingApproval | RequestState::Approved | RequestState::Scheduled
        );
        if !will_commit || !request.sections.contains(&section) {
            continue;
        }
        let editor = controller.editor.read();
        let draft = editor.get_section_state(section).draft.as_ref()?;
        // The request may be that of this page's own save, whose response is yet to arrive.
        if editor.is_saving(section) {
            return None;
        }
        let form = section.get_schema().filter_applicable(&draft.form);
        let changed_fields = list_changed_fields(section, &draft.base.data, &form);
        if changed_fields.iter().any(|field| request.fields.contains(field)) {
            let text = language.request_changes_same_field(request.number, request.state.label(language));
            return Some((request.id, text));
        }
    }
    None
}

/// Returns the first approved or due request for `section`, if this page holds its lock.
pub(super) fn find_waiting_request(controller: PolicyController, section: Section) -> Option<RequestWarning> {
    let language = controller.context.language;
    controller.read_section(section, SectionState::get_lock_id)?;
    let today = controller.validation_context.get().today;
    for request in controller.open_requests.read().iter() {
        if !request.sections.contains(&section) {
            continue;
        }
        if request.state == RequestState::Approved {
            return Some((request.id, language.approved_request_waits(request.number)));
        }
        if request.state == RequestState::Scheduled && request.effective_on.is_some_and(|date| date <= today) {
            return Some((request.id, language.due_request_waits(request.number)));
        }
    }
    None
}
