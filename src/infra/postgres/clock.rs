//! Compares the local clock with PostgreSQL's.
//!
//! The latest sample of PostgreSQL's clock is extrapolated on the monotonic clock, so a jump of the local wall clock
//! is detected at once and without a query.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use sqlx::PgExecutor;

use crate::clock::Clock;

/// The largest difference between the two clocks at which changes are committed.
pub const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::seconds(5);
/// The age at which a sample is no longer used. The health check takes one every second.
const MAX_SAMPLE_AGE: Duration = Duration::from_secs(5);

/// Whether the two clocks are within [`MAX_CLOCK_SKEW`] of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockStatus {
    Synchronized,
    Skewed,
}

/// Holds the latest sample of PostgreSQL's clock, and logs when the status changes.
pub(super) struct ClockMonitor {
    clock: Clock,
    sample: Mutex<Option<ClockSample>>,
    is_skewed: AtomicBool,
}

/// PostgreSQL's clock read `database_time` at some instant from `sent_at` to `received_at`.
#[derive(Clone, Copy)]
struct ClockSample {
    database_time: DateTime<Utc>,
    sent_at: Instant,
    received_at: Instant,
}

impl ClockSample {
    /// Compares `local_time`, read at the instant `now`, with the range that PostgreSQL's clock is then in.
    fn compare_time(&self, local_time: DateTime<Utc>, now: Instant) -> ClockStatus {
        let earliest = self.database_time + (now - self.received_at) - MAX_CLOCK_SKEW;
        let latest = self.database_time + (now - self.sent_at) + MAX_CLOCK_SKEW;
        if (earliest..=latest).contains(&local_time) {
            ClockStatus::Synchronized
        } else {
            ClockStatus::Skewed
        }
    }
}

impl ClockMonitor {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            sample: Mutex::new(None),
            is_skewed: AtomicBool::new(false),
        }
    }

    /// Returns whether there is a sample younger than [`MAX_SAMPLE_AGE`], and the local clock agrees with it.
    pub fn is_known_synchronized(&self) -> bool {
        let Some(sample) = *self.sample.lock() else {
            return false;
        };
        sample.received_at.elapsed() < MAX_SAMPLE_AGE
            && sample.compare_time(self.clock.now(), Instant::now()) == ClockStatus::Synchronized
    }

    /// Reads PostgreSQL's clock on `connection`, stores the sample, and returns how the clocks compare.
    pub async fn take_sample(&self, connection: impl PgExecutor<'_>) -> sqlx::Result<ClockStatus> {
        let sent_at = Instant::now();
        let database_time = sqlx::query_scalar!(r#"select clock_timestamp() as "now!""#)
            .fetch_one(connection)
            .await?;
        Ok(self.record_sample(ClockSample {
            database_time,
            sent_at,
            received_at: Instant::now(),
        }))
    }

    fn record_sample(&self, sample: ClockSample) -> ClockStatus {
        *self.sample.lock() = Some(sample);
        let local_time = self.clock.now();
        let status = sample.compare_time(local_time, Instant::now());

        let is_skewed = status == ClockStatus::Skewed;
        let was_skewed = self.is_skewed.swap(is_skewed, Ordering::Relaxed);
        if is_skewed && !was_skewed {
            let database_time = sample.database_time;
            tracing::error!(%local_time, %database_time, "the clock disagrees with PostgreSQL's; saves are rejected");
        } else if was_skewed && !is_skewed {
            tracing::info!("the clock agrees with PostgreSQL's again");
        }
        status
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATABASE_TIME: DateTime<Utc> = DateTime::UNIX_EPOCH;

    #[test]
    fn comparison_allows_for_the_round_trip_and_the_age_of_the_sample() {
        let sent_at = Instant::now();
        let sample = ClockSample {
            database_time: DATABASE_TIME,
            sent_at,
            received_at: sent_at + Duration::from_secs(2),
        };
        // Ten seconds after the request, PostgreSQL's clock has advanced by 8 to 10 seconds.
        let now = sent_at + Duration::from_secs(10);
        for (seconds, expected) in [
            (2, ClockStatus::Skewed),
            (3, ClockStatus::Synchronized),
            (15, ClockStatus::Synchronized),
            (16, ClockStatus::Skewed),
        ] {
            let local_time = DATABASE_TIME + TimeDelta::seconds(seconds);
            assert_eq!(sample.compare_time(local_time, now), expected, "{seconds} s");
        }
    }

    #[test]
    fn detects_a_jump_of_the_local_clock_without_a_new_sample() {
        let clock = Clock::from_time(DATABASE_TIME);
        let monitor = ClockMonitor::new(clock.clone());
        assert!(!monitor.is_known_synchronized());

        monitor.record_sample(ClockSample {
            database_time: DATABASE_TIME,
            sent_at: Instant::now(),
            received_at: Instant::now(),
        });
        assert!(monitor.is_known_synchronized());

        clock.advance(TimeDelta::days(1));
        assert!(!monitor.is_known_synchronized());
    }
}
