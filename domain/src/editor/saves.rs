//! The life cycle of a save, from the press of Save until its outcome is known.
//!
//! A request is sent or retried only while the form still has what the user confirmed. Otherwise a request with no
//! response is withdrawn: the server reports whether it committed, and ensures that it cannot commit later.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{
    Editor, EditorRequest, LockIntent, LockState, PendingSave, SaveNotice, SectionState, pending_save::SentSave,
    save_groups::has_different_text,
};
use crate::{
    api::{ErrorCode, LockMode, Problem, SaveRequest, SaveResult, SectionChange},
    form::Form,
    policy::{Section, Versioned},
};

impl Editor {
    /// Returns the saves whose outcome is unknown. After a reload, pass each back as `Event::RestoreSave`.
    pub fn list_unresolved_saves(&self) -> Vec<PendingSave> {
        self.sent_saves.iter().map(|sent| sent.save.clone()).collect()
    }

    /// Returns what the user must be told about their last press of Save on `section`, if anything.
    pub fn get_save_notice(&self, section: Section) -> Option<SaveNotice> {
        let state = &self.sections[section];
        let Some(sent) = self.sent_saves.iter().find(|sent| sent.save.has_section(section)) else {
            return state.save_notice.clone();
        };
        if !sent.is_in_doubt || state.draft.is_none() {
            None
        } else if state.is_save_requested() {
            Some(SaveNotice::WaitingForEarlierSave)
        } else if !self.matches_pending_save(&sent.save) {
            Some(SaveNotice::ChangedAfterSave)
        } else if sent.is_withdrawn {
            state
                .save_notice
                .clone()
                .filter(|notice| *notice == SaveNotice::ChangedAfterSave)
        } else {
            Some(SaveNotice::WillRetry)
        }
    }

    /// Whether a save of `section` may have committed, so that its version, lock and draft are unknown.
    pub(super) fn has_unresolved_save(&self, section: Section) -> bool {
        self.sent_saves.iter().any(|sent| sent.save.has_section(section))
    }

    /// Schedules the withdrawal of `save`, which was unresolved when the tab was reloaded.
    pub(super) fn restore_save(&mut self, save: PendingSave) {
        let mut sent = SentSave::new(save);
        sent.is_in_doubt = true;
        sent.schedule_withdrawal();
        self.sent_saves.push(sent);
    }

    pub(super) fn schedule_unresolved_saves(&mut self) {
        for sent in &mut self.sent_saves {
            sent.is_due = true;
        }
    }

    /// Handles a press of Save. Pressing again on an unchanged form retries the same request.
    pub(super) fn request_save(&mut self, section: Section) {
        self.schedule_unresolved_saves();
        let is_same_save = |sent: &SentSave| {
            sent.save.has_section(section) && !sent.is_withdrawn && self.matches_pending_save(&sent.save)
        };
        if self.sent_saves.iter().any(is_same_save) {
            return;
        }
        for member in self.list_save_group(section) {
            self.withdraw_sent_saves(member);
            let state = &mut self.sections[member];
            state.save_notice = None;
            if let Some(draft) = &mut state.draft {
                draft.is_save_requested = true;
            }
        }
    }

    /// Cancels an unsent press of Save on the save group of `section`, and shows `notice` instead.
    pub(super) fn cancel_save_request(&mut self, section: Section, notice: &SaveNotice) {
        for member in self.list_save_group(section) {
            let state = &mut self.sections[member];
            if let Some(draft) = &mut state.draft
                && draft.is_save_requested
            {
                draft.is_save_requested = false;
                state.save_notice = Some(notice.clone());
            }
        }
    }

    pub(super) fn withdraw_sent_saves(&mut self, section: Section) {
        for sent in &mut self.sent_saves {
            if sent.save.has_section(section) {
                sent.schedule_withdrawal();
            }
        }
    }

