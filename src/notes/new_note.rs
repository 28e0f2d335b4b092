//! Validation of a note to add.

use chrono::{Months, NaiveDate};
use domain::{
    api::{MAX_NOTE_LENGTH, NewNote},
    error::ValidationError,
    values::{IdentityNumber, is_blank, sanitize_multiline_text},
};
use uuid::Uuid;

use crate::error::{Result, ServiceError, parse_optional};

/// How far ahead a task may be due. A later date is more likely a mistyped year.
const MAX_DUE_DATE_DISTANCE: Months = Months::new(5 * 12);

/// A note whose fields have been parsed. PostgreSQL checks the rest, after it has looked for an earlier attempt.
pub(super) struct ParsedNote {
    /// Identity numbers in it are masked.
    pub text: String,
    pub due_on: Option<NaiveDate>,
    pub assignee: Option<String>,
    pub request_id: Option<Uuid>,
}

impl ParsedNote {
    /// Parses `note` on the author's date `today`. Fails with `Invalid` at the first field that is wrong.
    pub fn from_request(note: &NewNote, today: NaiveDate) -> Result<Self> {
        let text = sanitize_multiline_text(&note.text, MAX_NOTE_LENGTH)
            .map_err(|error| ServiceError::invalid_field("text", error))?;
        if is_blank(&text) {
            return Err(ServiceError::invalid_field("text", ValidationError::NoteTextRequired));
        }

        let due_on: Option<NaiveDate> = parse_optional("due_on", note.due_on.as_deref().unwrap_or_default())?;
        let latest = today + MAX_DUE_DATE_DISTANCE;
        if due_on.is_some_and(|due_on| due_on > latest) {
            let error = ValidationError::TaskDueDateTooFar { latest };
            return Err(ServiceError::invalid_field("due_on", error));
        }
        let assignee: Option<String> = parse_optional("assignee", note.assignee.as_deref().unwrap_or_default())?;
        if assignee.is_some() && due_on.is_none() {
            return Err(ServiceError::invalid_field(
                "due_on",
                ValidationError::TaskDueDateRequired,
            ));
        }
        Ok(Self {
            text: IdentityNumber::mask_numbers_in_text(&text),
            due_on,
            assignee,
            request_id: note.request,
        })
    }
}
