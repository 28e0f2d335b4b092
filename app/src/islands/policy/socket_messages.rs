//! Converts the socket's messages to the editor's events.

use domain::{
    api::{ClientMessage, ErrorCode, PolicyState, RenewalResult, RenewalStatus, ServerMessage},
    editor::{Event, SectionState},
    policy::Section,
};
use leptos::{prelude::*, task::spawn_local};

use super::controller::{IdleTimeouts, PolicyController};
use crate::browser::{activity::notify_activity, socket};

/// Applies `message`, and reloads the policy if the server reports another latest endorsement.
pub(super) fn handle_message(controller: PolicyController, message: ServerMessage) {
    match message {
        ServerMessage::Welcome {
            idle_limit_ms,
            untouched_limit_ms,
            ..
        } => {
            let idle_timeouts = IdleTimeouts {
                active_ms: f64::from(idle_limit_ms),
                untouched_ms: f64::from(untouched_limit_ms),
            };
            handle_welcome(controller, idle_timeouts);
        }
        ServerMessage::HeartbeatRequest => dispatch_heartbeat_request(controller),
        ServerMessage::Renewed(results) => {
            for result in results {
                handle_renewal(controller, result);
            }
            return;
        }
        ServerMessage::Policy(state) => handle_policy_state(controller, state),
        _ => {}
    }
    // The number can also decrease, if the database was restored from a backup.
    let reported_number = controller.state.read_untracked().latest_endorsement_number;
    if reported_number != controller.policy.read_untracked().latest_endorsement_number {
        spawn_local(controller.reload_policy());
    }
}

fn handle_welcome(controller: PolicyController, idle_timeouts: IdleTimeouts) {
    // While the page was disconnected, a restore may have changed the policy but not its latest endorsement number.
    let is_reconnection = controller.idle_timeouts.get_value().is_some();
    if is_reconnection {
        spawn_local(controller.reload_policy());
        notify_activity();
    }
    controller.idle_timeouts.set_value(Some(idle_timeouts));
    let policy_number = controller.policy.read_untracked().number.clone();
    socket::send_message(&ClientMessage::WatchPolicy(policy_number));
    dispatch_heartbeat_request(controller);
}

fn dispatch_heartbeat_request(controller: PolicyController) {
    let locks_available = controller.state.read_untracked().locks_available;
    controller.dispatch_event(Event::HeartbeatRequest { locks_available });
}

fn handle_policy_state(controller: PolicyController, state: PolicyState) {
    controller.state.set(state.clone());
    for section in Section::ALL {
        let other_locks = untrack(|| controller.list_other_locks(section));
        if other_locks.iter().any(|lock| controller.is_own_edit_lock(lock)) {
            controller.dispatch_event(Event::OpenedElsewhere(section));
        }
    }
    controller.dispatch_event(Event::State(state));
}

fn handle_renewal(controller: PolicyController, RenewalResult { lock, outcome }: RenewalResult) {
    // The section is looked up first, because the editor forgets the id of a lost lock.
    let get_lock_id = |section: Section| untrack(|| controller.read_section(section, SectionState::get_lock_id));
    let section = Section::ALL
        .into_iter()
        .find(|section| get_lock_id(*section) == Some(lock));
    let is_taken_over_by_user = match &outcome {
        RenewalStatus::Lost(problem) => {
            problem.code == ErrorCode::LockLost && problem.ended_by == Some(controller.context.username.get_value())
        }
        _ => false,
    };
    controller.dispatch_event(Event::Renewal(lock, outcome));
    if is_taken_over_by_user && let Some(section) = section {
        controller.dispatch_event(Event::OpenedElsewhere(section));
    }
}
