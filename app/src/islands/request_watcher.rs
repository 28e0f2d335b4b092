//! The island of a change request's page. It watches the request's policy, so that the page's fragments stay current.

use std::cell::Cell;

use domain::{
    api::{ClientMessage, ServerMessage, UserSummary},
    values::PolicyNumber,
};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement};

use crate::{
    browser::{activity::notify_activity, dom::find_element, island_context::IslandProps, socket},
    widgets::{Banners, render_other_viewers},
};

/// The id of the `<textarea>` with the reason for a return or a rejection.
pub const REASON_FIELD_ID: &str = "decision-reason";

/// Shows who else has the policy `policy_number` or one of its requests open. `activity_version` and
/// `endorsement_number` are those from which the page was rendered.
#[island]
pub fn RequestWatcher(
    island_props: IslandProps,
    policy_number: PolicyNumber,
    activity_version: i32,
    endorsement_number: i32,
) -> impl IntoView {
    let context = island_props.provide_island_context();
    let viewers = RwSignal::new(Vec::<UserSummary>::new());
    Effect::new(move || {
        let watch_message = ClientMessage::WatchPolicy(policy_number.clone());
        let last_versions = Cell::new((activity_version, endorsement_number));
        let has_connected = Cell::new(false);
        socket::open_socket(context, move |message| match message {
            ServerMessage::Welcome { .. } => {
                socket::send_message(&watch_message);
                // A reload of the fragments may have failed while the page was disconnected.
                if has_connected.replace(true) {
                    notify_activity();
                }
            }
            ServerMessage::Policy(state) => {
                let versions = (state.activity_version, state.latest_endorsement_number);
                if last_versions.replace(versions) != versions {
                    notify_activity();
                }
                viewers.set(state.viewers);
            }
            _ => {}
        });
        window_event_listener_untyped("change", |event| handle_change(&event));
    });
    view! {
        // This page takes no lock, so an outage of Redis doesn't concern it.
        <Banners locks_available=Memo::new(|_| true) />
        <div class="row align-end">{render_other_viewers(Memo::new(move |_| viewers.get()))}</div>
    }
}

/// Focuses a checkbox that has a shortcut, so that Enter then submits its form.
fn handle_change(event: &Event) {
    let checkbox: HtmlInputElement = event_target(event);
    if checkbox.has_attribute("data-shortcut") {
        _ = checkbox.focus();
        toggle_reason_line(&checkbox);
    }
}

/// Adds the `data-line` of `checkbox` to the reason, or removes it if the box is unchecked. Returns `None` if it has
/// no line.
fn toggle_reason_line(checkbox: &HtmlInputElement) -> Option<()> {
    let toggled_line = checkbox.get_attribute("data-line")?;
    // A `<textarea>` has the same `value` property.
    let field: HtmlInputElement = find_element(&["#", REASON_FIELD_ID].concat())?.unchecked_into();
    let mut reason = String::new();
    for line in field.value().lines() {
        if line != toggled_line {
            reason.extend([line, "\n"]);
        }
    }
    if checkbox.checked() {
        reason.extend([&toggled_line, "\n"]);
    }
    field.set_value(&reason);
    // `ApiForms` stores a form's text on this event.
    let input_event = Event::new("input").ok()?;
    input_event.init_event_with_bubbles("input", true);
    field.dispatch_event(&input_event).ok()?;
    Some(())
}
