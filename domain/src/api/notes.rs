//! Notes on a policy, and tasks.

use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::UserSummary;
use crate::values::{PolicyNumber, choices};

/// The maximum length of a note's text, in characters.
pub const MAX_NOTE_LENGTH: usize = 4000;

choices!(
    /// Why a note exists: a user wrote it, or a server created it as a task.
    NoteKind {
        Note = "note" note_kind_note,
        RequestFailed = "request_failed" note_kind_request_failed,
        RequestRejected = "request_rejected" note_kind_request_rejected,
        CoverageEnded = "coverage_ended" note_kind_coverage_ended,
    }
);

/// A note. Its text, author and time never change. With a `due_on`, it is a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Note {
    pub id: Uuid,
    pub policy: PolicyNumber,
    /// The name of the policy's owner.
    pub owner: String,
    /// The id of the change request that it is about.
    pub request: Option<Uuid>,
    pub request_number: Option<i64>,
    pub kind: NoteKind,
    /// The author's words, or a server's in the caller's language.
    pub text: String,
    /// Null for a task that a server created.
    pub author: Option<UserSummary>,
    pub is_pinned: bool,
    pub due_on: Option<NaiveDate>,
    /// Null for a plain note, and for a task that any supervisor may take.
    pub assignee: Option<UserSummary>,
    /// Whether it is an open task, and `due_on` has passed in the office's time zone.
    pub is_overdue: bool,
    pub completed_at: Option<DateTime<Utc>>,
    /// Null if the task is open, or completed by itself.
    pub completed_by: Option<UserSummary>,
    pub created_at: DateTime<Utc>,
}

impl Note {
    /// Whether this is a task that is not complete.
    pub fn is_open_task(&self) -> bool {
        self.due_on.is_some() && self.completed_at.is_none()
    }
}

/// A note to add.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewNote {
    /// Up to 4,000 characters. Line breaks are kept.
    pub text: String,
    /// Makes it a task. From today to five years ahead.
    pub due_on: Option<String>,
    /// An account's name, or a full name that only one account has. It needs `due_on`, and defaults to the caller.
    pub assignee: Option<String>,
    /// The id of one of the policy's change requests.
    pub request: Option<Uuid>,
}

/// Whether a note is to be shown above the policy's timeline.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotePin {
    pub is_pinned: bool,
}

/// Selects a page of a policy's notes, newest first.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NoteFilter {
    /// Only the notes about this change request.
    pub request: Option<Uuid>,
    /// The `next` cursor of the previous page.
    pub after: Option<String>,
    /// The maximum number of notes on the page: 50 by default, and at most 200.
    pub limit: Option<usize>,
}

/// One page of notes.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct NotePage {
    pub notes: Vec<Note>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
}
