//! The statements of the write path. migrations/0011_commit_functions.sql has the functions that they call.

use chrono::{DateTime, NaiveDate, Utc};
use domain::api::{LockId, RequestState};
use serde::Serialize;
use uuid::Uuid;

use super::request_rejection::RequestRejection;

use crate::{
    infra::postgres::{BatchRequest, Database, PooledConnection, is_unique_violation},
    locks::GrantedLock,
    policies::IndexUpdate,
};

/// The `request_hash` of a withdrawn idempotency key. No request has it.
pub(super) const WITHDRAWN_HASH: &[u8] = &[];
const IDEMPOTENCY_KEY_CONSTRAINT: &str = "idempotency_keys_pkey";

/// The SQL type `validated_save`, whose declaration describes the fields.
#[derive(Default, sqlx::Type)]
#[sqlx(type_name = "validated_save")]
pub(super) struct ValidatedSave {
    pub policy: String,
    pub expected_endorsement_number: i32,
    pub user_id: i32,
    pub sections: Vec<String>,
    pub lock_ids: Vec<Option<Uuid>>,
    pub section_data: Vec<Option<String>>,
    pub new_status: Option<String>,
    pub record: Option<String>,
    pub effective_on: Option<NaiveDate>,
    pub dated_revisions: Option<String>,
    pub idempotency_key: Option<String>,
    pub request_hash: Option<[u8; 32]>,
    pub response: Option<String>,
    pub draft_versions: Option<String>,
    pub rules_version: i32,
    pub new_revision: Option<NewRevision>,
    pub stored_revision: Option<StoredRevision>,
}

impl ValidatedSave {
    /// Makes the commit store `response` under the idempotency key, if there is one. Fails if it can't be serialized.
    pub fn set_response(&mut self, response: &impl Serialize) -> serde_json::Result<()> {
        if self.idempotency_key.is_some() {
            self.response = Some(serde_json::to_string(response)?);
        }
        Ok(())
    }
}

/// The SQL type `new_revision`, whose declaration describes the fields.
#[derive(sqlx::Type)]
#[sqlx(type_name = "new_revision")]
pub(super) struct NewRevision {
    pub request_id: Uuid,
    pub is_new_request: bool,
    pub state: String,
    pub change_types: Vec<String>,
    pub sections: Vec<String>,
    pub fields: Vec<String>,
    pub effective_on: Option<NaiveDate>,
    pub due_at: Option<DateTime<Utc>>,
    pub intake: String,
    pub change_set: String,
    pub summary: String,
}

impl NewRevision {
    /// Returns whether the revision waits for approval or for its date.
    pub fn is_held(&self) -> bool {
        self.state != RequestState::Committed.code()
    }
}

/// The SQL type `stored_revision`, whose declaration describes the fields.
#[derive(sqlx::Type)]
#[sqlx(type_name = "stored_revision")]
pub(super) struct StoredRevision {
    pub request_id: Uuid,
    pub revision: i32,
    pub approver_id: Option<i32>,
    pub effective_on: Option<NaiveDate>,
    pub needs_approval: bool,
    pub needs_attachment: bool,
    pub author_roles: Vec<String>,
    pub saver_id: Option<i32>,
    pub saver_lock_ids: Vec<Option<Uuid>>,
}

/// Returns the code of each of `choices`, for a `text[]`.
pub(super) fn to_code_array<Choice: Copy>(choices: &[Choice], get_code: fn(Choice) -> &'static str) -> Vec<String> {
    choices.iter().map(|choice| get_code(*choice).to_owned()).collect()
}

/// The SQL type `insured_guard`: the state of the insured's other policies under which a change may commit. The
/// default guard always holds.
#[derive(Default, sqlx::Type)]
#[sqlx(type_name = "insured_guard")]
pub(super) struct InsuredGuard {
    pub policy: String,
    pub entry_prefixes: Vec<String>,
    pub expected_states: Vec<String>,
}

impl InsuredGuard {
    /// Returns whether the guard has anything to check.
    pub fn is_required(&self) -> bool {
        !self.entry_prefixes.is_empty()
    }
}

