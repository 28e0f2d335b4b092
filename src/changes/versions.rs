//! Section versions, which a restore must never cause to be issued twice.

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::clock::Clock;

/// The Unix time from which `mark_restored()` counts seconds for the version floor: 2026-01-01T00:00:00Z.
const VERSION_EPOCH_SECONDS: i64 = 1_767_225_600;
/// The longest delay that correct clocks can cause. A longer one means that the floor was set on a wrong clock.
const MAX_DELAY: Duration = Duration::from_secs(2);

/// Returns the version that follows `version`, as the SQL function of the same name does.
pub(super) fn get_next_version(version: i32, version_floor: i32) -> i32 {
    version_floor.max(version + 1)
}

/// Waits until `version` may be committed.
///
/// The next restore takes its floor from the clock, so a version must not be committed before the clock reaches it.
/// That takes time only while a section averages more than one save a second since the last restore.
pub(super) async fn wait_for_version(clock: &Clock, version: i32) {
    if let Some(delay) = compute_commit_delay(version, clock.now()) {
        tokio::time::sleep(delay).await;
    }
}

fn compute_commit_delay(version: i32, now: DateTime<Utc>) -> Option<Duration> {
    let due_at_millis = (VERSION_EPOCH_SECONDS + i64::from(version)) * 1000;
    let delay_millis = u64::try_from(due_at_millis - now.timestamp_millis()).ok()?;
    let delay = Duration::from_millis(delay_millis);
    if delay <= MAX_DELAY { Some(delay) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_version_is_at_least_the_floor() {
        assert_eq!(get_next_version(4, 1), 5);
        assert_eq!(get_next_version(4, 1000), 1000);
        assert_eq!(get_next_version(1000, 1000), 1001);
    }

    #[test]
    fn delays_only_a_version_that_is_slightly_ahead_of_the_clock() {
        let now = DateTime::from_timestamp(VERSION_EPOCH_SECONDS + 1000, 0).unwrap();
        assert_eq!(compute_commit_delay(999, now), None);
        assert_eq!(compute_commit_delay(1002, now), Some(Duration::from_secs(2)));
        assert_eq!(compute_commit_delay(1003, now), None);
    }
}
