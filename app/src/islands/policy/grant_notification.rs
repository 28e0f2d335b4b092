//! Notifies the user when a lock is granted after a wait, since the user is probably in another tab by then.

use domain::{
    editor::{LockState, SectionState},
    policy::Section,
};
use leptos::prelude::*;

use super::controller::PolicyController;
use crate::browser::notifications::show_notification;

/// Shows a desktop notification on each such grant, and prefixes the tab's title until the next user activity.
pub(super) fn notify_on_lock_grant(controller: PolicyController) {
    let language = controller.context.language;
    let is_new_grant = |state: &SectionState| state.is_untouched && matches!(state.lock_state, LockState::Held(_));
    let granted_section = Memo::new(move |_| {
        Section::ALL
            .into_iter()
            .find(|section| controller.read_section(*section, is_new_grant))
    });
    Effect::new(move |original_title: Option<String>| {
        let original_title = original_title.unwrap_or_else(|| document().title());
        match granted_section.get() {
            Some(section) => {
                let message = language.lock_granted(section.label(language));
                document().set_title(&format!("● {message} · {original_title}"));
                show_notification(&message, controller.policy.read_untracked().number.as_str());
            }
            None => document().set_title(&original_title),
        }
        original_title
    });
}
