//! The history of the editors' requests and responses.

use std::{
    collections::HashMap,
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};

use crate::requests::RequestHistory;

/// A run fails if no save is acknowledged for this long.
const PROGRESS_TIMEOUT: Duration = Duration::from_secs(60);

/// One section of one policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub policy_index: usize,
    pub section: &'static str,
}

/// The state that the editors and the runner share.
#[derive(Default)]
pub struct Recorder {
    history: Mutex<History>,
    acknowledged_count: AtomicUsize,
    is_stopped: AtomicBool,
}

/// What the editors and the request workers observed. Every map but `saves` is keyed by lock id.
#[derive(Default)]
pub struct History {
    /// Keyed by the unique marker that each save wrote.
    pub saves: HashMap<String, Save>,
    pub grants: HashMap<String, Grant>,
    pub forced_releases: HashMap<String, ForcedRelease>,
    pub conflicts: HashMap<String, LockConflict>,
    /// The end time of the last request that may have renewed each lock.
    pub last_renewals: HashMap<String, DateTime<Utc>>,
    /// Responses that no injected fault explains.
    pub unexpected_responses: Vec<String>,
    /// The 404 responses, which only a restore may cause.
    pub missing_locks: Vec<MissingLock>,
    pub request_count: usize,
    pub requests: RequestHistory,
}

/// One save, with all of its retries.
#[derive(Debug)]
pub struct Save {
    pub section_key: SectionKey,
    pub lock_id: Option<String>,
    pub base_version: i64,
    /// The marker in the data that the save was based on.
    pub base_marker: String,
    pub outcome: SaveOutcome,
    /// Whether an attempt before the last had an unknown outcome.
    pub was_retried: bool,
    /// When the last attempt's response arrived.
    pub ended_at: DateTime<Utc>,
}

/// The outcome of a save, as its client knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOutcome {
    /// Committed with this endorsement number.
    Acknowledged(i32),
    Rejected,
    /// Rejected on a retry. An earlier attempt got no response, so it may still commit.
    Unknown,
}

/// A granted lock.
pub struct Grant {
    pub section_key: SectionKey,
    pub requested_at: DateTime<Utc>,
    pub granted_at: DateTime<Utc>,
    pub version: i64,
}

/// A read of a section after an acknowledged forced release.
pub struct ForcedRelease {
    pub version: i64,
    pub read_at: DateTime<Utc>,
}

/// A 404 response to a request that named the lock `lock_id`.
#[derive(Debug)]
pub struct MissingLock {
    pub lock_id: String,
    pub received_at: DateTime<Utc>,
}

/// A lock that caused another editor's request to be rejected.
pub struct LockConflict {
    pub acquired_at: DateTime<Utc>,
    /// The start time of the latest request that it blocked.
    pub last_rejected_at: DateTime<Utc>,
}

impl Recorder {
    /// Locks the history, and returns its guard.
    pub fn lock_history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap()
    }

    /// Records `save` under `marker`.
    pub fn record_save(&self, marker: String, save: Save) {
        if let SaveOutcome::Acknowledged(_) = save.outcome {
            self.acknowledged_count.fetch_add(1, Ordering::SeqCst);
        }
        self.lock_history().saves.insert(marker, save);
    }

    /// Returns the number of saves that have been acknowledged.
    pub fn count_acknowledged_saves(&self) -> usize {
        self.acknowledged_count.load(Ordering::SeqCst)
    }

    /// Blocks until `save_count` saves are acknowledged in total. Panics if none is acknowledged for 60 s.
    pub fn wait_for_saves(&self, save_count: usize) {
        let mut previous_count = 0;
        let mut last_progress_at = Instant::now();
        loop {
            let current_count = self.count_acknowledged_saves();
            if current_count >= save_count {
                return;
            }
            if current_count > previous_count {
                previous_count = current_count;
                last_progress_at = Instant::now();
            }
            assert!(
                last_progress_at.elapsed() < PROGRESS_TIMEOUT,
                "no save was acknowledged for {PROGRESS_TIMEOUT:?}"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Makes each editor exit after its current scenario.
    pub fn stop_editors(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
    }

    /// Returns whether [`Self::stop_editors`] has been called.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::SeqCst)
    }
}

impl History {
    /// Returns the counts of requests, grants and save outcomes, on one line.
    pub fn format_summary(&self) -> String {
        let count_saves = |outcome: SaveOutcome| self.saves.values().filter(|save| save.outcome == outcome).count();
        let rejected_count = count_saves(SaveOutcome::Rejected);
        let unknown_count = count_saves(SaveOutcome::Unknown);
        let acknowledged_count = self.saves.len() - rejected_count - unknown_count;
        format!(
            "{} requests, {} grants, {} forced releases; \
             saves: {acknowledged_count} acknowledged, {rejected_count} rejected, {unknown_count} rejected on a retry",
            self.request_count,
            self.grants.len(),
            self.forced_releases.len(),
        )
    }
}
