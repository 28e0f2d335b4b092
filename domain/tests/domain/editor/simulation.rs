//! Simulates a user, an editor, an unreliable network and the server, and checks the editor's invariants.

use domain::{
    api::{DraftVersion, ErrorCode, LockId, RenewalStatus},
    editor::{Draft, Editor, EditorRequest, EditorResponse, Event, Input, LockIntent, LockState, SaveNotice},
    form::{FieldPath, Form, MergeConflict, MergeSide},
};
use uuid::Uuid;

use super::{
    save_log::SaveLog,
    server_model::{SECTION, ServerModel, build_problem, build_rejection, build_revocation},
    step::Step,
};

const FIELDS: [&str; 2] = ["owner.name", "owner.address"];

#[derive(Default)]
pub struct Simulation {
    editor: Editor,
    server: ServerModel,
    /// The request that the editor has sent and the server has not handled.
    request: Option<EditorRequest>,
    /// The response that the editor has not received.
    response: Option<EditorResponse>,
    step_count: u128,
    /// The user's latest text in each field, unless they discarded it.
    local_edits: [Option<String>; 2],
    /// The latest text that another user saved in each field, unless the user has seen and overwritten it.
    unseen_remote_edits: [Option<String>; 2],
    /// The locks that a heartbeat reported as lost.
    lost_lock_ids: Vec<LockId>,
    /// A lock of this tab that was released by force, until the page shows that or the user acts on the lock.
    unreported_revocation: Option<LockId>,
    /// Whether the page loaded late, so that only its own check can report a forced release.
    is_late_load: bool,
    save_log: SaveLog,
    delayed_saves: Vec<EditorRequest>,
    is_offline: bool,
}

impl Simulation {
    pub fn new() -> Self {
        let mut simulation = Self {
            editor: Editor::new(Uuid::max()),
            ..Self::default()
        };
        simulation.server.versions.push(Form::default());
        simulation
    }

    /// Runs `step`, or does nothing if it is impossible in the current state.
    pub fn run_step(&mut self, step: Step) {
        self.step_count += 1;
        // Also used as unique text. The shift leaves room for the ids that an editor derives from it.
        let id = Uuid::from_u128(self.step_count << 64);
        if matches!(
            step,
            Step::RequestLock { .. } | Step::ReleaseLock | Step::Cancel | Step::Save
        ) {
            self.unreported_revocation = None;
        }
        match step {
            Step::RequestLock { joins_queue } => {
                let mut intent = LockIntent::for_edit(&[SECTION]);
                if joins_queue {
                    intent.waiter = Some(LockId(id));
                }
                self.send_event(Event::RequestLock(intent));
            }
            Step::EditField(index) => self.edit_field(index, id.to_string()),
            Step::EditReason if self.get_draft().is_some() => {
                self.send_event(Event::Input(SECTION, Input::Reason(id.to_string())));
            }
            Step::AutosaveTick => self.send_event(Event::AutosaveTick),
            Step::Save => self.press_save(),
            Step::ReleaseLock if !self.editor.is_saving(SECTION) => {
                self.save_log.record_withdrawal();
                self.send_event(Event::ReleaseLock(SECTION));
            }
            Step::Cancel if !self.editor.is_saving(SECTION) => {
                self.local_edits = [None, None];
                self.save_log.record_withdrawal();
                self.send_event(Event::Cancel(SECTION));
            }
            Step::ResolveForLocal => {
                for conflict in self.get_draft().map_or_default(|draft| draft.conflicts.clone()) {
                    self.resolve_for_local(conflict);
                }
            }
            Step::Reload => self.reload_page(id, Event::RequestLock),
            Step::ReloadLate => {
                self.server.lock_id = None;
                self.reload_page(id, Event::ExpiredIntent);
                self.is_late_load = true;
            }
            Step::ToggleOffline => self.is_offline = !self.is_offline,
            Step::ServeRequest { is_response_lost } => {
                if let Some(request) = self.request.take() {
                    self.response = Some(build_rejection(ErrorCode::NetworkError));
                    if !self.is_offline {
                        let response = self.server.handle_request(request);
                        if !is_response_lost {
                            self.response = Some(response);
                        }
                    }
                }
            }
            Step::DelayRequest if self.request.is_some() => {
                self.abandon_request();
                self.response = Some(build_rejection(ErrorCode::NetworkError));
            }
            Step::ServeDelayedSave if !self.delayed_saves.is_empty() => {
                self.server.handle_request(self.delayed_saves.remove(0));
            }
            Step::DeliverResponse => {
                if let Some(response) = self.response.take() {
                    self.deliver_response(response);
                }
            }
            Step::HeartbeatRequest if !self.is_offline => self.send_event(Event::HeartbeatRequest {
                locks_available: !self.server.is_redis_down,
            }),
            Step::Heartbeat { is_idle: true } if !self.is_offline => self.renew_lock(RenewalStatus::Idle),
            Step::Heartbeat { is_idle: false } if !self.is_offline => self.renew_lock(RenewalStatus::Held),
            Step::OtherUserSaves(index) => {
                self.commit_remote_edit(index, id.to_string());
                self.server.lock_id.take_if(|_| !self.server.is_redis_down);
            }
            Step::DueChangeCommits(index) => self.commit_remote_edit(index, id.to_string()),
            Step::ToggleApprovalRule => self.server.needs_approval = !self.server.needs_approval,
            Step::ToggleOtherUsersLock => {
                self.server.is_locked_by_other_user = !self.server.is_locked_by_other_user;
                self.server.lock_id = None;
            }
            Step::EditInOtherWindow => self.edit_in_other_window(id),
            Step::ForceRelease => self.force_release(),
            Step::ToggleRedis => self.server.is_redis_down = !self.server.is_redis_down,
            _ => {}
        }
    }