    /// Returns the request that resolves a save in doubt: a retry of the same save, or its withdrawal.
    pub(super) fn build_resolving_request(&mut self) -> Option<EditorRequest> {
        let index = self.sent_saves.iter().position(|sent| sent.is_due)?;
        let is_unchanged = self.matches_pending_save(&self.sent_saves[index].save);
        let sent = &mut self.sent_saves[index];
        sent.is_due = false;
        if is_unchanged && !sent.is_withdrawn {
            return Some(EditorRequest::Save(sent.save.clone()));
        }
        sent.is_withdrawn = true;
        Some(EditorRequest::WithdrawSave(sent.save.key))
    }

    /// Returns the request for the first press of Save that no unresolved save blocks.
    pub(super) fn build_save_request(&mut self) -> Option<EditorRequest> {
        for section in Section::ALL {
            if !self.sections[section].is_save_requested() {
                continue;
            }
            let group = self.list_save_group(section);
            if group.iter().any(|member| self.has_unresolved_save(*member)) {
                continue;
            }
            let is_group_confirmed = group.iter().all(|member| self.sections[*member].is_save_requested());
            if !is_group_confirmed || !self.can_save(section) {
                self.cancel_save_request(section, &SaveNotice::NotSaved);
                continue;
            }
            let save = self.build_pending_save(section);
            self.sent_saves.push(SentSave::new(save.clone()));
            return Some(EditorRequest::Save(save));
        }
        None
    }

    /// Closes the sections of the save with `key`, which committed. Any later edits become the next draft.
    /// `stored_forms` has those sections as the server normalized them, if the page could load them.
    pub(super) fn handle_committed_save(
        &mut self,
        key: Uuid,
        result: &SaveResult,
        mut stored_forms: BTreeMap<Section, Form>,
    ) {
        let Some(sent) = self.take_sent_save(key) else {
            return;
        };
        let notice = self.build_commit_notice(&sent, result);
        let mut sections_to_relock = Vec::new();
        for (section, sent_form) in sent.save.forms {
            self.cancel_save_request(section, &SaveNotice::NotSaved);
            let state = &mut self.sections[section];
            match state.draft.take() {
                Some(mut draft) if draft.form != sent_form => {
                    if state.lock_state != LockState::None && state.mode == LockMode::Edit {
                        sections_to_relock.push(section);
                    }
                    let version = result.versions.get(&section).copied().unwrap_or_default();
                    draft.advance_base(Versioned::new(
                        version,
                        section.get_schema().filter_applicable(&sent_form),
                    ));
                    if let Some(stored_form) = stored_forms.remove(&section) {
                        draft.normalize_base(stored_form);
                    }
                    *state = SectionState::from_draft(Some(draft));
                }
                Some(_) => *state = SectionState::default(),
                // The user canceled, and may have requested the section's lock again since.
                None => state.last_error = None,
            }
            state.save_notice.clone_from(&notice);
        }
        // A save that changed nothing leaves its request open.
        if let Some(request_id) = sent.save.request.request
            && result.number.is_some()
        {
            self.detach_request(request_id);
        }
        self.request_lock(&LockIntent::for_edit(&sections_to_relock));
    }

    /// Handles the server's confirmation that the save with `key` did not commit, and never will.
    pub(super) fn handle_withdrawn_save(&mut self, key: Uuid) {
        let Some(sent) = self.take_sent_save(key) else {
            return;
        };
        for section in sent.save.forms.into_keys() {
            let state = &mut self.sections[section];
            state.last_error.take_if(|problem| problem.code.is_transient());
            let is_error_displayed = state.last_error.is_some() || matches!(state.lock_state, LockState::Lost(_));
            if state.draft.is_some() && !state.is_save_requested() && !is_error_displayed {
                state.save_notice = Some(SaveNotice::NotSaved);
            }
        }
    }

