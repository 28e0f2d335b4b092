//! Reads the steps of a change request.

use domain::{api::RequestEvent, i18n::Language};
use uuid::Uuid;

use super::{
    repository,
    row::{parse_failure_message, parse_summary, parse_user},
};
use crate::{
    error::Result,
    infra::postgres::{Database, parse_column},
};

/// Returns the steps of the request `id`, oldest first, with the causes of failures in `language`. It is empty if
/// there is no such request.
pub async fn load_request_events(database: &Database, id: Uuid, language: Language) -> Result<Vec<RequestEvent>> {
    let mut events = Vec::new();
    for row in repository::select_events(database, id).await? {
        let failure = parse_failure_message(row.failure.as_deref(), language)?;
        events.push(RequestEvent {
            kind: parse_column(&row.kind)?,
            revision: row.revision,
            user: parse_user(row.user),
            reason: failure.or(row.reason),
            assignee: parse_user(row.assignee),
            differences: parse_summary(row.summary.as_deref())?.differences,
            intake: row.intake.as_deref().map(serde_json::from_str).transpose()?,
            created_at: row.created_at,
        });
    }
    Ok(events)
}
