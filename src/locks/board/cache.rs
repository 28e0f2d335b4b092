//! Shares board snapshots among the readers on one server.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::BoardSnapshot;
use crate::error::Result;

/// The lock count from which a snapshot is cached. A smaller one is cheap enough to read for each request.
const LARGE_BOARD_THRESHOLD: usize = 200;
const CACHE_TTL_PER_LOCK: Duration = Duration::from_micros(100);
const MAX_CACHE_TTL: Duration = Duration::from_secs(1);

/// The latest snapshot. One load runs at a time, and serves every reader that was waiting when it started.
#[derive(Default)]
pub struct SnapshotCache {
    latest: Mutex<Option<Arc<BoardSnapshot>>>,
    load_mutex: tokio::sync::Mutex<()>,
}

impl SnapshotCache {
    /// Returns the cached snapshot within its TTL, or else the result of `load_snapshot`. While another reader is
    /// loading, the cached snapshot is returned for up to twice its TTL.
    pub(super) async fn get_or_load<Load: Future<Output = Result<BoardSnapshot>>>(
        &self,
        load_snapshot: impl FnOnce() -> Load,
    ) -> Result<Arc<BoardSnapshot>> {
        let requested_at = Instant::now();
        let _guard = match self.load_mutex.try_lock() {
            Ok(guard) => guard,
            Err(_) => {
                if let Some(snapshot) = self.find_fresh_snapshot(requested_at, 2) {
                    return Ok(snapshot);
                }
                self.load_mutex.lock().await
            }
        };
        if let Some(snapshot) = self.find_fresh_snapshot(requested_at, 1) {
            return Ok(snapshot);
        }
        let snapshot = Arc::new(load_snapshot().await?);
        *self.latest.lock() = Some(snapshot.clone());
        Ok(snapshot)
    }

    /// Returns true if the latest snapshot was large enough to be cached.
    pub(super) fn has_large_snapshot(&self) -> bool {
        let latest = self.latest.lock();
        latest
            .as_ref()
            .is_some_and(|snapshot| snapshot.count_locks() >= LARGE_BOARD_THRESHOLD)
    }

    /// Returns the latest snapshot if its load started less than `ttl_multiplier` TTLs before `requested_at`, or later.
    fn find_fresh_snapshot(&self, requested_at: Instant, ttl_multiplier: u32) -> Option<Arc<BoardSnapshot>> {
        let snapshot = self.latest.lock().clone()?;
        let expires_at = snapshot.started_at() + get_cache_ttl(snapshot.count_locks()) * ttl_multiplier;
        if requested_at < expires_at {
            Some(snapshot)
        } else {
            None
        }
    }
}

fn get_cache_ttl(lock_count: usize) -> Duration {
    if lock_count < LARGE_BOARD_THRESHOLD {
        return Duration::ZERO;
    }
    let lock_count = u32::try_from(lock_count).unwrap_or(u32::MAX);
    CACHE_TTL_PER_LOCK.saturating_mul(lock_count).min(MAX_CACHE_TTL)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_the_ttl_with_the_lock_count_between_the_limits() {
        assert_eq!(get_cache_ttl(199), Duration::ZERO);
        assert_eq!(get_cache_ttl(1000), Duration::from_millis(100));
        assert_eq!(get_cache_ttl(50_000), MAX_CACHE_TTL);
    }
}
