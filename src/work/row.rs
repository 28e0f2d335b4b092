//! The rows of the work queue.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{NoteKind, WorkItem},
    i18n::Language,
};
use uuid::Uuid;

use crate::{
    change_requests::{parse_codes, parse_failure_message, parse_user},
    error::Result,
    infra::postgres::parse_column,
};

/// The SQL type `work_item_row`.
#[derive(sqlx::Type)]
#[sqlx(type_name = "work_item_row")]
pub(super) struct WorkItemRow {
    id: Uuid,
    kind: String,
    stamp: String,
    policy_number: String,
    owner_name: String,
    request_id: Option<Uuid>,
    request_number: Option<i64>,
    change_types: Vec<String>,
    description: Option<String>,
    failure: Option<String>,
    note_kind: Option<String>,
    author: Option<Vec<String>>,
    assignee: Option<Vec<String>>,
    due_on: Option<NaiveDate>,
    effective_on: Option<NaiveDate>,
    created_at: DateTime<Utc>,
    received_at: DateTime<Utc>,
}

/// One group of a user's work.
pub(super) struct WorkGroupRow {
    pub group_name: String,
    pub item_count: i32,
    pub items: Vec<WorkItemRow>,
    pub today: NaiveDate,
}

/// The outcome for one item of a reassignment.
pub(super) struct ReassignmentRow {
    pub outcome: String,
    pub policy_number: Option<String>,
}

impl WorkItemRow {
    /// Returns the item, with a server's description in `language`. Fails if a column can't be parsed.
    pub fn into_work_item(self, language: Language) -> Result<WorkItem> {
        let note_kind: Option<NoteKind> = self.note_kind.as_deref().map(parse_column).transpose()?;
        let description = match note_kind {
            Some(NoteKind::Note) => self.description,
            Some(system_kind) => Some(system_kind.label(language).to_owned()),
            None => parse_failure_message(self.failure.as_deref(), language)?.or(self.description),
        };
        Ok(WorkItem {
            id: self.id,
            kind: parse_column(&self.kind)?,
            stamp: self.stamp,
            policy: parse_column(&self.policy_number)?,
            owner: self.owner_name,
            request: self.request_id,
            request_number: self.request_number,
            change_types: parse_codes(&self.change_types)?,
            description,
            author: parse_user(self.author),
            assignee: parse_user(self.assignee),
            due_on: self.due_on,
            effective_on: self.effective_on,
            created_at: self.created_at,
            received_at: self.received_at,
        })
    }
}
