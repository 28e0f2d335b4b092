//! The statements that decide, claim and return change requests. `0022_request_functions.sql` has their functions.

use std::time::Duration;

use chrono::NaiveDate;
use domain::api::{Permission, RequestState};
use uuid::Uuid;

use super::settle::{DueRequest, Initiator};
use crate::{
    change_requests::{parse_codes, parse_user},
    changes::request::Idempotency,
    infra::{
        error::StoreError,
        postgres::{Database, parse_column},
    },
    locks::QueuedEditor,
};

/// The SQL type `decision_outcome`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "decision_outcome", rename_all = "snake_case")]
pub(super) enum DecisionOutcome {
    Accepted,
    NotFound,
    UserDisabled,
    RoleRequired,
    OwnRequest,
    NotOwner,
    WrongState,
    StaleRevision,
    AttachmentMissing,
}

/// Who decides which revision.
#[derive(Clone, Copy)]
pub(super) struct DecisionKey {
    pub request_id: Uuid,
    pub revision: i32,
    pub user_id: i32,
}

/// What the server found when it checked the revision that is being approved.
pub(super) struct ApprovalFindings {
    pub needs_attachment: bool,
    /// The JSON of why it can't commit, if it can't.
    pub failure: Option<String>,
}

/// Approves a revision. If it is due, no worker claims it for `claim_duration`.
pub(super) async fn approve_request(
    database: &Database,
    key: DecisionKey,
    findings: &ApprovalFindings,
    claim_duration: Duration,
) -> sqlx::Result<DecisionOutcome> {
    sqlx::query_scalar!(
        r#"select approve_request($1, $2, $3, $4, $5, $6::text::json, make_interval(secs => $7))
               as "outcome!: DecisionOutcome""#,
        key.request_id,
        key.revision,
        key.user_id,
        Permission::DecideRequests.list_role_codes() as _,
        findings.needs_attachment,
        findings.failure,
        claim_duration.as_secs_f64(),
    )
    .fetch_one(database)
    .await
}

/// Gives a pending request `state`, which is `Returned` or `Rejected`.
pub(super) async fn decline_request(
    database: &Database,
    key: DecisionKey,
    state: RequestState,
    reason: &str,
) -> sqlx::Result<DecisionOutcome> {
    sqlx::query_scalar!(
        r#"select decline_request($1, $2, $3, $4, $5, $6) as "outcome!: DecisionOutcome""#,
        key.request_id,
        key.revision,
        key.user_id,
        Permission::DecideRequests.list_role_codes() as _,
        state.code(),
        reason,
    )
    .fetch_one(database)
    .await
}

/// Withdraws an open request as the user `user_id`.
pub(super) async fn withdraw_request(database: &Database, id: Uuid, user_id: i32) -> sqlx::Result<DecisionOutcome> {
    sqlx::query_scalar!(
        r#"select withdraw_request($1, $2, $3) as "outcome!: DecisionOutcome""#,
        id,
        user_id,
        Permission::DecideRequests.list_role_codes() as _,
    )
    .fetch_one(database)
    .await
}

/// How one user is related to one request.
pub(super) struct RelationRow {
    /// Whether they keyed any of its revisions.
    pub is_author: bool,
    /// Whether they may withdraw it whatever their role.
    pub is_owner: bool,
    pub has_attachment: bool,
}

/// Returns how the user `user_id` is related to the request `id`, or `None` if there is no such request.
pub(super) async fn select_relation(database: &Database, id: Uuid, user_id: i32) -> sqlx::Result<Option<RelationRow>> {
    sqlx::query_as!(
        RelationRow,
        r#"select is_request_author(id, $2) as "is_author!", is_request_owner(request, $2) as "is_owner!",
               has_attachment(id) as "has_attachment!"
           from change_requests request where id = $1"#,
        id,
        user_id,
    )
    .fetch_optional(database)
    .await
}

/// The SQL type `receipt_outcome`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "receipt_outcome", rename_all = "snake_case")]
pub(super) enum ReceiptOutcome {
    Received,
    DuplicateKey,
    UserDisabled,
    NoSuchAssignee,
    AssigneeDisabled,
    TooManyRequests,
}

/// A validated request that is to be keyed later.
pub(super) struct Receipt {
    pub request_id: Uuid,
    pub policy_key: String,
    pub user_id: i32,
    /// An account name. With `None`, the request is assigned to `user_id`.
    pub assignee: Option<String>,
    pub intake_json: String,
    pub received_on: Option<NaiveDate>,
    pub description: String,
    pub idempotency: Option<Idempotency>,
    /// What is stored under the idempotency key.
    pub response_json: String,
}

