//! Synchronizes this page's drafts with the server's copies, and with the same user's other windows.

use std::collections::BTreeMap;

use super::{Draft, Editor, EditorRequest, LockState, SaveNotice};
use crate::{
    api::{DraftRequest, DraftVersion, PolicyState, StoredDraft},
    form::Form,
    policy::{Section, Versioned},
};

impl Editor {
    /// Creates the draft of `section` from `current`, or rebases an existing one. The user may have edited the section
    /// in another window, so their stored drafts are fetched again.
    pub(super) fn open_form(&mut self, section: Section, current: Versioned<Form>) {
        let writer_id = self.generate_id();
        let draft = self.sections[section]
            .draft
            .get_or_insert_with(|| Draft::new(current.clone(), writer_id));
        if draft.details.read_basic_version.is_none() {
            draft.details.read_basic_version = self.displayed_basic_version;
        }
        self.rebase_draft(section, current);
        self.adopt_group_details(section);
        self.schedule_draft_fetch();
    }

    /// Makes `current` the base of the draft of `section`, if it has one.
    pub(super) fn rebase_draft(&mut self, section: Section, current: Versioned<Form>) {
        let Some(draft) = &mut self.sections[section].draft else {
            return;
        };
        if draft.base.version == current.version {
            draft.normalize_base(current.data);
        } else {
            // `current.version` is the lower one after the database was restored from a backup.
            draft.rebase_onto(section, current, self.currency);
            self.invalidate_confirmation(section);
        }
    }

    /// Removes the draft of `section`, and schedules the deletion of each version that the server may have.
    pub(super) fn discard_draft(&mut self, section: Section) {
        let Some(draft) = self.sections[section].draft.take() else {
            return;
        };
        let versions = draft.list_server_versions().into_iter();
        let requests = versions.map(|version| EditorRequest::DiscardDraft(section, version));
        self.priority_requests.splice(..0, requests);
    }

    pub(super) fn schedule_draft_fetch(&mut self) {
        if !self.priority_requests.contains(&EditorRequest::ListDrafts) {
            self.priority_requests.push(EditorRequest::ListDrafts);
        }
    }

    pub(super) fn schedule_autosaves(&mut self) {
        for state in self.sections.values_mut() {
            state.is_autosave_due = true;
        }
    }

    /// Returns the request that persists the draft of `section`, if an autosave is due and the server lacks an edit.
    pub(super) fn build_draft_request(&mut self, section: Section) -> Option<EditorRequest> {
        let state = &mut self.sections[section];
        let is_due = std::mem::take(&mut state.is_autosave_due);
        let draft = state.draft.as_ref()?;
        if !is_due || draft.is_persisted() {
            return None;
        }
        Some(EditorRequest::SaveDraft(section, draft.to_request(section)))
    }

    pub(super) fn handle_draft_persisted(&mut self, section: Section, request: &DraftRequest) {
        let state = &mut self.sections[section];
        if let Some(draft) = &mut state.draft
            && let Some(version) = request.version
        {
            draft.mark_persisted(version);
        }
        if state.is_opened_elsewhere {
            self.schedule_draft_fetch();
        }
    }

    /// Reconciles each section with the user's stored `drafts`, except those that have an unresolved save.
    pub(super) fn handle_stored_drafts(&mut self, mut drafts: BTreeMap<Section, StoredDraft>) {
        for section in Section::ALL {
            if self.has_unresolved_save(section) {
                continue;
            }
            match drafts.remove(&section) {
                Some(stored) => self.merge_remote_draft(section, stored),
                None => self.drop_remote_copy(section),
            }
        }
        self.open_returned_drafts();
    }

    pub(super) fn mark_opened_elsewhere(&mut self, section: Section) {
        let state = &mut self.sections[section];
        if !state.has_or_awaits_lock() && state.draft.is_some() && !state.is_opened_elsewhere {
            state.is_opened_elsewhere = true;
            self.schedule_draft_fetch();
        }
    }

    /// Closes each unchanged form whose section the same user opened in another window and has released there.
    pub(super) fn close_forms_finished_elsewhere(&mut self, policy_state: &PolicyState) {
        for section in Section::ALL {
            let state = &self.sections[section];
            let is_locked = policy_state.locks.iter().any(|lock| lock.section == section);
            if state.is_opened_elsewhere && state.has_unchanged_draft() && !is_locked {
                self.release_lock(section);
            }
        }
    }

    fn merge_remote_draft(&mut self, section: Section, stored: StoredDraft) {
        let writer_id = self.generate_id();
        if self.is_discard_pending(stored.version) {
            return;
        }
        let Some(remote) = Draft::from_stored(section, stored, writer_id) else {
            return;
        };
        let Some(draft) = &mut self.sections[section].draft else {
            if remote.is_changed() {
                self.sections[section].draft = Some(remote);
                self.adopt_draft_save_group(section);
            }
            return;
        };
        if !draft.includes_draft(&remote) {
            draft.merge_remote_draft(section, remote, self.currency);
            self.adopt_draft_save_group(section);
            self.invalidate_confirmation(section);
        }
    }

    /// Whether a request that is yet to succeed deletes the stored draft at `version`.
    fn is_discard_pending(&self, version: DraftVersion) -> bool {
        let mut requests = self.priority_requests.iter().chain(&self.retry_queue);
        requests.any(|request| match request {
            EditorRequest::DiscardDraft(_, discarded) => discarded.includes_version(version),
            _ => false,
        })
    }

    /// Removes a draft that only mirrored a stored one, which another window has saved or discarded. If this page is
    /// editing the section, an empty draft replaces it.
    fn drop_remote_copy(&mut self, section: Section) {
        if !self.sections[section].mirrors_stored_draft() {
            return;
        }
        self.cancel_save_request(section, &SaveNotice::NotSaved);
        let writer_id = self.generate_id();
        let state = &mut self.sections[section];
        let Some(dropped) = state.draft.take() else {
            return;
        };
        let is_form_open =
            state.is_editing() && state.get_intent().is_none() && state.lock_state != LockState::LoadingWithoutLock;
        if is_form_open {
            let mut draft = Draft::new(dropped.base, writer_id);
            draft.details.read_basic_version = dropped.details.read_basic_version;
            state.draft = Some(draft);
        } else {
            state.save_notice = None;
        }
        if matches!(state.lock_state, LockState::Lost(_)) {
            state.lock_state = LockState::None;
        }
        self.invalidate_confirmation(section);
    }

    /// Cancels a press of Save and the group's consents after a merge, because the user has not seen its result.
    fn invalidate_confirmation(&mut self, section: Section) {
        self.cancel_save_request(section, &SaveNotice::NotSaved);
        if self.list_save_group(section).len() > 1 {
            self.clear_group_consents(section);
        }
        self.sections[section].is_autosave_due = true;
    }
}