    /// Asserts that no local edit and no remote update is lost, and that no lock is held after its loss.
    pub fn check_invariants(&self) {
        let form = self.get_draft().map(|draft| &draft.form);
        assert!(
            self.has_all_local_edits(form),
            "a local edit is in neither the draft nor a saved version"
        );

        let saved = self.server.get_current_section().data;
        for (field, remote_edit) in FIELDS.iter().zip(&self.unseen_remote_edits) {
            if let Some(expected) = remote_edit {
                assert_eq!(saved.get_text(None, field), expected, "lost update of {field}");
            }
        }

        if let LockState::Held(lock_id) = self.editor.get_section_state(SECTION).lock_state {
            assert!(
                !self.lost_lock_ids.contains(&lock_id),
                "{lock_id:?} is held after it was reported as lost"
            );
            assert!(
                self.unreported_revocation
                    .is_none_or(|revoked_id| revoked_id == lock_id),
                "the lock was retaken before its forced release was shown"
            );
        }
    }

    /// Restores the network, and runs until the editor's requests and the delayed saves have reached the server.
    pub fn drain_requests(&mut self) {
        self.is_offline = false;
        for iteration in 0..40 {
            self.run_step(Step::ServeRequest {
                is_response_lost: false,
            });
            self.run_step(Step::DeliverResponse);
            if iteration % 10 == 0 {
                self.run_step(Step::HeartbeatRequest);
            }
        }
        for request in std::mem::take(&mut self.delayed_saves) {
            self.server.handle_request(request);
        }
    }

    /// Asserts that the last press of Save is resolved, and that the server has every local edit.
    pub fn check_final_state(&mut self) {
        self.save_log.check_notices(&self.editor, &self.server);
        self.save_log.check_last_press(&self.server);
        self.renew_lock(RenewalStatus::Held);
        assert_eq!(self.unreported_revocation, None, "a forced release was never shown");
        let stored_draft = self.server.draft.as_ref();
        let stored_form = stored_draft.map(|draft| SECTION.get_schema().parse_editable_form(&draft.data).unwrap());
        assert!(
            self.has_all_local_edits(stored_form.as_ref()),
            "a local edit is in neither the stored draft nor a saved version"
        );
    }

    fn get_draft(&self) -> Option<&Draft> {
        self.editor.get_section_state(SECTION).draft.as_ref()
    }

    fn send_event(&mut self, event: Event) {
        if let Some(request) = self.editor.handle_event(event).request {
            assert!(
                self.request.is_none() && self.response.is_none(),
                "two requests are in flight"
            );
            if let EditorRequest::Save(save) = &request {
                let draft = self.editor.get_section_state(SECTION).draft.as_ref().unwrap();
                self.save_log.check_request(save, draft);
            }
            self.request = Some(request);
        }
        let state = self.editor.get_section_state(SECTION);
        let problem = match &state.lock_state {
            LockState::Lost(problem) => Some(problem),
            _ => state.last_error.as_ref(),
        };
        if problem.is_some_and(|problem| problem.code == ErrorCode::LockRevoked) {
            self.unreported_revocation = None;
        }
        self.save_log.check_notices(&self.editor, &self.server);
    }

    /// Passes `response` to the editor, and asserts that a held save ends its lock and is reported with its request.
    fn deliver_response(&mut self, response: EditorResponse) {
        self.send_event(Event::Response(response.clone()));
        if let EditorResponse::Held(request) = response {
            let expected = match self.get_draft() {
                Some(_) => SaveNotice::EarlierSaveHeld(request),
                None => SaveNotice::Held(request),
            };
            assert_eq!(self.editor.get_save_notice(SECTION), Some(expected));
            assert_eq!(self.editor.get_section_state(SECTION).get_lock_id(), None);
        }
    }

