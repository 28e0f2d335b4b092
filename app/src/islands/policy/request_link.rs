//! The received or returned change request that the page's changes are for, which the URL's `request` names.

use domain::{
    api::{OpenRequest, RequestState},
    editor::{Event, RequestLink},
    i18n::Language,
    policy::Section,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::controller::PolicyController;
use crate::{
    browser::dom::replace_url,
    components::held_change::render_view_request_link,
    widgets::{Tone, render_alert_with_action, render_button, render_reactive_view},
};

/// Links the editor to the request `request_id`, if that is received or returned. When the link ends, removes the
/// request from the URL, so that a reload does not link it again.
pub(super) fn link_request(controller: PolicyController, request_id: Uuid) {
    let request = find_linkable_request(controller, request_id);
    if let Some(link) = request.as_ref().and_then(RequestLink::from_request) {
        controller.dispatch_event(Event::LinkRequest(link));
    }
    Effect::new(move || {
        if controller.linked_request_id.get().is_none() {
            replace_url(&controller.build_path(""));
        }
    });
}

/// Returns the request `request_id`, or `None` unless it is received or returned.
pub(super) fn find_linkable_request(controller: PolicyController, request_id: Uuid) -> Option<OpenRequest> {
    let requests = controller.open_requests.read();
    let request = requests.iter().find(|request| request.id == request_id)?;
    matches!(request.state, RequestState::Received | RequestState::Returned).then(|| request.clone())
}

/// Renders the request that the page was opened for, while no form names it.
pub(super) fn render_page_request_notice(controller: PolicyController) -> AnyView {
    let request_id = Memo::new(move |_| {
        let linked_id = controller.linked_request_id.get()?;
        let editor = controller.editor.read();
        let is_in_form = Section::ALL
            .into_iter()
            .any(|section| editor.collect_details(section).request == Some(linked_id));
        (!is_in_form).then_some(linked_id)
    });
    render_notice(controller, request_id, Language::keying_request)
}

/// Renders the request that a section's form is for, while `request_id` has one.
pub(super) fn render_form_request_notice(controller: PolicyController, request_id: Memo<Option<Uuid>>) -> AnyView {
    render_notice(controller, request_id, |language, number| {
        language.change_is_for_request(number) + " " + language.request_sections_go_together()
    })
}

/// Renders the request that the status dialog is for, while `request_id` has one.
pub(super) fn render_status_request_notice(controller: PolicyController, request_id: Memo<Option<Uuid>>) -> AnyView {
    render_notice(controller, request_id, Language::change_is_for_request)
}

/// Renders an alert with a button that detaches the request. `format_text` receives the request's number.
fn render_notice(
    controller: PolicyController,
    request_id: Memo<Option<Uuid>>,
    format_text: fn(Language, i64) -> String,
) -> AnyView {
    let language = controller.context.language;
    render_reactive_view(move || {
        let request_id = request_id.get()?;
        let (tone, text) = match find_linkable_request(controller, request_id) {
            Some(request) => (Tone::Info, format_text(language, request.number)),
            None => (Tone::Warning, language.linked_request_moved_on().to_owned()),
        };
        let detach_button = render_button("", language.detach_from_request(), move || {
            controller.dispatch_event(Event::DetachRequest(request_id));
        });
        let actions = view! { <div class="row">{render_view_request_link(request_id, language)}{detach_button}</div> };
        Some(render_alert_with_action(tone, text, Some(actions.into_any())))
    })
}
