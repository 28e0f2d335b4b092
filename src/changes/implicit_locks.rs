//! The locks of the sections for which a request names none.
//!
//! They are leases in Redis until the commit registers them, so a save that fails supersedes no lock. They never
//! wait, and are not granted ahead of a waiter.

use domain::{
    api::{EditorId, LockId, Protection},
    policy::Section,
};
use enum_map::EnumMap;
use uuid::Uuid;

use super::{error::Result, request::CommitRequest};
use crate::locks::{GrantedLock, LeaseGrant, LockService};

/// The leases that one request holds, over all of its attempts.
pub(super) struct ImplicitLocks {
    sections: Vec<Section>,
    /// `None` before the first attempt, and while Redis is unavailable.
    grant: Option<LeaseGrant>,
    min_fencing_token: i64,
}

impl ImplicitLocks {
    /// Returns the state for `request`, with no lease acquired yet.
    pub fn from_request(request: &CommitRequest<'_>) -> Self {
        Self {
            sections: request.list_sections_without_lock(),
            grant: None,
            min_fencing_token: 0,
        }
    }

    /// Acquires new leases in place of the previous attempt's, which may have been revoked. Fails if another editor
    /// holds or waits for a section. If Redis is unavailable, it succeeds with no lease.
    pub async fn acquire_leases(&mut self, locks: &LockService, request: &CommitRequest<'_>) -> Result<()> {
        let result = locks
            .acquire_implicit_leases(
                request.actor,
                request.policy_number(),
                &self.sections,
                derive_editor_id(request),
                self.grant.as_ref(),
                self.min_fencing_token,
            )
            .await;
        self.grant = match result {
            Ok(grant) => Some(grant),
            Err(error) if error.is_redis_unavailable() => None,
            Err(error) => return Err(error.into()),
        };
        Ok(())
    }

    /// Makes the fencing token of the next leases exceed `min_fencing_token`.
    pub fn set_min_fencing_token(&mut self, min_fencing_token: i64) {
        self.min_fencing_token = min_fencing_token;
    }

    /// Returns what protects the request's sections from concurrent saves.
    pub fn get_protection(&self) -> Protection {
        if self.sections.is_empty() || self.grant.is_some() {
            Protection::Lock
        } else {
            Protection::VersionCheck
        }
    }

    /// Returns `named_locks` with the implicit lock of each other section added.
    pub fn merge_locks(&self, mut named_locks: EnumMap<Section, Option<LockId>>) -> EnumMap<Section, Option<LockId>> {
        if let Some(grant) = &self.grant {
            for (section, lock_id) in self.sections.iter().zip(grant.list_lock_ids()) {
                named_locks[*section] = Some(lock_id);
            }
        }
        named_locks
    }

    /// Returns the locks that the commit has to register.
    pub fn to_granted_locks(&self) -> Vec<GrantedLock> {
        self.grant.as_ref().map_or_default(|grant| grant.to_granted_locks(None))
    }

    /// Removes the leases of the last attempt, if it has any. If Redis misses the removal, they expire.
    pub async fn release_leases(&mut self, locks: &LockService) {
        if let Some(grant) = self.grant.take() {
            locks.release_implicit_leases(&grant).await;
        }
    }
}

/// Returns the same editor for a request and its retry, so that they do not lock each other out if they overlap.
/// A stored revision gets the editor that waits in the queue on its behalf.
fn derive_editor_id(request: &CommitRequest<'_>) -> EditorId {
    if let Some(stored) = request.stored {
        return EditorId(stored.id);
    }
    if let Some(idempotency) = &request.idempotency
        && let Some(bytes) = idempotency.request_hash.first_chunk()
    {
        return EditorId(Uuid::from_bytes(*bytes));
    }
    EditorId(Uuid::new_v4())
}
