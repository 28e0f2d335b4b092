//! Registers granted leases as lock records in PostgreSQL, which checks their fencing token.

use domain::api::LockId;
use sqlx::{
    Decode, Postgres, Value, ValueRef,
    error::BoxDynError,
    postgres::{PgValue, PgValueRef},
};
use uuid::Uuid;

use super::{lease::LeaseGrant, lease_key::LeaseKey};
use crate::{
    actor::Credential,
    error::{Result, ServiceError},
    infra::{
        postgres::{BatchRequest, Database, QueryBatcher},
        tasks::TaskSupervisor,
    },
};

/// A granted lease, as the SQL functions take it.
#[derive(sqlx::Type)]
#[sqlx(type_name = "granted_lock")]
pub struct GrantedLock {
    policy: String,
    section: String,
    id: Uuid,
    mode: String,
    fencing_token: i64,
    user_id: i32,
    editor: Uuid,
    credential: Option<Vec<u8>>,
}

impl LeaseGrant {
    /// Returns the locks in the order in which PostgreSQL must lock their rows. Ending `credential` revokes them.
    pub fn to_granted_locks(&self, credential: Option<Credential>) -> Vec<GrantedLock> {
        let mut granted_locks = Vec::new();
        for lock in &self.locks {
            granted_locks.push(GrantedLock {
                policy: lock.policy_key.clone(),
                section: lock.section.code().to_owned(),
                id: lock.id.0,
                mode: lock.mode.code().to_owned(),
                fencing_token: self.fencing_token,
                user_id: lock.user_id,
                editor: lock.editor.0,
                credential: credential.map(|credential| credential.as_ref().to_vec()),
            });
        }
        granted_locks.sort_unstable_by(|left, right| left.section.cmp(&right.section));
        granted_locks
    }
}

/// A policy's row, read under the row lock that registered its locks. It stays encoded, because this module does not
/// depend on a policy's data.
pub struct PolicySnapshot(PgValue);

impl PolicySnapshot {
    /// Decodes the snapshot as `Row`. Fails if `Row` does not match the SQL type `policy_row`.
    pub fn decode<'a, Row: Decode<'a, Postgres>>(&'a self) -> sqlx::Result<Row> {
        self.0.try_decode_unchecked()
    }
}

impl Decode<'_, Postgres> for PolicySnapshot {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self(ValueRef::to_owned(&value)))
    }
}

/// The result of registering one grant. Unless it is `Registered`, nothing was written.
pub(super) enum RegisterOutcome {
    Registered(PolicySnapshot),
    /// The records of these leases were revoked, released or superseded first.
    AlreadyEnded(Vec<LeaseKey>),
    /// A later grant was registered first, or Redis's clock moved back. A retry needs a token above this one.
    StaleFencingToken {
        min_fencing_token: i64,
    },
}

/// Sends grants to `register_locks()`, in batches.
pub(super) struct LockRegistrar {
    database: Database,
    batcher: QueryBatcher<RegisterLocksRequest>,
}

impl LockRegistrar {
    /// Returns the registrar, and starts its batcher.
    pub fn start(database: &Database, tasks: &TaskSupervisor) -> Self {
        Self {
            database: database.clone(),
            batcher: QueryBatcher::start("lock registration batcher", database, tasks),
        }
    }

    /// Records the locks of `grant`, as the successors of the same user's locks in `take_over`. Fails if the policy
    /// does not exist, or PostgreSQL fails.
    pub async fn register_locks(
        &self,
        grant: &LeaseGrant,
        credential: Credential,
        take_over: &[LockId],
    ) -> Result<RegisterOutcome> {
        let locks = grant.to_granted_locks(Some(credential));
        let mut rows = if take_over.is_empty() {
            self.batcher.submit_request(RegisterLocksRequest { locks }).await?
        } else {
            // Take-overs are rare, so they are not batched.
            Box::pin(register_locks_with_take_over(&self.database, &locks, take_over)).await?
        };

        let mut ended_keys = Vec::new();
        for lock in &grant.locks {
            if rows.iter().any(|row| row.id == lock.id.0 && row.has_ended) {
                ended_keys.push(lock.to_lease_key());
            }
        }
        if !ended_keys.is_empty() {
            return Ok(RegisterOutcome::AlreadyEnded(ended_keys));
        }
        if let Some(min_fencing_token) = rows.iter().filter_map(|row| row.min_fencing_token).max() {
            return Ok(RegisterOutcome::StaleFencingToken { min_fencing_token });
        }
        let row = rows.pop().ok_or(ServiceError::POLICY_NOT_FOUND)?;
        Ok(RegisterOutcome::Registered(row.policy_row))
    }
}

/// The locks of one grant.
struct RegisterLocksRequest {
    locks: Vec<GrantedLock>,
}

/// The result for one lock. There is none for a lock on a policy that does not exist.
struct RegisterLockRow {
    id: Uuid,
    has_ended: bool,
    min_fencing_token: Option<i64>,
    policy_row: PolicySnapshot,
}

impl BatchRequest for RegisterLocksRequest {
    type Response = Vec<RegisterLockRow>;

    fn conflict_key(&self) -> Option<&str> {
        self.locks.first().map(|lock| lock.policy.as_str())
    }

    async fn execute_batch(database: &Database, requests: &[Self]) -> sqlx::Result<Vec<Self::Response>> {
        let locks: Vec<&GrantedLock> = requests.iter().flat_map(|request| &request.locks).collect();
        let mut rows = sqlx::query_as!(
            RegisterLockRow,
            r#"select id as "id!", has_ended as "has_ended!", min_fencing_token,
                      policy_row as "policy_row!: PolicySnapshot"
               from register_locks($1)"#,
            locks as _,
        )
        .fetch_all(database)
        .await?;

        let mut responses = Vec::new();
        for request in requests {
            let request_rows = rows.extract_if(.., |row| request.locks.iter().any(|lock| lock.id == row.id));
            responses.push(request_rows.collect());
        }
        Ok(responses)
    }
}

async fn register_locks_with_take_over(
    database: &Database,
    locks: &[GrantedLock],
    take_over: &[LockId],
) -> sqlx::Result<Vec<RegisterLockRow>> {
    let take_over_ids: Vec<Uuid> = take_over.iter().map(|lock_id| lock_id.0).collect();
    sqlx::query_as!(
        RegisterLockRow,
        r#"select id as "id!", has_ended as "has_ended!", min_fencing_token,
                  policy_row as "policy_row!: PolicySnapshot"
           from register_locks_with_take_over($1, $2)"#,
        locks as _,
        &take_over_ids,
    )
    .fetch_all(database)
    .await
}
