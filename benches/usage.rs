//! Process resource usage from Linux's `/proc`. On other systems, every function returns `None`.

use std::{fs::read_to_string, time::Duration};

const TICK: Duration = Duration::from_millis(10);

/// Returns the total CPU time of every process except this one.
pub fn read_external_cpu_time() -> Option<Duration> {
    let sum_ticks = |path: &str, fields: &[usize]| -> Option<u64> {
        let text = read_to_string(path).ok()?;
        fields
            .iter()
            .map(|field| text.split_whitespace().nth(*field)?.parse::<u64>().ok())
            .sum()
    };
    // The machine's user, nice, system, irq and softirq ticks, minus this process's utime and stime.
    let external_ticks =
        sum_ticks("/proc/stat", &[1, 2, 3, 6, 7])?.saturating_sub(sum_ticks("/proc/self/stat", &[13, 14])?);
    Some(TICK.mul_f64(external_ticks as f64))
}

/// Returns the peak resident set size of the process `pid`.
pub fn read_peak_megabytes(pid: u32) -> Option<u64> {
    read_status_megabytes(pid, "VmHWM:")
}

/// Returns the current resident set size of the process `pid`.
pub fn read_resident_megabytes(pid: u32) -> Option<u64> {
    read_status_megabytes(pid, "VmRSS:")
}

fn read_status_megabytes(pid: u32, label: &str) -> Option<u64> {
    let status = read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| {
        Some(
            line.strip_prefix(label)?
                .split_whitespace()
                .next()?
                .parse::<u64>()
                .ok()?
                / 1024,
        )
    })
}
