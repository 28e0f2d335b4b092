//! The steps between submitting a section's form and the editor's `Save` event: validation and confirmation.

use domain::{
    editor::{Event, ExpectedOutcome},
    policy::{Section, ValidationResult},
};
use leptos::prelude::*;

use super::{
    confirmation::{list_confirmations, render_confirmation_dialog},
    controller::PolicyController,
};
use crate::{components::forms::focus_first_error, widgets::render_reactive_view};

/// The state of a form's Save button.
#[derive(Clone, Copy)]
pub(super) struct SaveAction {
    /// Whether the button is enabled.
    pub can_save: Memo<bool>,
    controller: PolicyController,
    section: Section,
    save_group: Memo<Vec<Section>>,
    validation: Memo<ValidationResult>,
    /// The sentences that the user must confirm before the change is saved.
    confirmations: Memo<Vec<String>>,
    /// The change that the confirmation dialog was opened for.
    unconfirmed_change: RwSignal<Option<ValidationResult>>,
}

impl SaveAction {
    /// Returns the action that saves `save_group` from the form of `section`. `validation` is that of the whole group.
    pub(super) fn new(
        controller: PolicyController,
        section: Section,
        save_group: Memo<Vec<Section>>,
        validation: Memo<ValidationResult>,
    ) -> Self {
        let language = controller.context.language;
        let can_save = Memo::new(move |_| {
            controller.can_send_requests()
                && controller.editor.read().can_save(section)
                && controller.status.get().allows_changes(section)
        });
        Self {
            can_save,
            controller,
            section,
            save_group,
            validation,
            confirmations: Memo::new(move |_| {
                list_confirmations(&controller.policy.read(), &validation.read(), language)
            }),
            unconfirmed_change: RwSignal::new(None),
        }
    }

    /// Focuses the first error if there is one, and otherwise opens the confirmation dialog or saves.
    pub(super) fn submit_change(self) {
        for member in self.save_group.get_untracked() {
            self.controller.was_submitted[member].set(true);
        }
        if !self.validation.read_untracked().is_valid() || self.has_name_questions() {
            self.focus_error();
        } else if !self.confirmations.read_untracked().is_empty() {
            self.unconfirmed_change.set(Some(self.validation.get_untracked()));
        } else if self.can_save.get_untracked() {
            self.controller.dispatch_event(Event::Save(self.section));
        }
    }

    /// Focuses the first error in the forms of the save group.
    pub(super) fn focus_error(self) {
        focus_first_error(self.save_group.read_untracked().iter().map(|member| member.code()));
    }

    /// Renders the confirmation dialog while it is open. It closes if a merge replaces the change that it describes.
    pub(super) fn render_confirmation(self, outcome: Memo<ExpectedOutcome>) -> AnyView {
        let is_open = Memo::new(move |_| match &*self.unconfirmed_change.read() {
            Some(change) => *change == *self.validation.read(),
            None => false,
        });
        let on_close = Callback::new(move |()| {
            self.unconfirmed_change.try_set(None);
        });
        let on_confirm = Callback::new(move |()| {
            self.unconfirmed_change.set(None);
            self.controller.dispatch_event(Event::Save(self.section));
        });
        render_reactive_view(move || {
            is_open.get().then(|| {
                untrack(|| render_confirmation_dialog(self.confirmations.get(), outcome, on_confirm, on_close))
            })
        })
    }

    fn has_name_questions(self) -> bool {
        let editor = self.controller.editor.read_untracked();
        self.save_group
            .get_untracked()
            .into_iter()
            .filter_map(|member| editor.get_section_state(member).draft.as_ref())
            .any(|draft| !draft.list_name_questions().is_empty())
    }
}