/// Whether PostgreSQL committed a save. With any outcome but `Committed`, it wrote nothing.
#[derive(Clone, Copy, Debug)]
pub(super) enum CommitOutcome {
    Committed,
    /// A response or a withdrawal is stored under the idempotency key.
    DuplicateKey,
    /// This lock is not the user's valid edit lock on its section.
    LockLost(LockId),
    UserDisabled,
    /// The policy has had another endorsement since it was read.
    VersionConflict,
    /// The approval rules are not at the version that was applied.
    RulesChanged,
    /// The scheduled request with this id is due, and must commit first.
    DueRequest(Uuid),
    /// The request `request_id` does not allow the save.
    RequestRejected {
        request_id: Uuid,
        cause: RequestRejection,
    },
    /// The save would open a request on a policy that has the maximum number of open ones.
    TooManyOpenRequests,
    /// The save's intake, merged onto its request's, has `signed_on` after `received_on`.
    SignedAfterReceipt,
    /// Another policy of the insured has changed since it was read.
    InsuredChanged,
    /// The fencing token of the implicit locks must exceed `min_fencing_token`.
    StaleFencingToken {
        min_fencing_token: i64,
    },
}

/// The SQL type `commit_outcome`.
#[derive(sqlx::Type)]
#[sqlx(type_name = "commit_outcome", rename_all = "snake_case")]
enum OutcomeCode {
    Committed,
    DuplicateKey,
    LockLost,
    UserDisabled,
    VersionConflict,
    RulesChanged,
    RequestNotFound,
    RequestNotRevisable,
    RequestNotAssigned,
    RequestChanged,
    ApprovalNeeded,
    AttachmentMissing,
    AuthorForbidden,
    DueRequest,
    RequestOverlap,
    TooManyRequests,
    SignedAfterReceipt,
    InsuredChanged,
    StaleFencingToken,
}

/// The columns of the SQL type `commit_result`.
struct CommitResultRow {
    outcome: OutcomeCode,
    lost_lock_id: Option<Uuid>,
    min_fencing_token: Option<i64>,
    request_id: Option<Uuid>,
    request_number: Option<i64>,
}

impl CommitResultRow {
    fn into_outcome(self) -> sqlx::Result<CommitOutcome> {
        let build_null_error = |column: &str| sqlx::Error::Decode(format!("commit_result.{column} is null").into());
        let get_request_id = || self.request_id.ok_or_else(|| build_null_error("request_id"));
        let build_rejection = |cause: RequestRejection| -> sqlx::Result<CommitOutcome> {
            let request_id = get_request_id()?;
            Ok(CommitOutcome::RequestRejected { request_id, cause })
        };
        Ok(match self.outcome {
            OutcomeCode::Committed => CommitOutcome::Committed,
            OutcomeCode::DuplicateKey => CommitOutcome::DuplicateKey,
            OutcomeCode::LockLost => {
                let lock_id = self.lost_lock_id.ok_or_else(|| build_null_error("lost_lock_id"))?;
                CommitOutcome::LockLost(LockId(lock_id))
            }
            OutcomeCode::UserDisabled => CommitOutcome::UserDisabled,
            OutcomeCode::VersionConflict => CommitOutcome::VersionConflict,
            OutcomeCode::RulesChanged => CommitOutcome::RulesChanged,
            OutcomeCode::RequestNotFound => build_rejection(RequestRejection::NotFound)?,
            OutcomeCode::RequestNotRevisable => build_rejection(RequestRejection::NotRevisable)?,
            OutcomeCode::RequestNotAssigned => build_rejection(RequestRejection::NotAssigned)?,
            OutcomeCode::RequestChanged => build_rejection(RequestRejection::StateChanged)?,
            OutcomeCode::ApprovalNeeded => build_rejection(RequestRejection::ApprovalNeeded)?,
            OutcomeCode::AttachmentMissing => build_rejection(RequestRejection::AttachmentMissing)?,
            OutcomeCode::AuthorForbidden => build_rejection(RequestRejection::AuthorForbidden)?,
            OutcomeCode::DueRequest => CommitOutcome::DueRequest(get_request_id()?),
            OutcomeCode::RequestOverlap => {
                let number = self.request_number.ok_or_else(|| build_null_error("request_number"))?;
                build_rejection(RequestRejection::Overlap { number })?
            }
            OutcomeCode::TooManyRequests => CommitOutcome::TooManyOpenRequests,
            OutcomeCode::SignedAfterReceipt => CommitOutcome::SignedAfterReceipt,
            OutcomeCode::InsuredChanged => CommitOutcome::InsuredChanged,
            OutcomeCode::StaleFencingToken => CommitOutcome::StaleFencingToken {
                min_fencing_token: self
                    .min_fencing_token
                    .ok_or_else(|| build_null_error("min_fencing_token"))?,
            },
        })
    }
}

/// A save and its update of the search index, which commit together.
pub(super) struct BatchedSave {
    pub save: ValidatedSave,
    pub index_update: Option<IndexUpdate>,
}

