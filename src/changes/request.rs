//! A request to commit a change set: who sends it, under which locks, and with which idempotency key.

use domain::{
    api::{DraftVersion, LockId, SaveRequest},
    policy::Section,
    values::PolicyNumber,
};
use enum_map::EnumMap;
use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{
    change_set::{Author, ChangeContent, ChangeSet, SectionEdit, SectionEdits, StatusEdit},
    error::ChangeError,
    request_rejection::RequestRejection,
    stored_request::StoredRequest,
};
use crate::{actor::Actor, error::ServiceError};

/// A [`ChangeSet`], and what applies only to this attempt to commit it.
pub(super) struct CommitRequest<'a> {
    /// The author of `change_set`, who is also the caller unless it is `stored`.
    pub actor: &'a Actor,
    pub change_set: ChangeSet,
    /// The lock that the caller holds on each section, if the request names one.
    pub named_locks: EnumMap<Section, Option<LockId>>,
    pub idempotency: Option<Idempotency>,
    /// The versions of the caller's drafts that the change includes. With `None`, the commit deletes the caller's
    /// drafts of the included sections whatever their versions.
    pub draft_versions: Option<Vec<DraftVersion>>,
    /// The change request from which `change_set` was read. Each attempt merges it onto the current policy.
    pub stored: Option<&'a StoredRequest>,
    /// The locks of a save that is waiting for `stored` to commit.
    pub saver_locks: Option<SaverLocks>,
}

/// The named locks of a save that a due change request precedes. That request commits under them, and leaves them
/// valid. Otherwise it would wait for the lock while the save waited for it.
#[derive(Clone, Copy)]
pub(super) struct SaverLocks {
    pub user_id: i32,
    pub locks: EnumMap<Section, Option<LockId>>,
}

impl SaverLocks {
    /// Returns whether `lock_id` is one of these locks.
    pub fn contains_lock(&self, lock_id: LockId) -> bool {
        self.locks.as_slice().contains(&Some(lock_id))
    }
}

/// An `Idempotency-Key`, and the hash of the request that was sent with it.
pub(super) struct Idempotency {
    pub key: String,
    pub request_hash: [u8; 32],
}

/// Which locks protect a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Locking {
    /// Each section has a lock that the request, or the save that waits for it, names.
    Named,
    /// Some section has no named lock, and gets one for the duration of the commit.
    Implicit,
    /// A change of status waits for no lock.
    Unlocked,
}

impl<'a> CommitRequest<'a> {
    /// Returns the request for the sections in `save`. `reverses` is the endorsement that it reverses, if any.
    pub fn from_save(actor: &'a Actor, number: &PolicyNumber, save: SaveRequest, reverses: Option<i32>) -> Self {
        let details = save.to_details();
        let mut sections = EnumMap::default();
        let mut named_locks = EnumMap::default();
        for (section, change) in save.changes {
            named_locks[section] = change.lock;
            sections[section] = Some(SectionEdit {
                base_version: change.base_version,
                data: change.data,
            });
        }
        let edits = SectionEdits {
            sections,
            details,
            reverses,
        };
        Self {
            named_locks,
            draft_versions: save.drafts,
            ..Self::new(actor, number, ChangeContent::Sections(Box::new(edits)))
        }
    }

    /// Returns the request for a change of status.
    pub fn from_status(actor: &'a Actor, number: &PolicyNumber, edit: StatusEdit) -> Self {
        Self::new(actor, number, ChangeContent::Status(Box::new(edit)))
    }

    /// Returns the request that commits `stored`. It includes none of the author's drafts, so it deletes none.
    pub fn from_stored(stored: &'a StoredRequest, saver_locks: Option<SaverLocks>) -> Self {
        Self {
            actor: &stored.author,
            change_set: stored.to_change_set(),
            named_locks: EnumMap::default(),
            idempotency: None,
            draft_versions: Some(Vec::new()),
            stored: Some(stored),
            saver_locks,
        }
    }

    fn new(actor: &'a Actor, number: &PolicyNumber, content: ChangeContent) -> Self {
        Self {
            actor,
            change_set: ChangeSet {
                policy_number: number.clone(),
                author: Author::from_actor(actor),
                content,
            },
            named_locks: EnumMap::default(),
            idempotency: None,
            draft_versions: None,
            stored: None,
            saver_locks: None,
        }
    }

