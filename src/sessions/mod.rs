//! Authentication of credentials, and the storage of browser sessions.

mod cache;
mod pending_sign_outs;
mod repository;
mod service;
mod store;

pub use self::{
    repository::{SessionSelection, delete_user_sessions},
    service::{CredentialStatus, SessionService},
    store::{PostgresSessionStore, start_session},
};