    fn edit_field(&mut self, index: usize, text: String) {
        let Some(draft) = self.get_draft() else {
            return;
        };
        if self.unseen_remote_edits[index].as_deref() == Some(draft.form.get_text(None, FIELDS[index])) {
            self.unseen_remote_edits[index] = None;
        }
        self.local_edits[index] = Some(text.clone());
        self.send_event(Event::Input(
            SECTION,
            Input::SetText(FieldPath::new(None, FIELDS[index]), text),
        ));
    }

    fn press_save(&mut self) {
        if let Some(draft) = &self.editor.get_section_state(SECTION).draft
            && self.editor.can_save(SECTION)
        {
            self.save_log.record_press(draft);
            self.send_event(Event::Save(SECTION));
        }
    }

    fn resolve_for_local(&mut self, conflict: MergeConflict) {
        for (field, remote_edit) in FIELDS.iter().zip(&mut self.unseen_remote_edits) {
            let displayed_text = match &conflict {
                MergeConflict::Field { remote, .. } => remote,
                MergeConflict::Group(group) => group.remote.get_text(None, field),
                MergeConflict::RemoteDeleted(_) | MergeConflict::LocalDeleted(_) => {
                    unreachable!("{SECTION:?} has no rows")
                }
            };
            if remote_edit.as_deref() == Some(displayed_text) {
                *remote_edit = None;
            }
        }
        self.send_event(Event::Input(SECTION, Input::Resolve(conflict, MergeSide::Local)));
    }

    /// Stops waiting for the request in flight. A save may still reach the server later.
    fn abandon_request(&mut self) {
        if let Some(request @ EditorRequest::Save(_)) = self.request.take() {
            self.delayed_saves.push(request);
        }
    }

    fn force_release(&mut self) {
        let Some(lock_id) = self.server.lock_id.take() else {
            return;
        };
        self.server.revoked_lock_ids.push(lock_id);
        // The outcome of a save replaces the state of its lock.
        let has_no_save = self.editor.list_unresolved_saves().is_empty()
            && self.get_draft().is_some_and(|draft| !draft.is_save_requested);
        if has_no_save && self.editor.get_section_state(SECTION).get_lock_id() == Some(lock_id) {
            self.unreported_revocation = Some(lock_id);
        }
    }

    /// Replaces the editor, and passes it each of its former lock intents through `build_event`.
    fn reload_page(&mut self, seed: Uuid, build_event: fn(LockIntent) -> Event) {
        let draft = self.get_draft().cloned();
        if std::mem::take(&mut self.is_late_load) && self.editor.list_intents_to_restore().is_empty() {
            self.unreported_revocation = None;
        }
        let intents = self.editor.list_intents_to_restore();
        let saves = self.editor.list_unresolved_saves();
        self.abandon_request();
        self.response = None;
        self.editor = Editor::new(seed);
        for save in saves {
            self.send_event(Event::RestoreSave(Box::new(save)));
        }
        if let Some(draft) = draft {
            self.send_event(Event::RestoreDraft(SECTION, Box::new(draft)));
        }
        for intent in intents {
            self.send_event(build_event(intent));
        }
    }

    /// Reports `status_if_valid` for the editor's lock, or its loss if the server no longer has it.
    fn renew_lock(&mut self, status_if_valid: RenewalStatus) {
        let Some(lock_id) = self.editor.get_section_state(SECTION).get_lock_id() else {
            return;
        };
        let status = if self.server.lock_id == Some(lock_id) {
            status_if_valid
        } else {
            self.lost_lock_ids.push(lock_id);
            if self.server.revoked_lock_ids.contains(&lock_id) {
                RenewalStatus::Lost(build_revocation())
            } else {
                RenewalStatus::Lost(build_problem(ErrorCode::LockLost))
            }
        };
        self.send_event(Event::Renewal(lock_id, status));
    }

    fn commit_remote_edit(&mut self, index: usize, text: String) {
        let mut form = self.server.get_current_section().data;
        form.set_text(&FieldPath::new(None, FIELDS[index]), &text);
        self.server.versions.push(form);
        self.unseen_remote_edits[index] = Some(text);
    }

    fn edit_in_other_window(&mut self, writer_id: Uuid) {
        let new_draft = Draft::new(self.server.get_current_section(), writer_id).to_request(SECTION);
        let draft = self.server.draft.get_or_insert(new_draft);
        draft.data["owner"]["occupation"] = writer_id.to_string().into();
        draft.version = Some(DraftVersion { writer_id, sequence: 1 });
    }

    /// Whether each field's latest local edit is in `form`, in a saved version or in a held save.
    fn has_all_local_edits(&self, form: Option<&Form>) -> bool {
        for (field, local_edit) in FIELDS.iter().zip(&self.local_edits) {
            let accepted_forms = self.server.versions.iter().chain(self.server.held_forms.values());
            let mut forms = form.into_iter().chain(accepted_forms);
            if let Some(text) = local_edit
                && !forms.any(|form| form.get_text(None, field) == text)
            {
                return false;
            }
        }
        true
    }
}
