//! Runs an operation on a fixed number of concurrent workers, and measures throughput and latency.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream::FuturesUnordered};

use crate::usage::read_external_cpu_time;

/// The number of concurrent workers in a throughput benchmark.
pub const CONNECTION_COUNT: usize = 16;

/// Which benchmarks run, and for how long.
pub struct Plan {
    pub duration: Duration,
    pub run_count: usize,
    pub filter: String,
}

/// The throughput, latency and CPU time of one operation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurements {
    pub per_second: f64,
    pub mean: Duration,
    pub p99: Duration,
    /// CPU time per operation, in the server and the stores together.
    pub cpu: Option<Duration>,
}

impl Plan {
    /// Returns whether `name` contains any `|`-separated part of the filter, ignoring case.
    pub fn includes_benchmark(&self, name: &str) -> bool {
        self.filter
            .split('|')
            .any(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }

    /// Calls `run` `run_count` times, and returns the result with the median throughput.
    pub async fn measure_median(&self, mut run: impl AsyncFnMut() -> Measurements) -> Measurements {
        let mut results = Vec::new();
        for _ in 0..self.run_count {
            results.push(run().await);
        }
        results.sort_by(|left, right| left.per_second.total_cmp(&right.per_second));
        results[results.len() / 2]
    }

    /// Repeats `operation` on each of `workers` for `duration`, and returns the median run.
    pub async fn measure_operation<T>(&self, workers: &mut [T], operation: impl AsyncFn(&mut T)) -> Measurements {
        self.measure_median(async || {
            run_timed(workers, self.duration, async |worker| {
                operation(worker).await;
                Some(())
            })
            .await
        })
        .await
    }
}

/// Repeats `operation` on each of `workers` until `duration` has elapsed or `operation` returns `None`.
pub async fn run_timed<T>(
    workers: &mut [T],
    duration: Duration,
    operation: impl AsyncFn(&mut T) -> Option<()>,
) -> Measurements {
    let started_at = Instant::now();
    let cpu_before = read_external_cpu_time();
    let run_worker = async |worker: &mut T| {
        let mut latencies = Vec::new();
        loop {
            let operation_started_at = Instant::now();
            if operation_started_at - started_at > duration {
                return latencies;
            }
            let Some(()) = operation(worker).await else {
                return latencies;
            };
            latencies.push(operation_started_at.elapsed());
        }
    };
    let latencies = FuturesUnordered::from_iter(workers.iter_mut().map(run_worker))
        .concat()
        .await;
    let cpu = read_external_cpu_time()
        .zip(cpu_before)
        .map(|(after, before)| after.saturating_sub(before) / latencies.len() as u32);
    Measurements {
        cpu,
        ..Measurements::from_latencies(started_at.elapsed(), latencies)
    }
}

impl Measurements {
    /// Summarizes the `latencies` of operations that took `elapsed` in total. Panics if there are none.
    pub fn from_latencies(elapsed: Duration, mut latencies: Vec<Duration>) -> Self {
        latencies.sort_unstable();
        let mean = latencies.iter().sum::<Duration>() / latencies.len() as u32;
        Self {
            per_second: latencies.len() as f64 / elapsed.as_secs_f64(),
            mean,
            p99: latencies[latencies.len() * 99 / 100],
            cpu: None,
        }
    }
}
