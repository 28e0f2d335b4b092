//! An editor on all three sections, with a reliable server that responds when a test asks it to.

use std::collections::BTreeMap;

use domain::{
    api::{DraftRequest, ErrorCode, LockId, RenewalStatus, SaveRequest, SaveResult, StoredDraft},
    editor::{Editor, EditorRequest, EditorResponse, Event, Input, LockIntent, SectionState},
    form::{FieldPath, Form},
    policy::{Section, Versioned},
};
use enum_map::EnumMap;
use serde_json::json;
use uuid::Uuid;

use super::server_model::{build_held_request, build_problem, build_rejection, build_revocation};

#[derive(Default)]
pub struct PolicyPage {
    pub editor: Editor,
    pub is_held_by_other_user: EnumMap<Section, bool>,
    /// The sections of each save that committed.
    pub endorsements: Vec<Vec<Section>>,
    /// Whether a rule holds each save for approval.
    pub needs_approval: bool,
    /// Each save that was held. Its change request is the one that it names, or else has the id `Uuid::max()`.
    pub held_saves: Vec<SaveRequest>,
    lock_ids: EnumMap<Section, Option<LockId>>,
    revoked_lock_ids: Vec<LockId>,
    drafts: BTreeMap<Section, DraftRequest>,
    request: Option<EditorRequest>,
    id_count: u128,
}

impl PolicyPage {
    pub fn get_state(&self, section: Section) -> &SectionState {
        self.editor.get_section_state(section)
    }

    /// Passes `event` to the editor, and leaves its request in flight.
    pub fn send_event(&mut self, event: Event) {
        if let Some(request) = self.editor.handle_event(event).request {
            self.request = Some(request);
        }
    }

    /// Passes `event` to the editor, and responds until it has no more requests.
    pub fn run_event(&mut self, event: Event) {
        self.send_event(event);
        while self.request.is_some() {
            self.serve_request();
        }
    }

    /// Responds to the request in flight, if there is one.
    pub fn serve_request(&mut self) {
        if let Some(request) = self.request.take() {
            let response = self.handle_request(request);
            self.send_event(Event::Response(response));
        }
    }

    /// Responds to the request in flight with an error that has `code`. The server does not handle the request.
    pub fn reject_request(&mut self, code: ErrorCode) {
        self.request.take().expect("no request is in flight");
        self.send_event(Event::Response(build_rejection(code)));
    }

    /// Returns an intent to edit `sections`, which waits in their queues.
    pub fn build_waiting_intent(&mut self, sections: &[Section]) -> LockIntent {
        LockIntent {
            waiter: Some(LockId(self.generate_id())),
            ..LockIntent::for_edit(sections)
        }
    }

    /// Returns the event that enters new text in a field of `section`.
    pub fn build_edit(&mut self, section: Section) -> Event {
        let path = FieldPath::new(None, section.get_schema().fields[0].name);
        Event::Input(section, Input::SetText(path, self.generate_id().to_string()))
    }

    /// Revokes the lock on `section`. Returns the event that reports it, or `None` if there is no such lock.
    pub fn force_release(&mut self, section: Section) -> Option<Event> {
        let lock_id = self.lock_ids[section].take()?;
        self.revoked_lock_ids.push(lock_id);
        Some(Event::Renewal(lock_id, RenewalStatus::Lost(build_revocation())))
    }

    /// Replaces the editor with one that has only what the server stores.
    pub fn open_on_other_computer(&mut self) {
        self.open_new_page(Event::AutosaveTick);
    }

    /// Replaces the editor with one that has only what the server stores, and runs `first_event` on it.
    pub fn open_new_page(&mut self, first_event: Event) {
        self.editor = Editor::new(self.generate_id());
        self.request = None;
        self.lock_ids = EnumMap::default();
        self.run_event(first_event);
    }

