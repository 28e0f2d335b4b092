//! A short-lived cache of actors, which saves most requests a query. A save checks its user again when it commits.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use moka::sync::Cache;
use parking_lot::Mutex;

use crate::actor::{Actor, Credential};

/// How long this server may accept a credential that another server has ended, if the notification is lost.
const CACHE_TTL: Duration = Duration::from_millis(500);
const MAX_ENTRY_COUNT: u64 = 50_000;

#[derive(Clone)]
struct CacheEntry {
    actor: Arc<Actor>,
    lookup_started_at: Instant,
}

/// Actors by credential.
pub(super) struct ActorCache {
    entries: Cache<Credential, CacheEntry>,
    /// When an account or a credential last changed. A lookup that started earlier may have read the old state.
    invalidated_at: Mutex<Option<Instant>>,
}

impl Default for ActorCache {
    fn default() -> Self {
        Self {
            entries: Cache::builder()
                .max_capacity(MAX_ENTRY_COUNT)
                .time_to_live(CACHE_TTL)
                .build(),
            invalidated_at: Mutex::default(),
        }
    }
}

impl ActorCache {
    /// Returns the actor of `credential`, if its lookup started within [`CACHE_TTL`] and after the last invalidation.
    pub(super) fn get_actor(&self, credential: Credential) -> Option<Arc<Actor>> {
        let entry = self.entries.get(&credential)?;
        if entry.lookup_started_at.elapsed() >= CACHE_TTL {
            return None;
        }
        let invalidated_at = *self.invalidated_at.lock();
        if invalidated_at.is_some_and(|invalidated_at| invalidated_at >= entry.lookup_started_at) {
            return None;
        }
        Some(entry.actor)
    }

    /// Caches `actor`, which was read by a query that started at `lookup_started_at`.
    pub(super) fn insert_actor(&self, actor: Arc<Actor>, lookup_started_at: Instant) {
        let credential = actor.credential;
        let entry = CacheEntry {
            actor,
            lookup_started_at,
        };
        self.entries.insert(credential, entry);
    }

    /// Removes the entry of `credential`.
    pub(super) fn invalidate_credential(&self, credential: Credential) {
        self.entries.invalidate(&credential);
    }

    /// Invalidates every entry, and the result of every lookup in progress.
    pub(super) fn invalidate_all_entries(&self) {
        *self.invalidated_at.lock() = Some(Instant::now());
    }

    /// Returns whether all entries were invalidated within the last [`CACHE_TTL`].
    pub(super) fn was_recently_invalidated(&self) -> bool {
        let invalidated_at = *self.invalidated_at.lock();
        invalidated_at.is_some_and(|invalidated_at| invalidated_at.elapsed() < CACHE_TTL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignores_a_lookup_that_started_before_an_invalidation() {
        let cache = ActorCache::default();
        let actor = Arc::new(Actor::for_command_line());
        let lookup_started_at = Instant::now();
        cache.invalidate_all_entries();
        cache.insert_actor(actor.clone(), lookup_started_at);
        assert!(cache.get_actor(actor.credential).is_none());
    }

    #[test]
    fn measures_the_ttl_from_the_start_of_the_lookup() {
        let cache = ActorCache::default();
        let actor = Arc::new(Actor::for_command_line());
        cache.insert_actor(actor.clone(), Instant::now() - CACHE_TTL);
        assert!(cache.get_actor(actor.credential).is_none());
    }
}
