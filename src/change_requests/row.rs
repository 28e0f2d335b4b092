//! The rows of change requests, with their JSON still as text.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{ChangeRequest, OpenRequest, UserSummary},
    i18n::Language,
    values::ParseInput,
};
use uuid::Uuid;

use super::stored_change::{FailureRecordV1, RevisionSummaryV1};
use crate::infra::{error::StoreError, postgres::parse_column};

/// The SQL type `request_row`.
#[derive(sqlx::Type)]
#[sqlx(type_name = "request_row")]
pub(super) struct RequestRow {
    id: Uuid,
    pub number: i64,
    policy_number: String,
    owner_name: String,
    state: String,
    revision: i32,
    change_types: Vec<String>,
    sections: Vec<String>,
    effective_on: Option<NaiveDate>,
    intake: String,
    summary: Option<String>,
    failure: Option<String>,
    description: Option<String>,
    author: Option<Vec<String>>,
    approver: Option<Vec<String>>,
    assignee: Option<Vec<String>>,
    due_on: Option<NaiveDate>,
    decision_reason: Option<String>,
    endorsement_number: Option<i32>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

/// What a policy shows of an open request.
pub(super) struct OpenRequestRow {
    pub policy_key: String,
    pub id: Uuid,
    pub number: i64,
    pub state: String,
    pub revision: i32,
    pub sections: Vec<String>,
    pub fields: Vec<String>,
    pub effective_on: Option<NaiveDate>,
    pub summary: Option<String>,
    pub author: Option<Vec<String>>,
}

impl RequestRow {
    /// Returns the request, with the cause of a failure in `language`. Fails if a column can't be parsed.
    pub fn into_request(self, language: Language) -> Result<ChangeRequest, StoreError> {
        let summary = parse_summary(self.summary.as_deref())?;
        let failure = parse_failure_message(self.failure.as_deref(), language)?;
        Ok(ChangeRequest {
            id: self.id,
            number: self.number,
            policy: parse_column(&self.policy_number)?,
            owner: self.owner_name,
            state: parse_column(&self.state)?,
            revision: self.revision,
            change_types: parse_codes(&self.change_types)?,
            sections: parse_codes(&self.sections)?,
            differences: summary.differences,
            status: summary.status,
            reverses: summary.reverses,
            premium: summary.premium,
            reason: summary.reason.or(self.description),
            effective_on: self.effective_on,
            consenting_insured: summary.consenting_insured,
            consenting_names: summary.consenting_names,
            intake: serde_json::from_str(&self.intake)?,
            author: parse_user(self.author),
            approver: parse_user(self.approver),
            assignee: parse_user(self.assignee),
            due_on: self.due_on,
            decision_reason: failure.or(self.decision_reason),
            endorsement: self.endorsement_number,
            created_at: self.created_at,
            updated_at: self.updated_at,
        })
    }
}

impl OpenRequestRow {
    /// Returns the policy's key and the request. Fails if a column can't be parsed.
    pub fn into_keyed_request(self) -> Result<(String, OpenRequest), StoreError> {
        let summary = parse_summary(self.summary.as_deref())?;
        let request = OpenRequest {
            id: self.id,
            number: self.number,
            state: parse_column(&self.state)?,
            revision: self.revision,
            sections: parse_codes(&self.sections)?,
            differences: summary.differences,
            fields: self.fields,
            status: summary.status,
            effective_on: self.effective_on,
            author: parse_user(self.author),
        };
        Ok((self.policy_key, request))
    }
}

/// Returns the user in the SQL array `{name, full_name}`, or `None` if it is null.
pub fn parse_user(names: Option<Vec<String>>) -> Option<UserSummary> {
    let [name, full_name] = <[String; 2]>::try_from(names?).ok()?;
    Some(UserSummary { name, full_name })
}

/// Parses each of the stored `codes`. Fails if one is unknown.
pub fn parse_codes<T: ParseInput>(codes: &[String]) -> Result<Vec<T>, StoreError> {
    codes.iter().map(|code| parse_column(code)).collect()
}

/// Parses the summary of a revision. Without `json`, the summary is empty.
pub(super) fn parse_summary(json: Option<&str>) -> serde_json::Result<RevisionSummaryV1> {
    json.map_or_else(|| Ok(RevisionSummaryV1::default()), serde_json::from_str)
}

/// Returns the cause of the failure in `json`, in `language`.
pub fn parse_failure_message(json: Option<&str>, language: Language) -> serde_json::Result<Option<String>> {
    let failure: Option<FailureRecordV1> = json.map(serde_json::from_str).transpose()?;
    Ok(failure.map(|failure| failure.get_message(language).to_owned()))
}
