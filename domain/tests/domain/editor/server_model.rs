//! A model of the server, for one section of one policy.

use std::collections::{BTreeMap, HashMap, HashSet};

use domain::{
    api::{DraftRequest, ErrorCode, LockId, MaskedSectionData, Problem, RequestState, SaveResult, StoredDraft},
    editor::{EditorRequest, EditorResponse, HeldRequest, LockIntent, PendingSave},
    form::Form,
    policy::{Section, Versioned},
};
use uuid::Uuid;

pub const SECTION: Section = Section::Basic;

#[derive(Default)]
pub struct ServerModel {
    /// The section's data at each version, from 1.
    pub versions: Vec<Form>,
    /// The valid lock of the simulated user.
    pub lock_id: Option<LockId>,
    /// The locks that were released by force.
    pub revoked_lock_ids: Vec<LockId>,
    pub is_locked_by_other_user: bool,
    pub is_redis_down: bool,
    pub draft: Option<DraftRequest>,
    /// The version that the save with each idempotency key created.
    pub committed_versions: HashMap<Uuid, i32>,
    /// Whether a rule holds each save for approval.
    pub needs_approval: bool,
    /// The data of each held save, by its idempotency key, which is also the id of its change request.
    pub held_forms: HashMap<Uuid, Form>,
    withdrawn_keys: HashSet<Uuid>,
    grant_count: u128,
}

pub fn build_problem(code: ErrorCode) -> Box<Problem> {
    Box::new(Problem {
        code,
        ..Problem::default()
    })
}

pub fn build_rejection(code: ErrorCode) -> EditorResponse {
    EditorResponse::Rejected(build_problem(code))
}

/// Returns the problem for a lock that was released by force.
pub fn build_revocation() -> Box<Problem> {
    Box::new(Problem {
        code: ErrorCode::LockRevoked,
        ended_by: Some("chen".to_owned()),
        ..Problem::default()
    })
}

/// Returns the request `id` as it is when it has just been sent for approval.
pub fn build_held_request(id: Uuid) -> HeldRequest {
    HeldRequest {
        id,
        number: 1,
        state: RequestState::PendingApproval,
        effective_on: None,
    }
}

/// Returns `form` as a client receives it in a response.
fn to_response_data(form: &Form) -> MaskedSectionData {
    serde_json::from_value(SECTION.get_schema().to_json(form)).unwrap()
}

impl ServerModel {
    pub fn get_current_section(&self) -> Versioned<Form> {
        Versioned::new(self.versions.len() as i32, self.versions.last().unwrap().clone())
    }

    /// Returns the idempotency key of each save that committed or is held.
    pub fn list_accepted_keys(&self) -> Vec<Uuid> {
        let keys = self.committed_versions.keys().chain(self.held_forms.keys());
        keys.copied().collect()
    }

    pub fn handle_request(&mut self, request: EditorRequest) -> EditorResponse {
        match request {
            EditorRequest::Acquire { intent, .. } => self.acquire_lock(&intent),
            EditorRequest::Read(_) => EditorResponse::Read(self.get_current_section()),
            EditorRequest::Save(save) => self.commit_save(&save),
            EditorRequest::WithdrawSave(key) if self.list_accepted_keys().contains(&key) => {
                self.build_saved_response(key)
            }
            EditorRequest::WithdrawSave(key) => {
                self.withdrawn_keys.insert(key);
                EditorResponse::Done
            }
            EditorRequest::ListDrafts => EditorResponse::Drafts(self.list_drafts()),
            EditorRequest::SaveDraft(_, draft) => self.store_draft(draft),
            EditorRequest::DiscardDraft(_, version) => {
                self.draft
                    .take_if(|draft| version.includes_version(draft.version.unwrap()));
                EditorResponse::Done
            }
            EditorRequest::CheckLock(_, lock_id) if self.revoked_lock_ids.contains(&lock_id) => {
                EditorResponse::Rejected(build_revocation())
            }
            EditorRequest::CheckLock(..) => build_rejection(ErrorCode::LockLost),
            EditorRequest::Release(lock_id) | EditorRequest::LeaveQueue(lock_id) => {
                if self.lock_id == Some(lock_id) {
                    self.lock_id = None;
                }
                EditorResponse::Done
            }
        }
    }

