//! Paces routine background work, so that it never runs in a burst that would delay saves.

use std::time::Duration;

use tokio::{
    sync::Notify,
    time::{Instant, sleep_until, timeout_at},
};

/// The fraction of its interval over which a scan is spread. The rest absorbs timer delays.
const SCAN_INTERVAL_FRACTION: f64 = 0.9;

/// When a [`Pacer`] runs its next step.
#[derive(Clone, Copy, Debug)]
pub enum Pause {
    /// Immediately.
    None,
    /// At this deadline, or as soon as a step is requested.
    Until(Instant),
    /// At `deadline`, or as soon as a step is requested, but not before `earliest`.
    Between { earliest: Instant, deadline: Instant },
}

/// A loop whose steps run on a schedule, or earlier on request.
#[derive(Default)]
pub struct Pacer {
    wake_signal: Notify,
}

impl Pacer {
    /// Ends the current pause. If a step is running, it ends the next pause instead.
    pub fn request_step(&self) {
        self.wake_signal.notify_one();
    }

    /// Calls `run_step` repeatedly, with the pause that each step returns. It never returns.
    pub async fn run_steps<Step: Future<Output = Pause>>(&self, mut run_step: impl FnMut() -> Step) {
        loop {
            match run_step().await {
                Pause::None => {}
                Pause::Until(deadline) => self.wait_for_wake(deadline).await,
                Pause::Between { earliest, deadline } => {
                    sleep_until(earliest).await;
                    self.wait_for_wake(deadline).await;
                }
            }
        }
    }

    async fn wait_for_wake(&self, deadline: Instant) {
        // Reaching the deadline is not an error.
        _ = timeout_at(deadline, self.wake_signal.notified()).await;
    }
}

/// The rate of a [`Scan`].
#[derive(Clone, Copy, Debug)]
pub struct ScanRate {
    /// The maximum number of keys in a batch.
    pub batch_size: usize,
    /// The number of keys to visit in each `interval`.
    pub keys_per_interval: usize,
    /// The minimum time from the start of one pass to the start of the next.
    pub interval: Duration,
}

/// Repeated passes over a set of keys, in batches that are spread over an interval.
pub struct Scan<Key> {
    remaining_keys: Vec<Key>,
    started_at: Instant,
    next_batch_at: Instant,
}

impl<Key> Default for Scan<Key> {
    fn default() -> Self {
        let now = Instant::now();
        Self {
            remaining_keys: Vec::new(),
            started_at: now,
            next_batch_at: now,
        }
    }
}

impl<Key> Scan<Key> {
    /// Returns true if the current pass is complete, and started at least `interval` before `now`.
    pub fn is_next_pass_due(&self, now: Instant, interval: Duration) -> bool {
        self.remaining_keys.is_empty() && now >= self.started_at + interval
    }

    /// Starts a pass over `keys`, from the last to the first.
    pub fn start_pass(&mut self, now: Instant, keys: Vec<Key>) {
        self.started_at = now;
        self.remaining_keys = keys;
    }

    /// Replaces the keys that the current pass has yet to visit, without postponing the next pass.
    pub fn replace_keys(&mut self, keys: Vec<Key>) {
        self.remaining_keys = keys;
    }

    /// Removes and returns the next batch, which is empty if none is due at `now`.
    pub fn take_due_batch(&mut self, now: Instant, rate: ScanRate) -> Vec<Key> {
        if self.remaining_keys.is_empty() || now < self.next_batch_at {
            return Vec::new();
        }
        let batch_start = self.remaining_keys.len().saturating_sub(rate.batch_size);
        let batch = self.remaining_keys.split_off(batch_start);
        self.next_batch_at = now;
        if !self.remaining_keys.is_empty() {
            let batch_fraction = rate.batch_size as f64 / rate.keys_per_interval.max(1) as f64;
            self.next_batch_at += rate.interval.mul_f64(SCAN_INTERVAL_FRACTION * batch_fraction);
        }
        batch
    }

    /// Returns when the next batch is due, or the next pass if the current one is complete.
    pub fn get_next_deadline(&self, interval: Duration) -> Instant {
        if self.remaining_keys.is_empty() {
            self.started_at + interval
        } else {
            self.next_batch_at
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: ScanRate = ScanRate {
        batch_size: 2,
        keys_per_interval: 4,
        interval: Duration::from_secs(10),
    };

    fn start_scan(keys: Vec<u32>) -> (Scan<u32>, Instant) {
        let mut scan = Scan::default();
        let now = Instant::now();
        scan.start_pass(now, keys);
        (scan, now)
    }

    #[test]
    fn spreads_batches_over_the_interval() {
        let (mut scan, started_at) = start_scan(vec![1, 2, 3, 4]);
        assert_eq!(scan.take_due_batch(started_at, RATE), [3, 4]);

        let deadline = scan.get_next_deadline(RATE.interval);
        assert_eq!(deadline - started_at, Duration::from_millis(4500));
        assert!(scan.take_due_batch(started_at, RATE).is_empty());
        assert_eq!(scan.take_due_batch(deadline, RATE), [1, 2]);
        assert_eq!(scan.get_next_deadline(RATE.interval), started_at + RATE.interval);
    }

    #[test]
    fn starts_the_next_pass_only_after_the_last_batch_and_the_interval() {
        let (mut scan, started_at) = start_scan(vec![1]);
        assert!(!scan.is_next_pass_due(started_at + RATE.interval, RATE.interval));
        scan.take_due_batch(started_at, RATE);
        assert!(!scan.is_next_pass_due(started_at, RATE.interval));
        assert!(scan.is_next_pass_due(started_at + RATE.interval, RATE.interval));
    }

    #[test]
    fn replacing_keys_does_not_postpone_the_next_pass() {
        let (mut scan, started_at) = start_scan(Vec::new());
        scan.replace_keys(vec![7]);
        assert_eq!(scan.take_due_batch(started_at + Duration::from_secs(9), RATE), [7]);
        assert_eq!(scan.get_next_deadline(RATE.interval), started_at + RATE.interval);
    }
}
