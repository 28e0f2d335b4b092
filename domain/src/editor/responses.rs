//! Dispatches the response to the request in flight.

use super::{Editor, EditorRequest, EditorResponse, LockState, PendingSave};
use crate::{api::ErrorCode, policy::Section};

impl Editor {
    pub(super) fn handle_response(&mut self, response: EditorResponse) {
        let Some(request) = self.in_flight.take() else {
            return;
        };
        match (request, response) {
            (EditorRequest::Acquire { intent, .. }, EditorResponse::Granted(grants)) => {
                for (section, lock_id, current) in grants {
                    self.handle_lock_granted(&intent, section, lock_id, current);
                }
            }
            (EditorRequest::Acquire { intent, .. }, EditorResponse::Rejected(problem)) => {
                self.handle_lock_rejected(&intent, &problem);
            }
            (EditorRequest::Read(section), EditorResponse::Read(current)) if self.is_loading(section) => {
                self.sections[section].lock_state = LockState::Unlocked {
                    is_backoff_started: false,
                };
                self.open_form(section, current);
            }
            (EditorRequest::Read(section), EditorResponse::Rejected(problem)) if self.is_loading(section) => {
                self.handle_lock_lost(section, &problem);
            }
            (
                EditorRequest::Save(PendingSave { key, .. }) | EditorRequest::WithdrawSave(key),
                EditorResponse::Saved(result, stored_forms),
            ) => self.handle_committed_save(key, &result, stored_forms),
            (
                EditorRequest::Save(PendingSave { key, .. }) | EditorRequest::WithdrawSave(key),
                EditorResponse::Held(change_request),
            ) => self.handle_held_save(key, change_request),
            (EditorRequest::Save(save), EditorResponse::Rejected(problem)) => self.handle_failed_save(&save, &problem),
            (EditorRequest::WithdrawSave(key), EditorResponse::Done) => self.handle_withdrawn_save(key),
            (EditorRequest::ListDrafts, EditorResponse::Drafts(drafts)) => self.handle_stored_drafts(drafts),
            (EditorRequest::SaveDraft(section, request), EditorResponse::Done) => {
                self.handle_draft_persisted(section, &request);
            }
            (EditorRequest::SaveDraft(..), EditorResponse::Rejected(problem))
                if problem.code == ErrorCode::DraftConflict =>
            {
                self.schedule_draft_fetch();
            }
            (
                request @ (EditorRequest::ListDrafts | EditorRequest::DiscardDraft(..) | EditorRequest::CheckLock(..)),
                EditorResponse::Rejected(problem),
            ) if problem.code.is_transient() && !self.retry_queue.contains(&request) => {
                self.retry_queue.push(request);
            }
            (EditorRequest::CheckLock(section, _), EditorResponse::Rejected(problem)) => {
                self.handle_ended_former_lock(section, problem);
            }
            _ => {}
        }
    }

    fn is_loading(&self, section: Section) -> bool {
        self.sections[section].lock_state == LockState::LoadingWithoutLock
    }
}
