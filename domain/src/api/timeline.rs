//! A policy's timeline, which pages render on the server. The API has its sources as separate lists.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Endorsement, Note, RequestEventKind};

/// What the policy page shows beside the sections.
#[derive(Clone, Debug, Default)]
pub struct PolicyActivity {
    /// The pinned notes, newest first, and then the other open tasks by due date.
    pub highlighted_notes: Vec<Note>,
    pub timeline: TimelinePage,
}

/// Consecutive entries of a timeline, newest first.
#[derive(Clone, Debug, Default)]
pub struct TimelinePage {
    pub entries: Vec<TimelineEntry>,
    /// The cursor of the earlier entries, or `None` if there are none.
    pub next: Option<String>,
}

/// One event in a policy's life.
#[derive(Clone, Debug)]
pub enum TimelineEntry {
    Endorsement(Box<Endorsement>),
    Note(Box<Note>),
    RequestStep(TimelineStep),
    Attachment(TimelineAttachment),
}

/// A step of a change request.
#[derive(Clone, Debug)]
pub struct TimelineStep {
    pub id: i64,
    pub request_id: Uuid,
    pub request_number: i64,
    pub kind: RequestEventKind,
    /// `None` for a step that a server took by itself.
    pub user_name: Option<String>,
    /// The user's reason, or the cause of a failure in the reader's language.
    pub reason: Option<String>,
    /// The new assignee's full name, if the step is a reassignment.
    pub assignee_name: Option<String>,
    pub created_at: DateTime<Utc>,
}

/// The upload of a file.
#[derive(Clone, Debug)]
pub struct TimelineAttachment {
    pub id: Uuid,
    pub name: String,
    pub uploader_name: String,
    pub is_withdrawn: bool,
    pub created_at: DateTime<Utc>,
}
