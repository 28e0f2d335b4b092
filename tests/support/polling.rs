//! Polls a condition until it is true or a timeout expires.

use std::time::{Duration, Instant};

const ASYNC_TIMEOUT: Duration = Duration::from_secs(15);
const BLOCKING_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Polls `condition` until it returns true. Panics after 15 s.
pub async fn wait_until(condition: impl AsyncFnMut() -> bool) {
    wait_until_with_timeout(ASYNC_TIMEOUT, condition).await;
}

/// Polls `condition` until it returns true. Panics after `timeout`.
pub async fn wait_until_with_timeout(timeout: Duration, mut condition: impl AsyncFnMut() -> bool) {
    let started_at = Instant::now();
    while !condition().await {
        let elapsed = started_at.elapsed();
        assert!(elapsed < timeout, "wait_until timed out after {timeout:?}");
        // The interval grows during a long wait, so that polling does not take the CPU time of the awaited work.
        tokio::time::sleep((elapsed / 100).clamp(POLL_INTERVAL, MAX_POLL_INTERVAL)).await;
    }
}

/// Blocks the thread until `condition` returns true. Panics after 60 s.
#[track_caller]
pub fn wait_until_blocking(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + BLOCKING_TIMEOUT;
    while !condition() {
        assert!(
            Instant::now() < deadline,
            "wait_until_blocking timed out after {BLOCKING_TIMEOUT:?}"
        );
        std::thread::sleep(POLL_INTERVAL);
    }
}