    pub fn policy_number(&self) -> &PolicyNumber {
        &self.change_set.policy_number
    }

    /// Returns which locks protect the change.
    pub fn get_locking(&self) -> Locking {
        match self.change_set.content {
            ChangeContent::Status(_) => Locking::Unlocked,
            ChangeContent::Sections(_) if self.list_sections_without_lock().is_empty() => Locking::Named,
            ChangeContent::Sections(_) => Locking::Implicit,
        }
    }

    /// Returns the named locks, in the order of their sections.
    pub fn list_named_locks(&self) -> Vec<LockId> {
        self.named_locks.values().flatten().copied().collect()
    }

    /// Returns the locks that a due change request may pass on behalf of this request, or `None` if there are none.
    pub fn get_saver_locks(&self) -> Option<SaverLocks> {
        if self.list_named_locks().is_empty() {
            return self.saver_locks;
        }
        Some(SaverLocks {
            user_id: self.actor.id,
            locks: self.named_locks,
        })
    }

    /// Returns the error for a commit that found the author disabled.
    pub fn build_disabled_user_error(&self) -> ChangeError {
        match self.stored {
            Some(stored) => RequestRejection::AuthorDisabled.into_error(stored.id),
            None => ServiceError::UNAUTHENTICATED.into(),
        }
    }

    /// Returns the included sections that have neither a named lock nor one of `saver_locks`, in their order.
    pub fn list_sections_without_lock(&self) -> Vec<Section> {
        let mut sections = self.change_set.list_sections();
        let locks = self.saver_locks.map_or(self.named_locks, |saver| saver.locks);
        sections.retain(|section| locks[*section].is_none());
        sections
    }
}

impl Idempotency {
    /// Hashes `save` with `key` and the policy `number`. The hash is stored, so the serialization that it covers must
    /// not change: a retry across an upgrade has to match.
    pub fn from_request(key: &str, number: &PolicyNumber, save: &SaveRequest) -> serde_json::Result<Self> {
        Self::from_hashed_value(key, &(key, number.to_key(), save))
    }

    /// Hashes the `body` of a new policy with `key`. The hashed array has two elements, so no save has the same hash.
    pub fn from_new_policy(key: &str, body: &Map<String, Value>) -> serde_json::Result<Self> {
        Self::from_hashed_value(key, &(key, body))
    }

    /// Hashes `value`, which must differ from what any other kind of request hashes, and includes `key`.
    pub fn from_hashed_value(key: &str, value: &impl Serialize) -> serde_json::Result<Self> {
        let serialized = serde_json::to_vec(value)?;
        Ok(Self {
            key: key.to_owned(),
            request_hash: Sha256::digest(serialized).into(),
        })
    }
}

/// Returns `locks` as SQL takes them: one element for each section.
pub(super) fn to_lock_id_array(locks: &EnumMap<Section, Option<LockId>>) -> Vec<Option<Uuid>> {
    locks.values().map(|lock| lock.map(|LockId(id)| id)).collect()
}

#[cfg(test)]
mod tests {
    use domain::values::ParseInput;
    use serde_json::json;

    use super::*;

    fn build_request(actor: &Actor, changes: Value) -> CommitRequest<'_> {
        let save = serde_json::from_value(json!({ "changes": changes })).unwrap();
        CommitRequest::from_save(actor, &PolicyNumber::parse("A-1").unwrap(), save, None)
    }

    #[test]
    fn a_section_without_a_named_lock_needs_an_implicit_one() {
        let actor = Actor::for_command_line();
        let lock_id = Uuid::from_u128(7);
        let locked = json!({ "base_version": 1, "lock": lock_id, "data": {} });
        let unlocked = json!({ "base_version": 1, "data": {} });

        let request = build_request(&actor, json!({ "coverage": locked }));
        assert_eq!(request.get_locking(), Locking::Named);

        let request = build_request(&actor, json!({ "basic": unlocked, "coverage": locked }));
        assert_eq!(request.get_locking(), Locking::Implicit);
        assert_eq!(request.list_sections_without_lock(), [Section::Basic]);
        assert_eq!(to_lock_id_array(&request.named_locks), [None, None, Some(lock_id)]);
    }
}