impl BatchRequest for BatchedSave {
    type Response = CommitOutcome;

    fn conflict_key(&self) -> Option<&str> {
        Some(&self.save.policy)
    }

    async fn execute_batch(database: &Database, requests: &[Self]) -> sqlx::Result<Vec<CommitOutcome>> {
        let mut saves = Vec::with_capacity(requests.len());
        let mut index_updates = Vec::new();
        for request in requests {
            saves.push(&request.save);
            index_updates.extend(&request.index_update);
        }
        let rows = sqlx::query_as!(
            CommitResultRow,
            r#"select outcome as "outcome!: OutcomeCode", lost_lock_id, min_fencing_token, request_id, request_number
               from unnest(commit_saves($1, $2)) with ordinality order by ordinality"#,
            saves as _,
            index_updates as _,
        )
        .fetch_all(database)
        .await?;
        rows.into_iter().map(CommitResultRow::into_outcome).collect()
    }

    /// The check for a duplicate key does not see a concurrent transaction that stores the same key. Then the
    /// insertion fails instead.
    fn map_error(error: &sqlx::Error) -> Option<CommitOutcome> {
        let constraint = error.as_database_error()?.constraint()?;
        if is_unique_violation(error) && constraint == IDEMPOTENCY_KEY_CONSTRAINT {
            Some(CommitOutcome::DuplicateKey)
        } else {
            None
        }
    }
}

/// Commits one save outside any batch, if `guard` holds and `implicit_locks` can be registered.
pub(super) async fn commit_save_with_implicit_locks(
    database: &Database,
    request: &BatchedSave,
    implicit_locks: &[GrantedLock],
    guard: &InsuredGuard,
) -> sqlx::Result<CommitOutcome> {
    let result = sqlx::query_as!(
        CommitResultRow,
        r#"select outcome as "outcome!: OutcomeCode", lost_lock_id, min_fencing_token, request_id, request_number
           from commit_save_with_implicit_locks($1, $2, $3, $4)"#,
        &request.save as _,
        request.index_update.as_slice() as _,
        implicit_locks as _,
        guard as _,
    )
    .fetch_one(database)
    .await;
    match result {
        Ok(row) => row.into_outcome(),
        Err(error) => BatchedSave::map_error(&error).ok_or(error),
    }
}

/// Locks the insured until `transaction` ends, and returns whether `guard` holds.
pub(super) async fn lock_insured(transaction: &mut PooledConnection, guard: &InsuredGuard) -> sqlx::Result<bool> {
    sqlx::query_scalar!(r#"select lock_insured($1) as "is_unchanged!""#, guard as _)
        .fetch_one(transaction)
        .await
}

/// What a commit would find about its user, its locks and its idempotency key, from one snapshot.
pub(super) struct PreconditionRow {
    pub is_user_disabled: bool,
    /// The first named lock that is not valid, in the order of the sections.
    pub lost_lock_id: Option<Uuid>,
    /// `None`, as is `response`, if the key is not stored.
    pub request_hash: Option<Vec<u8>>,
    pub response: Option<String>,
}

/// Reads the preconditions of a commit. `lock_ids` has one element for each section.
pub(super) async fn select_preconditions(
    database: &Database,
    policy_key: &str,
    user_id: i32,
    lock_ids: &[Option<Uuid>],
    idempotency_key: Option<&str>,
) -> sqlx::Result<PreconditionRow> {
    sqlx::query_as!(
        PreconditionRow,
        r#"select disabled as is_user_disabled,
                  (select lock_id from list_lost_locks($1, $2, $3) order by section_index limit 1) as lost_lock_id,
                  request_hash as "request_hash?", response::text
           from users left join idempotency_keys on user_id = $2 and key = $4
           where users.id = $2"#,
        policy_key,
        user_id,
        lock_ids as _,
        idempotency_key,
    )
    .fetch_one(database)
    .await
}

/// Stores the user's idempotency `key` as withdrawn, unless it is stored already. Returns the JSON of the response
/// that is stored under it, which is `null` for a withdrawn key.
pub(super) async fn withdraw_idempotency_key(database: &Database, user_id: i32, key: &str) -> sqlx::Result<String> {
    // The update changes nothing. Unlike `do nothing`, it returns a row that a concurrent save has just committed.
    sqlx::query_scalar!(
        r#"insert into idempotency_keys (user_id, key, request_hash, response) values ($1, $2, $3, 'null')
           on conflict (user_id, key) do update set key = excluded.key
           returning response::text as "response!""#,
        user_id,
        key,
        WITHDRAWN_HASH,
    )
    .fetch_one(database)
    .await
}
