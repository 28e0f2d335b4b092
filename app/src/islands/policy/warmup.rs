//! Builds a section's form once, unmounted, while the page waits in the queue.
//!
//! Browsers compile each WebAssembly function on its first call, which would double the time from the grant to the
//! form.

use domain::{
    editor::{Draft, Editor, Event},
    policy::{Section, Versioned},
};
use leptos::{
    prelude::*,
    task::{spawn_local, tick},
};
use uuid::Uuid;

use super::{controller::PolicyController, edit_form::render_edit_form};

/// Builds the form of `section` the first time that the page waits for its lock.
pub(super) fn warm_up_form_while_queued(controller: PolicyController, section: Section) {
    let is_waiting = Memo::new(move |_| controller.is_waiting(section));
    Effect::new(move |is_warmed_up: Option<bool>| {
        if is_warmed_up == Some(true) {
            return true;
        }
        if !is_waiting.get() {
            return false;
        }
        untrack(|| warm_up_form(controller, section));
        true
    });
}

fn warm_up_form(controller: PolicyController, section: Section) {
    let Versioned { version, data } = controller.policy.read().sections.get_section(section);
    let base_form = serde_json::to_value(data)
        .ok()
        .and_then(|json| section.parse_editable_form(version, &json));
    let draft = Draft::new(base_form.unwrap_or_default(), Uuid::nil());
    let mut editor = Editor::default();
    editor.handle_event(Event::RestoreDraft(section, Box::new(draft)));

    let owner = Owner::new();
    let form = owner.with(|| {
        let temporary_controller = PolicyController {
            editor: RwSignal::new(editor),
            ..controller
        };
        render_edit_form(temporary_controller, section, Memo::new(|_| Vec::new())).build()
    });
    // The form's effects run on the next tick.
    spawn_local(async move {
        tick().await;
        drop(form);
        owner.cleanup();
    });
}
