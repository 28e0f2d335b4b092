//! The SQL of the `sessions` table, and the lookup of credentials.

use std::time::Duration;

use serde_json::Value;
use sqlx::PgExecutor;

use crate::{actor::Credential, infra::postgres::Database};

/// A token or a session, and its user.
pub(super) struct CredentialRow {
    pub credential: Credential,
    pub user_id: i32,
    pub name: String,
    pub full_name: String,
    pub role: String,
    /// The time since the session's last input. It is 0 for a token.
    pub idle_seconds: f64,
    /// The time since the session's creation. It is 0 for a token.
    pub age_seconds: f64,
    pub is_suspended: bool,
}

/// A session that a sign-out has deleted.
pub struct DeletedSession {
    pub user_id: i32,
    pub credential: Credential,
}

/// Which of a user's sessions to delete.
#[derive(Clone, Copy)]
pub enum SessionSelection {
    All,
    AllExcept(Credential),
}

/// Returns a row for each of `credentials` that exists and whose user is enabled. A token is suspended if its single
/// sign-on account has not signed in within `token_timeout`.
pub(super) async fn select_credentials(
    database: &Database,
    credentials: &[Credential],
    token_timeout: Duration,
) -> sqlx::Result<Vec<CredentialRow>> {
    sqlx::query_as!(
        CredentialRow,
        r#"select hash as "credential!: Credential", id as user_id, name, full_name, role,
                  idle_seconds as "idle_seconds!", age_seconds as "age_seconds!",
                  is_token and subject is not null
                      and provider_confirmed_at < now() - make_interval(secs => $2) as "is_suspended!"
           from (select hash, user_id, true as is_token, 0::float8 as idle_seconds, 0::float8 as age_seconds
                 from tokens where hash = any($1)
                 union all
                 select hash, user_id, false,
                        date_part('epoch', now() - active_at), date_part('epoch', now() - created_at)
                 from sessions where hash = any($1)) credentials
           join users on users.id = credentials.user_id
           where not disabled"#,
        Credential::to_byte_slices(credentials) as _,
        token_timeout.as_secs_f64(),
    )
    .fetch_all(database)
    .await
}

/// Sets `active_at` of the sessions among `credentials` that have been idle for less than `idle_timeout`.
pub(super) async fn update_activity_times(
    database: &Database,
    credentials: &[Credential],
    idle_timeout: Duration,
) -> sqlx::Result<()> {
    sqlx::query!(
        "update sessions set active_at = now() where hash = any($1) and active_at > now() - make_interval(secs => $2)",
        Credential::to_byte_slices(credentials) as _,
        idle_timeout.as_secs_f64(),
    )
    .execute(database)
    .await?;
    Ok(())
}

/// Inserts a session and the audit record of its sign-in. `data[user_id_key]` is the user's id.
pub(super) async fn insert_session(
    database: &Database,
    credential: Credential,
    data: Value,
    user_id_key: &str,
) -> sqlx::Result<()> {
    sqlx::query!(
        r#"with inserted as (
               insert into sessions (hash, data, user_id) values ($1, $2, ($2::jsonb->>$3::text)::integer)
               returning user_id)
           insert into audit (user_id, kind, detail)
           select user_id, 'sign_in', '{"outcome":"signed_in"}' from inserted"#,
        credential.as_ref(),
        data,
        user_id_key,
    )
    .execute(database)
    .await?;
    Ok(())
}

/// Replaces the data of the session `credential`, if it exists.
pub(super) async fn update_session_data(database: &Database, credential: Credential, data: Value) -> sqlx::Result<()> {
    sqlx::query!(
        "update sessions set data = $2 where hash = $1",
        credential.as_ref(),
        data
    )
    .execute(database)
    .await?;
    Ok(())
}

/// Returns the data of the session `credential`, whether or not it has expired.
pub(super) async fn select_session_data(database: &Database, credential: Credential) -> sqlx::Result<Option<Value>> {
    sqlx::query_scalar!("select data from sessions where hash = $1", credential.as_ref())
        .fetch_optional(database)
        .await
}

/// Deletes the sessions among `credentials`, audits each as a sign-out, and returns them.
pub(super) async fn delete_sessions(
    database: &Database,
    credentials: &[Credential],
) -> sqlx::Result<Vec<DeletedSession>> {
    sqlx::query_as!(
        DeletedSession,
        r#"with deleted as (delete from sessions where hash = any($1) returning user_id, hash),
                audited as (
                    insert into audit (user_id, kind, detail)
                    select user_id, 'sign_in', '{"outcome":"signed_out"}' from deleted)
           select user_id as "user_id!", hash as "credential!: Credential" from deleted"#,
        Credential::to_byte_slices(credentials) as _,
    )
    .fetch_all(database)
    .await
}

/// Deletes sessions of the user `user_id`, and returns their credentials. The caller audits the cause, and invalidates
/// the cache after its transaction commits.
pub async fn delete_user_sessions(
    executor: impl PgExecutor<'_>,
    user_id: i32,
    selection: SessionSelection,
) -> sqlx::Result<Vec<Credential>> {
    let excluded_hash: Option<&[u8]> = match &selection {
        SessionSelection::All => None,
        SessionSelection::AllExcept(credential) => Some(credential.as_ref()),
    };
    sqlx::query_scalar!(
        r#"delete from sessions where user_id = $1 and hash is distinct from $2 returning hash as "hash: Credential""#,
        user_id,
        excluded_hash,
    )
    .fetch_all(executor)
    .await
}
