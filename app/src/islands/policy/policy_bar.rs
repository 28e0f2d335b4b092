//! The bar that stays at the top of the window: the policy's name and number, and links to notices in its cards.

use domain::{editor::LockState, policy::Section};
use leptos::prelude::*;

use super::{
    controller::PolicyController, header::render_policy_name, holder_requests::list_received_requests,
    notices::describe_save_notice, open_requests::find_waiting_request,
};
use crate::{
    components::forms::reveal_element,
    widgets::{render_button, render_reactive_view},
};

/// A notice in a card, which may be outside the window when it appears.
#[derive(Clone, PartialEq)]
struct PinnedNotice {
    text: String,
    /// Selects the notice within its card.
    selector: &'static str,
}

/// Renders the bar. Without a notice, the header covers it until the page is scrolled.
pub(super) fn render_policy_bar(controller: PolicyController) -> AnyView {
    let number = controller.policy.read_untracked().number.as_str().to_owned();
    let buttons: Vec<AnyView> = Section::ALL
        .into_iter()
        .map(|section| render_notice_button(controller, section))
        .collect();
    view! {
        <div class="policy-bar">
            <p aria-hidden="true"><b>{render_policy_name(controller)}</b><span class="muted">{number}</span></p>
            <div class="row" aria-live="polite">{buttons}</div>
        </div>
    }
    .into_any()
}

/// Renders the button that scrolls to the notice of `section`. It is shown until it is clicked or the notice ends.
fn render_notice_button(controller: PolicyController, section: Section) -> AnyView {
    let notice = Memo::new(move |_| select_notice(controller, section));
    let is_dismissed = RwSignal::new(false);
    Effect::new(move || {
        notice.track();
        is_dismissed.set(false);
    });
    render_reactive_view(move || {
        let PinnedNotice { text, selector } = notice.get().filter(|_| !is_dismissed.get())?;
        Some(render_button("tone-warning", text, move || {
            if let Some(element) = reveal_element(&format!("#{}-card {selector}", section.code())) {
                _ = element.focus();
            }
            is_dismissed.set(true);
        }))
    })
}

/// Returns the most urgent notice of `section`, if it has any.
fn select_notice(controller: PolicyController, section: Section) -> Option<PinnedNotice> {
    let language = controller.context.language;
    let label = section.label(language);
    let build_notice = |text: String, selector: &'static str| Some(PinnedNotice { text, selector });

    if let Some(request) = list_received_requests(controller, section).last() {
        return build_notice(
            language.pinned_request(label, &request.requester_name),
            ".holder-requests",
        );
    }
    if describe_save_notice(controller, section).is_some() && !has_conflicts(controller, section) {
        return build_notice(language.pinned_save_notice(label), "> .alert");
    }
    let editor = controller.editor.read();
    let state = editor.get_section_state(section);
    match state.lock_state {
        LockState::Lost(_) => build_notice(language.pinned_no_lock(label), "form > .alert"),
        LockState::None if state.last_error.is_some() => build_notice(language.pinned_no_lock(label), "> .alert"),
        _ if state.queue_exit.is_some() => build_notice(language.pinned_queue_exit(label), "> .alert"),
        _ if has_conflicts(controller, section) => build_notice(language.pinned_conflict(label), ".merge"),
        _ => {
            find_waiting_request(controller, section)?;
            build_notice(language.pinned_waiting_request(label), "> .alert")
        }
    }
}

fn has_conflicts(controller: PolicyController, section: Section) -> bool {
    controller.read_section(section, |state| {
        state.draft.as_ref().is_some_and(|draft| !draft.conflicts.is_empty())
    })
}
