//! The store of tower-sessions' records, which are keyed by the hash of their id. It ignores expiry, which
//! `SessionService` checks.

use std::{io, sync::Arc};

use async_trait::async_trait;
use serde_json::json;
use tower_sessions::{
    Session, SessionStore,
    cookie::time::OffsetDateTime,
    session::{self, Id, Record},
    session_store::{Error, Result},
};

use super::repository;
use crate::{
    actor::Credential,
    infra::{error::StoreError, postgres::Database},
};

/// The key of the user's id in a session's data.
const USER_ID_KEY: &str = "user";

/// Gives `session` a new id and assigns it to the user `user_id`. The session layer stores it before it responds.
/// Fails with [`StoreError::DatabaseUnavailable`] if the browser's previous session can't be read or deleted.
pub async fn start_session(session: &Session, user_id: i32) -> std::result::Result<(), StoreError> {
    // The new id prevents session fixation.
    session.cycle_id().await.map_err(to_store_error)?;
    session.insert(USER_ID_KEY, user_id).await.map_err(to_store_error)
}

/// Stores sessions in the `sessions` table.
#[derive(Clone, Debug)]
pub struct PostgresSessionStore {
    database: Database,
}

impl PostgresSessionStore {
    /// Returns a store that uses `database`.
    pub fn new(database: Database) -> Self {
        Self { database }
    }
}

#[async_trait]
impl SessionStore for PostgresSessionStore {
    async fn create(&self, record: &mut Record) -> Result<()> {
        let credential = Credential::from_session_id(record.id.0);
        repository::insert_session(&self.database, credential, json!(record.data), USER_ID_KEY)
            .await
            .map_err(to_backend_error)
    }

    /// Never inserts, so that a request in flight can't undo a sign-out.
    async fn save(&self, record: &Record) -> Result<()> {
        let credential = Credential::from_session_id(record.id.0);
        repository::update_session_data(&self.database, credential, json!(record.data))
            .await
            .map_err(to_backend_error)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let data = repository::select_session_data(&self.database, Credential::from_session_id(id.0))
            .await
            .map_err(to_backend_error)?;
        let Some(data) = data else {
            return Ok(None);
        };
        Ok(Some(Record {
            id: *id,
            data: serde_json::from_value(data).map_err(|error| Error::Decode(error.to_string()))?,
            expiry_date: OffsetDateTime::now_utc(),
        }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        repository::delete_sessions(&self.database, &[Credential::from_session_id(id.0)])
            .await
            .map_err(to_backend_error)?;
        Ok(())
    }
}

fn to_backend_error(error: sqlx::Error) -> Error {
    Error::Backend(error.to_string())
}

/// tower-sessions keeps only the text of a store's error, so each one is reported as an outage.
fn to_store_error(error: session::Error) -> StoreError {
    StoreError::DatabaseUnavailable(Arc::new(io::Error::other(error).into()))
}
