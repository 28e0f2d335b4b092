//! Prints the results as a Markdown table.

use crate::{baselines::Baselines, load::Measurements};

/// A rate to compare with. `target` is the minimum ratio to it, if there is one.
#[derive(Clone, Copy)]
pub struct Baseline {
    pub name: &'static str,
    pub rate: f64,
    pub target: Option<f64>,
}

/// Prints the table's header, and a row for each baseline.
pub fn print_header(baselines: &Baselines) {
    println!("| Benchmark | Per second | p99 ms | Ratio | Target |\n| --- | ---: | ---: | --- | --- |");
    println!("| `pgbench` write | {:.0} | | | |", baselines.pgbench_write);
    println!("| `pgbench` read | {:.0} | | | |", baselines.pgbench_read);
    println!("| `redis-benchmark` | {:.0} | | | |", baselines.redis);
}

/// Returns `name`, followed by `topology` if there is one.
pub fn format_name(name: &str, topology: Option<&str>) -> String {
    topology.map_or_else(|| name.to_owned(), |topology| format!("{name}, on {topology}"))
}

/// Prints a row that compares the throughput with `baseline`.
pub fn print_rate(name: &str, measurements: Measurements, baseline: Baseline) {
    let ratio = measurements.per_second / baseline.rate;
    let target = baseline
        .target
        .map_or_default(|target| format_target(&target.to_string(), ratio >= target));
    let cpu = measurements
        .cpu
        .map_or_default(|cpu| format!("; {} µs of CPU", cpu.as_micros()));
    print_row(
        name,
        measurements,
        &format!("{ratio:.2} of {}{cpu}", baseline.name),
        &target,
    );
}

/// Prints a row with the throughput and p99 latency of `measurements`.
pub fn print_row(name: &str, measurements: Measurements, ratio: &str, target: &str) {
    println!(
        "| {name} | {:.0} | {:.1} | {ratio} | {target} |",
        measurements.per_second,
        measurements.p99.as_secs_f64() * 1000.0
    );
}

/// Prints a row whose target is a p99 latency under 20 ms.
pub fn print_latency(name: &str, measurements: Measurements, note: &str) {
    print_row(
        name,
        measurements,
        note,
        &format_target("p99 20 ms", measurements.p99.as_millis() < 20),
    );
}

/// Returns the text of the Target column.
pub fn format_target(target: &str, is_met: bool) -> String {
    format!("{target}: {}", if is_met { "met" } else { "missed" })
}