/// Stores `receipt` as a received request.
pub(super) async fn receive_request(database: &Database, receipt: &Receipt) -> sqlx::Result<ReceiptOutcome> {
    let idempotency = receipt.idempotency.as_ref();
    sqlx::query_scalar!(
        r#"select receive_request($1, $2, $3, $4, $5::text::json, $6, $7, $8, $9, $10::text::json)
               as "outcome!: ReceiptOutcome""#,
        receipt.request_id,
        receipt.policy_key,
        receipt.user_id,
        receipt.assignee,
        receipt.intake_json,
        receipt.received_on,
        receipt.description,
        idempotency.map(|idempotency| idempotency.key.as_str()),
        idempotency.map(|idempotency| idempotency.request_hash.as_slice()),
        receipt.response_json,
    )
    .fetch_one(database)
    .await
}

/// The SQL type `due_request_row`.
#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "due_request_row")]
struct DueRequestRow {
    id: Uuid,
    policy_number: String,
    revision: i32,
    sections: Vec<String>,
    author_id: i32,
    author: Option<Vec<String>>,
}

impl DueRequestRow {
    fn into_request(self) -> Result<DueRequest, StoreError> {
        let author = parse_user(self.author);
        let editor = QueuedEditor {
            id: self.id,
            user_id: self.author_id,
            user: author.ok_or_else(|| StoreError::Decode("a keyed request has no author".to_owned()))?,
            policy_number: parse_column(&self.policy_number)?,
            sections: parse_codes(&self.sections)?,
        };
        Ok(DueRequest {
            id: self.id,
            revision: self.revision,
            editor,
        })
    }
}

/// Returns the latest revision of the request `id` whatever its state, or `None` if it has none.
pub(super) async fn select_keyed_request(database: &Database, id: Uuid) -> Result<Option<DueRequest>, StoreError> {
    let row = sqlx::query_scalar!(
        r#"select to_due_request_row(request) as "request!: DueRequestRow"
           from change_requests request where id = $1 and revision > 0"#,
        id,
    )
    .fetch_optional(database)
    .await?;
    row.map(DueRequestRow::into_request).transpose()
}

/// Returns whether any request can be claimed. It reads one index entry, and writes nothing.
pub(super) async fn has_claimable_request(database: &Database) -> sqlx::Result<bool> {
    sqlx::query_scalar!(r#"select coalesce(min(attempt_at) <= now(), false) as "is_claimable!" from change_requests"#)
        .fetch_one(database)
        .await
}

/// A due request of a policy that has a claimed one.
pub(super) struct ListedRequest {
    pub request: DueRequest,
    /// If it is false, another job may be working on the request.
    pub is_claimed: bool,
}

/// Claims up to `limit` requests for `claim_duration`. Returns the due requests of their policies, by policy and date.
pub(super) async fn claim_due_requests(
    database: &Database,
    limit: i32,
    claim_duration: Duration,
) -> Result<Vec<ListedRequest>, StoreError> {
    let rows = sqlx::query!(
        r#"select request as "request!: DueRequestRow", is_claimed as "is_claimed!"
           from claim_due_requests($1, make_interval(secs => $2))"#,
        limit,
        claim_duration.as_secs_f64(),
    )
    .fetch_all(database)
    .await?;
    let mut requests = Vec::with_capacity(rows.len());
    for row in rows {
        requests.push(ListedRequest {
            request: row.request.into_request()?,
            is_claimed: row.is_claimed,
        });
    }
    Ok(requests)
}

/// Lets a worker claim `request` after `delay`, and no sooner. Returns false if that revision is no longer due.
pub(super) async fn postpone_attempt(database: &Database, request: &DueRequest, delay: Duration) -> sqlx::Result<bool> {
    let result = sqlx::query!(
        "update change_requests request set attempt_at = now() + make_interval(secs => $3)
         where id = $1 and revision = $2 and is_request_due(request)",
        request.id,
        request.revision,
        delay.as_secs_f64(),
    )
    .execute(database)
    .await?;
    Ok(result.rows_affected() == 1)
}

/// Returns `request` to its author with `failure_json`, if it is still waiting to commit. That creates a task unless
/// `initiator` is the approver, who is told of the failure.
pub(super) async fn fail_request(
    database: &Database,
    request: &DueRequest,
    failure_json: &str,
    initiator: Initiator,
) -> sqlx::Result<()> {
    sqlx::query!(
        "select from fail_request($1, $2, $3::text::json, $4)",
        request.id,
        request.revision,
        failure_json,
        !matches!(initiator, Initiator::Approver),
    )
    .execute(database)
    .await?;
    Ok(())
}

/// Sends `request` for approval, if it is still waiting to commit.
pub(super) async fn hold_request(database: &Database, request: &DueRequest) -> sqlx::Result<()> {
    sqlx::query!("select from hold_request($1, $2)", request.id, request.revision)
        .execute(database)
        .await?;
    Ok(())
}
