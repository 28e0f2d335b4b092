//! Adds, lists and pins notes, and completes tasks.

use std::sync::Arc;

use domain::{
    api::{NewNote, Note, NoteFilter, NotePage, NotePin, Permission, UserSummary},
    error::ValidationError,
    i18n::Language,
    values::PolicyNumber,
};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{
    new_note::ParsedNote,
    read::load_notes,
    repository::{self, NoteOrigin},
};
use crate::{
    actor::Actor,
    clock::Clock,
    error::{Result, ServiceError},
    infra::{cursor::take_page, postgres::Database},
    locks::LockService,
};

const NOTE_NOT_FOUND: ServiceError = ServiceError::NotFound(Language::no_such_note);

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 200;
const MAX_PINNED_NOTES: u16 = 20;
const MAX_REQUEST_NOTES: i64 = 100;
const MAX_SUGGESTED_ASSIGNEES: i64 = 2000;

/// The use cases for notes. Each change to a note notifies the open pages of its policy.
pub struct NoteService {
    database: Database,
    clock: Clock,
    locks: Arc<LockService>,
}

impl NoteService {
    /// Returns the service. It has no background task.
    pub fn new(database: Database, clock: Clock, locks: Arc<LockService>) -> Self {
        Self { database, clock, locks }
    }

    /// Adds `request` to the policy `number` and returns it. If the actor has sent it with `idempotency_key` before,
    /// this returns that note and adds none.
    ///
    /// Fails with `NotFound` if there is no such policy, and with `Invalid` if a field is wrong or the key was used for
    /// another note.
    pub async fn add_note(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        request: NewNote,
        idempotency_key: Option<&str>,
        language: Language,
    ) -> Result<Note> {
        let today = actor.get_local_time(&self.clock).date_naive();
        let note = ParsedNote::from_request(&request, today)?;
        let policy_key = number.to_key();
        // The hash is stored, so its input must not change.
        let hashed_fields = (&policy_key, &note.text, note.due_on, &note.assignee, note.request_id);
        let request_hash: [u8; 32] = Sha256::digest(serde_json::to_vec(&hashed_fields)?).into();
        let origin = NoteOrigin {
            author_id: actor.id,
            today,
            idempotency_key,
            request_hash: idempotency_key.and(Some(request_hash.as_slice())),
        };

        let row = repository::insert_note(&self.database, &policy_key, &note, origin).await?;
        check_outcome(&row.outcome)?;
        self.publish_note(row.note_id.ok_or(NOTE_NOT_FOUND)?, language).await
    }

    /// Pins or unpins the note `id`, and returns it. Fails with `NotFound` if there is none, and with `Invalid` if its
    /// policy already has 20 pinned notes.
    pub async fn set_pin(&self, id: Uuid, pin: NotePin, language: Language) -> Result<Note> {
        let outcome = repository::update_pin(&self.database, id, pin.is_pinned, MAX_PINNED_NOTES.into()).await?;
        check_outcome(&outcome)?;
        self.publish_note(id, language).await
    }

    /// Completes the task `id` and returns it. A task that is already complete keeps who completed it first.
    ///
    /// Fails with `NotFound` if there is no such note, and with `Invalid` if it is not a task. A task with no assignee
    /// requires `ManageWork`.
    pub async fn complete_task(&self, actor: &Actor, id: Uuid, language: Language) -> Result<Note> {
        let is_supervisor = actor.user.role.has_permission(Permission::ManageWork);
        let outcome = repository::complete_task(&self.database, id, actor.id, is_supervisor).await?;
        check_outcome(&outcome)?;
        self.publish_note(id, language).await
    }

    /// Returns the page of the policy's notes that `filter` selects, newest first. Fails with `NotFound` if there is no
    /// such policy, and with `Invalid` if the cursor is not one of its own.
    pub async fn list_notes(&self, number: &PolicyNumber, filter: &NoteFilter, language: Language) -> Result<NotePage> {
        let build_cursor_error = || ServiceError::invalid_field("after", ValidationError::BadCursor);
        let after_id = match filter.after.as_deref() {
            None | Some("") => None,
            Some(cursor) => Some(Uuid::parse_str(cursor).map_err(|_| build_cursor_error())?),
        };
        let page_size = filter.limit.unwrap_or(DEFAULT_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE);
        let limit = page_size as i64 + 1;
        let mut row = repository::select_note_page(&self.database, &number.to_key(), filter.request, after_id, limit)
            .await?
            .ok_or(ServiceError::POLICY_NOT_FOUND)?;
        if after_id.is_some() && !row.has_cursor_note {
            return Err(build_cursor_error());
        }
        let next = take_page(&mut row.ids, page_size, Uuid::to_string);
        let notes = load_notes(&self.database, &row.ids, language).await?;
        Ok(NotePage { notes, next })
    }

    /// Returns the pinned notes of the policy `number`, and then the latest 100 others about its request `request_id`.
    pub async fn load_request_notes(
        &self,
        number: &PolicyNumber,
        request_id: Uuid,
        language: Language,
    ) -> Result<Vec<Note>> {
        let policy_key = number.to_key();
        let ids =
            repository::select_request_note_ids(&self.database, &policy_key, request_id, MAX_REQUEST_NOTES).await?;
        load_notes(&self.database, &ids, language).await
    }

    /// Returns the first 2,000 accounts to which work can be assigned, by full name.
    pub async fn list_assignees(&self) -> Result<Vec<UserSummary>> {
        Ok(repository::select_assignees(&self.database, MAX_SUGGESTED_ASSIGNEES).await?)
    }

    /// Returns the note `id`, which has just changed, and notifies the open pages of its policy.
    async fn publish_note(&self, id: Uuid, language: Language) -> Result<Note> {
        let mut notes = load_notes(&self.database, &[id], language).await?;
        let note = notes.pop().ok_or(NOTE_NOT_FOUND)?;
        self.locks.publish_policy_changed(&note.policy).await;
        Ok(note)
    }
}

/// Fails with the error for `outcome`, which a SQL function of notes returned, unless it is a success.
fn check_outcome(outcome: &str) -> Result<()> {
    let (path, error) = match outcome {
        "added" | "updated" => return Ok(()),
        "no_such_policy" => return Err(ServiceError::POLICY_NOT_FOUND),
        "no_such_note" => return Err(NOTE_NOT_FOUND),
        "user_disabled" => return Err(ServiceError::UNAUTHENTICATED),
        "supervisor_required" => return Err(ServiceError::RoleRequired(Permission::ManageWork.minimum_role())),
        "key_reused" => ("Idempotency-Key", ValidationError::KeyReused),
        "no_such_request" => ("request", ValidationError::NoteRequestUnknown),
        "due_date_past" => ("due_on", ValidationError::TaskDueDatePast),
        "no_such_assignee" => ("assignee", ValidationError::TaskAssigneeUnknown),
        "assignee_disabled" => ("assignee", ValidationError::TaskAssigneeDisabled),
        "not_a_task" => ("", ValidationError::NotATask),
        "too_many_pins" => {
            let limit = MAX_PINNED_NOTES.into();
            ("is_pinned", ValidationError::TooManyPinnedNotes { limit })
        }
        _ => return Err(ServiceError::internal(format!("unknown outcome {outcome:?} of a note"))),
    };
    Err(ServiceError::invalid_field(path, error))
}