    /// Locks `sections` together, changes each of them, and persists their drafts.
    pub fn edit_together(&mut self, sections: &[Section]) {
        self.run_event(Event::RequestLock(LockIntent::for_edit(sections)));
        for &section in sections {
            let edit = self.build_edit(section);
            self.run_event(edit);
        }
        self.run_event(Event::AutosaveTick);
    }

    /// Replaces the editor with one that has what `sessionStorage` would.
    pub fn reload_page(&mut self) {
        let seed = self.generate_id();
        let unloaded = std::mem::replace(&mut self.editor, Editor::new(seed));
        self.request = None;
        for section in Section::ALL {
            if let Some(draft) = unloaded.get_section_state(section).draft.clone() {
                self.send_event(Event::RestoreDraft(section, Box::new(draft)));
            }
        }
        for intent in unloaded.list_intents_to_restore() {
            self.send_event(Event::RequestLock(intent));
        }
    }

    /// The shift leaves room for the ids that an editor derives from its seed.
    fn generate_id(&mut self) -> Uuid {
        self.id_count += 1;
        Uuid::from_u128(self.id_count << 64)
    }

    fn handle_request(&mut self, request: EditorRequest) -> EditorResponse {
        match request {
            EditorRequest::Acquire { intent, .. } => return self.acquire_locks(&intent),
            EditorRequest::ListDrafts => return EditorResponse::Drafts(self.list_drafts()),
            EditorRequest::Save(save) => {
                let sections: Vec<Section> = save.request.changes.keys().copied().collect();
                for section in &sections {
                    self.lock_ids[*section] = None;
                    self.drafts.remove(section);
                }
                if self.needs_approval {
                    let request_id = save.request.request.unwrap_or(Uuid::max());
                    self.held_saves.push(save.request);
                    return EditorResponse::Held(build_held_request(request_id));
                }
                let result = SaveResult {
                    number: Some(1),
                    versions: sections.iter().map(|section| (*section, 1)).collect(),
                };
                self.endorsements.push(sections);
                return EditorResponse::Saved(result, BTreeMap::new());
            }
            EditorRequest::SaveDraft(section, draft) => {
                self.drafts.insert(section, draft);
            }
            EditorRequest::DiscardDraft(section, _) => {
                self.drafts.remove(&section);
            }
            EditorRequest::Release(released_id) => {
                for lock_id in self.lock_ids.values_mut() {
                    lock_id.take_if(|lock_id| *lock_id == released_id);
                }
            }
            _ => {}
        }
        EditorResponse::Done
    }

    fn acquire_locks(&mut self, intent: &LockIntent) -> EditorResponse {
        if intent.take_over.iter().any(|id| self.revoked_lock_ids.contains(id)) {
            return EditorResponse::Rejected(build_revocation());
        }
        if intent
            .sections
            .iter()
            .any(|section| self.is_held_by_other_user[*section])
        {
            let mut problem = build_problem(ErrorCode::Locked);
            if intent.waiter.is_some() && self.lock_ids.values().all(Option::is_none) {
                problem.queue_position = Some(1);
            }
            return EditorResponse::Rejected(problem);
        }
        let mut grants = Vec::new();
        for &section in &intent.sections {
            let lock_id = LockId(self.generate_id());
            self.lock_ids[section] = Some(lock_id);
            grants.push((section, lock_id, Versioned::new(1, Form::default())));
        }
        EditorResponse::Granted(grants)
    }

    fn list_drafts(&self) -> BTreeMap<Section, StoredDraft> {
        let mut stored_drafts = BTreeMap::new();
        for (section, draft) in self.drafts.clone() {
            let stored = StoredDraft {
                base_version: 1,
                base: serde_json::from_value(json!({})).unwrap(),
                data: draft.data,
                details: draft.details,
                remote_changes: draft.remote_changes,
                conflicts: draft.conflicts,
                save_group: draft.save_group,
                version: draft.version.unwrap(),
                updated_at: Default::default(),
            };
            stored_drafts.insert(section, stored);
        }
        stored_drafts
    }
}
