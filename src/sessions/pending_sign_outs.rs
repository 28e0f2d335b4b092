//! Sessions that signed out while PostgreSQL was unavailable, and whose rows may still exist.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::actor::Credential;

/// Bounds memory use: a cookie can't be validated while PostgreSQL is unavailable, so any client can add an entry.
const MAX_PENDING_SIGN_OUTS: usize = 50_000;

/// The credentials of sessions that this server rejects until their rows are deleted.
#[derive(Default)]
pub(super) struct PendingSignOuts(Mutex<HashSet<Credential>>);

impl PendingSignOuts {
    pub(super) fn contains(&self, credential: &Credential) -> bool {
        self.0.lock().contains(credential)
    }

    /// Adds `credential`, or logs a warning if the set is full.
    pub(super) fn add_credential(&self, credential: Credential) {
        let mut credentials = self.0.lock();
        if credentials.len() < MAX_PENDING_SIGN_OUTS {
            credentials.insert(credential);
        } else {
            tracing::warn!(
                "{MAX_PENDING_SIGN_OUTS} sign-outs are pending, so a further one is not retried and its session expires"
            );
        }
    }

    pub(super) fn list_credentials(&self) -> Vec<Credential> {
        self.0.lock().iter().copied().collect()
    }

    pub(super) fn remove_credentials(&self, completed: &[Credential]) {
        let mut credentials = self.0.lock();
        for credential in completed {
            credentials.remove(credential);
        }
    }
}
