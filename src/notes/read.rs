//! Loads notes by their ids.

use domain::{
    api::{Note, NoteKind},
    i18n::Language,
    values::PolicyNumber,
};
use uuid::Uuid;

use super::repository::{self, NoteRow};
use crate::{
    change_requests::parse_user,
    error::Result,
    infra::postgres::{Database, parse_column},
};

const MAX_HIGHLIGHTED_TASKS: i64 = 20;

/// Returns the notes that have `ids`, in that order, with a server's text in `language`. An id that no note has is
/// skipped.
pub async fn load_notes(database: &Database, ids: &[Uuid], language: Language) -> Result<Vec<Note>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let rows = repository::select_notes(database, ids).await?;
    rows.into_iter().map(|row| parse_note(row, language)).collect()
}

/// Returns the pinned notes of the policy `number`, newest first, and then the 20 other open tasks that are due first.
pub async fn load_highlighted_notes(
    database: &Database,
    number: &PolicyNumber,
    language: Language,
) -> Result<Vec<Note>> {
    let ids = repository::select_highlighted_ids(database, &number.to_key(), MAX_HIGHLIGHTED_TASKS).await?;
    load_notes(database, &ids, language).await
}

fn parse_note(row: NoteRow, language: Language) -> Result<Note> {
    let kind: NoteKind = parse_column(&row.kind)?;
    let text = match kind {
        NoteKind::Note => row.text,
        NoteKind::RequestFailed | NoteKind::RequestRejected | NoteKind::CoverageEnded => {
            kind.label(language).to_owned()
        }
    };
    Ok(Note {
        id: row.id,
        policy: parse_column(&row.policy_number)?,
        owner: row.owner_name,
        request: row.request_id,
        request_number: row.request_number,
        kind,
        text,
        author: parse_user(row.author),
        is_pinned: row.is_pinned,
        due_on: row.due_on,
        assignee: parse_user(row.assignee),
        is_overdue: row.is_overdue,
        completed_at: row.completed_at,
        completed_by: parse_user(row.completed_by),
        created_at: row.created_at,
    })
}