    fn acquire_lock(&mut self, intent: &LockIntent) -> EditorResponse {
        if intent.take_over.iter().any(|id| self.revoked_lock_ids.contains(id)) {
            return EditorResponse::Rejected(build_revocation());
        }
        if self.is_redis_down {
            return build_rejection(ErrorCode::LocksUnavailable);
        }
        if self.is_locked_by_other_user {
            let mut problem = build_problem(ErrorCode::Locked);
            problem.queue_position = intent.waiter.map(|_| 1);
            return EditorResponse::Rejected(problem);
        }
        self.lock_id.take_if(|lock_id| intent.take_over.contains(lock_id));
        self.grant_count += 1;
        let lock_id = *self.lock_id.get_or_insert(LockId(Uuid::from_u128(self.grant_count)));
        EditorResponse::Granted(vec![(SECTION, lock_id, self.get_current_section())])
    }

    fn store_draft(&mut self, draft: DraftRequest) -> EditorResponse {
        if let Some(stored_version) = self.draft.as_ref().and_then(|stored| stored.version)
            && draft.replaced_version != Some(stored_version)
            && !draft.version.unwrap().includes_version(stored_version)
        {
            return build_rejection(ErrorCode::DraftConflict);
        }
        self.draft = Some(draft);
        EditorResponse::Done
    }

    fn list_drafts(&self) -> BTreeMap<Section, StoredDraft> {
        let Some(draft) = self.draft.clone() else {
            return BTreeMap::new();
        };
        let stored = StoredDraft {
            base_version: draft.base_version,
            base: to_response_data(&self.versions[draft.base_version as usize - 1]),
            data: draft.data,
            details: draft.details,
            remote_changes: draft.remote_changes,
            conflicts: draft.conflicts,
            save_group: draft.save_group,
            version: draft.version.unwrap(),
            updated_at: Default::default(),
        };
        BTreeMap::from([(SECTION, stored)])
    }

    fn commit_save(&mut self, save: &PendingSave) -> EditorResponse {
        if self.withdrawn_keys.contains(&save.key) {
            return build_rejection(ErrorCode::Invalid);
        }
        if self.list_accepted_keys().contains(&save.key) {
            return self.build_saved_response(save.key);
        }
        let change = &save.request.changes[&SECTION];
        if change.lock.is_some() && change.lock != self.lock_id {
            if change
                .lock
                .is_some_and(|lock_id| self.revoked_lock_ids.contains(&lock_id))
            {
                return EditorResponse::Rejected(build_revocation());
            }
            return build_rejection(ErrorCode::LockLost);
        }
        let current = self.get_current_section();
        if change.base_version != current.version {
            let mut problem = build_problem(ErrorCode::VersionConflict);
            problem.current.insert(
                SECTION,
                Versioned::new(current.version, to_response_data(&current.data)),
            );
            return EditorResponse::Rejected(problem);
        }
        let form = SECTION.get_schema().parse_editable_form(&change.data).unwrap();
        if self.needs_approval {
            self.held_forms.insert(save.key, form);
        } else {
            self.versions.push(form);
            self.committed_versions.insert(save.key, current.version + 1);
        }
        self.lock_id = None;
        for version in save.request.drafts.iter().flatten() {
            self.draft
                .take_if(|draft| version.includes_version(draft.version.unwrap()));
        }
        self.build_saved_response(save.key)
    }

    fn build_saved_response(&self, key: Uuid) -> EditorResponse {
        let Some(&version) = self.committed_versions.get(&key) else {
            return EditorResponse::Held(build_held_request(key));
        };
        let result = SaveResult {
            number: Some(version - 1),
            versions: BTreeMap::from([(SECTION, version)]),
        };
        EditorResponse::Saved(result, BTreeMap::new())
    }
}
