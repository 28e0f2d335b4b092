//! The entry point of the state machine, which dispatches each event.

use enum_map::EnumMap;

use super::{Commands, Editor, EditorRequest, Event, Input, LockState, SaveNotice, SectionState};
use crate::{api::PolicyState, policy::Section};

impl Editor {
    /// Applies `event`, and returns what the page must do next.
    pub fn handle_event(&mut self, event: Event) -> Commands {
        let send_heartbeat = self.needs_heartbeat(&event);
        let previous_groups = EnumMap::from_fn(|section| self.list_save_group(section));
        self.apply_event(event);
        self.apply_request_link();
        self.reconcile_save_groups(&previous_groups);
        Commands {
            request: self.take_next_request(),
            send_heartbeat,
        }
    }

    /// Whether `event`, which has not been applied yet, requires an immediate heartbeat.
    fn needs_heartbeat(&self, event: &Event) -> bool {
        match event {
            Event::Input(section, _) | Event::UserActivity(section) => {
                let state = &self.sections[*section];
                state.is_untouched || matches!(state.lock_state, LockState::Idle(_))
            }
            // When the page closes, the server ends only the leases and waiters that a heartbeat on its socket named.
            Event::Response(_) => matches!(self.in_flight, Some(EditorRequest::Acquire { .. })),
            Event::State(policy_state) => self.holds_unlisted_lock(policy_state),
            Event::HeartbeatRequest { .. } => true,
            _ => false,
        }
    }

    fn apply_event(&mut self, event: Event) {
        match event {
            Event::RequestLock(intent) => self.request_lock(&intent),
            Event::GroupSections(sections) => self.group_edited_sections(sections),
            Event::PageLoaded { username, currency } => {
                self.username = username;
                self.currency = currency;
            }
            Event::PolicyDisplayed { basic_version, status } => {
                self.displayed_basic_version = Some(basic_version);
                self.handle_status(status);
            }
            Event::LinkRequest(link) => self.request_link = Some(link),
            Event::DetachRequest(request_id) if !matches!(self.in_flight, Some(EditorRequest::Save(_))) => {
                self.detach_request(request_id);
            }
            Event::StatusSent { request_id, held } => {
                self.held_status_request = held;
                if let Some(request_id) = request_id {
                    self.detach_request(request_id);
                }
            }
            Event::ExpiredIntent(intent) => self.schedule_lock_checks(&intent),
            Event::RestoreDraft(section, draft) => {
                self.sections[section].draft.get_or_insert(*draft);
                self.adopt_draft_save_group(section);
                self.cancel_save_request(section, &SaveNotice::NotSaved);
            }
            Event::RestoreSave(save) => self.restore_save(*save),
            Event::OpenedElsewhere(section) => self.mark_opened_elsewhere(section),
            Event::Input(section, input) => self.apply_input(section, input),
            Event::UserActivity(section) => self.sections[section].is_untouched = false,
            Event::AutosaveTick => self.schedule_autosaves(),
            Event::Save(section) if self.can_save(section) => {
                self.request_save(section);
                self.schedule_retries();
            }
            Event::ReleaseLock(section) if !self.is_saving(section) => {
                self.release_lock(section);
            }
            Event::Cancel(section) if !self.is_saving(section) => {
                self.release_lock(section);
                self.discard_draft(section);
            }
            Event::Save(_) | Event::ReleaseLock(_) | Event::Cancel(_) | Event::DetachRequest(_) => {}
            Event::Response(response) => self.handle_response(response),
            Event::Renewal(lock_id, status) => self.handle_renewal(lock_id, status),
            Event::State(policy_state) => self.handle_policy_state(&policy_state),
            Event::HeartbeatRequest { locks_available } => {
                // The message shows that the server is reachable, so requests that got no response are retried.
                self.schedule_retries();
                self.schedule_unresolved_saves();
                self.schedule_queue_polls();
                self.schedule_autosaves();
                if locks_available {
                    self.advance_lock_backoff();
                } else {
                    self.reset_lock_backoff();
                }
                self.retry_lost_locks();
            }
        }
    }

    fn apply_input(&mut self, section: Section, input: Input) {
        self.cancel_save_request(section, &SaveNotice::ChangedAfterSave);
        let state = &mut self.sections[section];
        state.last_error.take_if(|problem| !problem.code.is_transient());
        state.is_opened_elsewhere = false;
        state.is_untouched = false;
        let Some(draft) = &mut state.draft else {
            return;
        };
        let previous_form = draft.form.clone();
        draft.apply_input(input);
        if draft.form != previous_form {
            self.clear_group_consents(section);
        }
    }

    fn handle_policy_state(&mut self, policy_state: &PolicyState) {
        self.clear_obsolete_lock_errors(policy_state);
        self.clear_obsolete_held_notices(&policy_state.requests);
        self.schedule_queue_polls();
        self.close_forms_finished_elsewhere(policy_state);
        if self.sections.values().any(SectionState::mirrors_stored_draft) {
            self.schedule_draft_fetch();
        }
    }
}
