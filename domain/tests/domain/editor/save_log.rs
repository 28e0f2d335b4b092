//! A log of the user's presses of Save, and the invariants that relate them to what the server stores.

use std::collections::HashMap;

use domain::{
    editor::{Draft, Editor, LockState, PendingSave, SaveNotice},
    form::Form,
};
use uuid::Uuid;

use super::server_model::{SECTION, ServerModel};

/// What the user confirms by pressing Save.
#[derive(Debug, PartialEq)]
struct SaveContent {
    form: Form,
    reason: String,
}

struct SavePress {
    content: SaveContent,
    /// The user canceled or released the lock, or the page displayed why the save was not made.
    is_resolved_for_user: bool,
    /// The page reported that nothing was stored.
    is_reported_unsaved: bool,
}

#[derive(Default)]
pub struct SaveLog {
    presses: Vec<SavePress>,
    /// For each idempotency key, the index of the last press that sent it.
    press_indexes: HashMap<Uuid, usize>,
}

impl SaveContent {
    fn from_draft(draft: &Draft) -> Self {
        Self {
            form: draft.form.clone(),
            reason: draft.details.reason.clone(),
        }
    }
}

impl SaveLog {
    pub fn record_press(&mut self, draft: &Draft) {
        self.presses.push(SavePress {
            content: SaveContent::from_draft(draft),
            is_resolved_for_user: false,
            is_reported_unsaved: false,
        });
    }

    pub fn record_withdrawal(&mut self) {
        if let Some(press) = self.presses.last_mut() {
            press.is_resolved_for_user = true;
        }
    }

    /// Asserts that `save` has the content of the last press, and that `draft` still has it too.
    pub fn check_request(&mut self, save: &PendingSave, draft: &Draft) {
        let data = &save.request.changes[&SECTION].data;
        let content = SaveContent {
            form: SECTION.get_schema().parse_editable_form(data).unwrap(),
            reason: save.request.reason.clone().unwrap(),
        };
        assert_eq!(
            content,
            self.presses.last().unwrap().content,
            "the request differs from the last press of Save"
        );
        assert_eq!(
            content,
            SaveContent::from_draft(draft),
            "the request differs from the current draft"
        );
        self.press_indexes.insert(save.key, self.presses.len() - 1);
    }

    /// Records what `editor` displays, and asserts that no press that it reported as unsaved has committed or is held.
    pub fn check_notices(&mut self, editor: &Editor, server: &ServerModel) {
        let state = editor.get_section_state(SECTION);
        let notice = editor.get_save_notice(SECTION);
        if let Some(press) = self.presses.last_mut() {
            let is_final_notice = !matches!(
                notice,
                None | Some(SaveNotice::WillRetry | SaveNotice::WaitingForEarlierSave)
            );
            let is_rejected = state
                .last_error
                .as_ref()
                .is_some_and(|problem| !problem.code.is_transient());
            if is_final_notice || is_rejected || matches!(state.lock_state, LockState::Lost(_)) {
                press.is_resolved_for_user = true;
            }
            if notice == Some(SaveNotice::NotSaved) {
                press.is_reported_unsaved = true;
            }
        }
        for key in &server.list_accepted_keys() {
            assert!(
                !self.get_press(key).is_reported_unsaved,
                "save {key} committed or is held, but was reported as not saved"
            );
        }
    }

    /// Asserts that the last press committed or is held, or that the user was told why not.
    pub fn check_last_press(&self, server: &ServerModel) {
        let Some(last_press) = self.presses.last() else {
            return;
        };
        let mut accepted_keys = server.list_accepted_keys().into_iter();
        let is_accepted = accepted_keys.any(|key| self.get_press(&key).content == last_press.content);
        assert!(
            is_accepted || last_press.is_resolved_for_user,
            "the last press of Save was neither accepted nor got a notice"
        );
    }

    fn get_press(&self, key: &Uuid) -> &SavePress {
        &self.presses[self.press_indexes[key]]
    }
}
