//! The island that shows and edits one policy. Its sections are one island, so that they share one socket.
//!
//! `domain::editor::Editor` decides what happens. `controller` holds it in a signal, `dispatch` and `socket_messages`
//! pass it events, and `api_requests` sends its requests. The other modules render its state.

mod api_requests;
mod approval_rules;
mod byline;
mod confirmation;
mod controller;
mod dispatch;
mod edit_form;
mod edit_together;
mod grant_notification;
mod header;
mod holder_requests;
mod lock_actions;
mod lock_status;
mod merge;
mod notices;
mod open_requests;
mod other_policies;
mod persistence;
mod policy_bar;
mod policy_status;
mod queue_notices;
mod request_link;
mod save_action;
mod section_card;
mod shortcuts;
mod socket_messages;
mod validation;
mod warmup;

use domain::{
    api::{EditorId, MaskedPolicy, PolicyState},
    editor::{Editor, Event},
    policy::{ApprovalRules, Section},
};
use leptos::prelude::*;
use uuid::Uuid;

use self::controller::PolicyController;
use crate::{
    browser::{
        activity::notify_activity, api, dom::add_window_listener, island_context::IslandProps, random::generate_uuid,
        socket,
    },
    islands::force_release::CanForceRelease,
    widgets::Banners,
};

/// The policy's header and one card for each section, beside `children` and the customer's other policies. `request`
/// is the received or returned change request that the user has come to key or to revise.
#[island]
pub fn PolicyEditor(
    island_props: IslandProps,
    policy: MaskedPolicy,
    state: PolicyState,
    approval_rules: ApprovalRules,
    request: Option<Uuid>,
    can_force_release: bool,
    children: Children,
) -> impl IntoView {
    provide_context(CanForceRelease(can_force_release));
    let controller = PolicyController::new(island_props.provide_island_context(), policy, state, approval_rules);
    Effect::new(move || untrack(|| start_editor(controller, request)));
    notify_activity_on_change(controller);
    grant_notification::notify_on_lock_grant(controller);
    view! {
        <Banners locks_available=Memo::new(move |_| controller.state.read().locks_available) />
        {policy_bar::render_policy_bar(controller)}
        {header::render_header(controller)}
        {policy_status::render_status_restriction(controller)}
        {open_requests::render_held_status_notice(controller)}
        {request_link::render_page_request_notice(controller)}
        {open_requests::render_open_requests(controller, None)}
        <div class="policy">
            <div>{render_section_cards(controller)}</div>
            <aside>
                {children()}
                {other_policies::render_other_policies(controller)}
            </aside>
        </div>
    }
}

fn render_section_cards(controller: PolicyController) -> Vec<AnyView> {
    Section::ALL
        .into_iter()
        .map(|section| section_card::render_section_card(controller, section))
        .collect()
}

/// Creates the editor, restores its state from before a reload, and connects it to the socket and to user input.
fn start_editor(controller: PolicyController, request_id: Option<Uuid>) {
    controller.editor_id.set_value(EditorId(generate_uuid()));
    controller.editor.set(Editor::new(generate_uuid()));
    controller.dispatch_event(Event::PageLoaded {
        username: controller.context.username.get_value(),
        currency: controller.validation_context.get_untracked().currency,
    });
    controller.report_displayed_policy();
    if let Some(request_id) = request_id {
        request_link::link_request(controller, request_id);
    }
    persistence::start_persistence(controller);
    shortcuts::register_shortcuts(controller);
    record_policy_opened(controller);
    controller.dispatch_event(Event::AutosaveTick);
    socket::open_socket(controller.context, move |message| {
        socket_messages::handle_message(controller, message);
    });
    add_window_listener(&["pointerdown", "keydown", "wheel"], move || {
        controller.handle_user_activity();
    });
}

/// Makes the panels that the server renders reload when the policy gets an endorsement, or has other activity.
fn notify_activity_on_change(controller: PolicyController) {
    let versions = Memo::new(move |_| {
        let latest_number = controller.policy.read().latest_endorsement_number;
        (latest_number, controller.state.read().activity_version)
    });
    Effect::new(move |previous_versions: Option<(i32, i32)>| {
        if previous_versions.is_some() {
            notify_activity();
        }
        versions.get()
    });
}

/// Adds the policy to the user's recently opened policies.
fn record_policy_opened(controller: PolicyController) {
    let path = controller.build_path("").replacen("policies", "recently-opened", 1);
    api::build_put(path, &()).send_in_background();
}