    /// Handles a save that was rejected, or got no response.
    pub(super) fn handle_failed_save(&mut self, save: &PendingSave, problem: &Problem) {
        let Some(sent) = self.sent_saves.iter_mut().find(|sent| sent.save.key == save.key) else {
            return;
        };
        if problem.code.is_transient() {
            sent.is_in_doubt = true;
        } else if sent.is_in_doubt || problem.code == ErrorCode::Internal {
            // An earlier copy of the request may still be in transit.
            sent.is_in_doubt = true;
            sent.schedule_withdrawal();
        } else {
            self.take_sent_save(save.key);
        }
        for &section in save.forms.keys() {
            match problem.code {
                ErrorCode::VersionConflict => self.handle_version_conflict(section, problem),
                // If the save had several locks, the next heartbeat reports which one was lost.
                ErrorCode::Locked | ErrorCode::LockLost | ErrorCode::LockRevoked if save.forms.len() == 1 => {
                    self.handle_lock_lost(section, problem);
                }
                _ => self.sections[section].last_error = Some(Box::new(problem.clone())),
            }
        }
    }

    fn handle_version_conflict(&mut self, section: Section, problem: &Problem) {
        if let Some(current) = problem.current.get(&section)
            && let Some(current) = section.parse_editable_form(current.version, current.data.as_json())
        {
            self.rebase_draft(section, current);
        }
        self.sections[section].save_notice = Some(SaveNotice::NotSaved);
    }

    /// Returns the notice for a committed save, or `None` if it committed what the form shows and was not withdrawn.
    fn build_commit_notice(&self, sent: &SentSave, result: &SaveResult) -> Option<SaveNotice> {
        if !sent.is_withdrawn && self.matches_pending_save(&sent.save) {
            return None;
        }
        if let Some(endorsement_number) = result.number
            && self.has_new_details_only(&sent.save)
            && let Some(&section) = sent.save.forms.keys().next()
        {
            let details = self.collect_details(section);
            return Some(SaveNotice::LaterDetailsDiscarded {
                endorsement_number,
                reason: details.reason,
                effective_on: details.effective_on,
            });
        }
        Some(SaveNotice::EarlierSaveCommitted(result.number))
    }

    /// Builds the save of the group of `section`, and consumes the press of Save on each of its drafts.
    fn build_pending_save(&mut self, section: Section) -> PendingSave {
        let mut request = SaveRequest::from_details(self.collect_details(section));
        let mut forms = BTreeMap::new();
        for member in self.list_save_group(section) {
            let state = &mut self.sections[member];
            let lock = state.get_lock_id();
            let Some(draft) = &mut state.draft else {
                continue;
            };
            draft.is_save_requested = false;
            let change = SectionChange {
                base_version: draft.base.version,
                lock,
                data: member.get_schema().to_applicable_json(&draft.form),
            };
            request.changes.insert(member, change);
            request
                .drafts
                .get_or_insert_default()
                .extend(draft.list_server_versions());
            forms.insert(member, draft.form.clone());
        }
        PendingSave {
            key: self.generate_id(),
            request,
            forms,
        }
    }

    /// Whether pressing Save now would confirm exactly what `save` has.
    fn matches_pending_save(&self, save: &PendingSave) -> bool {
        let sent_details = save.request.to_details();
        save.forms.iter().all(|(&section, form)| {
            // The round trip through a request drops the details that a request does not include.
            let current_details = SaveRequest::from_details(self.collect_details(section)).to_details();
            self.has_draft_with_form(section, form)
                && self.list_save_group(section).iter().eq(save.forms.keys())
                && current_details == sent_details
        })
    }

    /// Whether the forms are those of `save`, but its reason, its date or its intake has been changed.
    pub(super) fn has_new_details_only(&self, save: &PendingSave) -> bool {
        let sent = save.request.to_details();
        save.forms.iter().all(|(&section, form)| {
            self.has_draft_with_form(section, form) && has_different_text(&self.collect_details(section), &sent)
        })
    }

    fn has_draft_with_form(&self, section: Section, form: &Form) -> bool {
        self.sections[section]
            .draft
            .as_ref()
            .is_some_and(|draft| draft.form == *form)
    }

    pub(super) fn take_sent_save(&mut self, key: Uuid) -> Option<SentSave> {
        let index = self.sent_saves.iter().position(|sent| sent.save.key == key)?;
        let sent = self.sent_saves.remove(index);
        if sent.is_in_doubt {
            // Stored drafts that were fetched while the save was in doubt were ignored.
            self.schedule_draft_fetch();
        }
        Some(sent)
    }
}
