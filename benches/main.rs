//! Benchmarks of the release binary through its real interfaces, compared with the stores' own benchmarks.

mod accounts;
mod attachments;
mod baselines;
mod cleanup;
mod cli_commands;
mod comparison;
mod due_changes;
mod environment;
mod etcd;
mod heartbeats;
mod load;
mod open_sockets;
mod policy;
mod queue;
mod reads;
mod report;
mod scenarios;
mod search_history;
mod soak;
mod stores;
#[path = "../tests/support/mod.rs"]
mod support;
mod transfers;
mod usage;
mod work_queue;

use std::{process::Command, time::Duration};

use clap::Parser;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use self::{
    baselines::Baselines,
    environment::BenchEnvironment,
    load::Plan,
    stores::{Stores, create_temp_directory},
    support::{CliRunner, Redis, Topology},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "bin/bench")]
struct Options {
    /// Seconds in each run
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Runs of each benchmark; the median is reported
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Seed of the generated policies [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Policy count of the large search dataset and of the large import file
    #[arg(long, default_value_t = 1_000_000)]
    policies: usize,
    /// Instead, run a constant load for this many minutes, and print resource usage over time
    #[arg(long, value_name = "MINUTES")]
    soak: Option<u64>,
    /// Instead, compare whole edits, reads and imports with this other `policydesk` binary, in alternating pairs
    #[arg(long, value_name = "BINARY")]
    against: Option<String>,
    /// Run only the benchmarks whose names contain this text, or any of its `|`-separated parts
    #[arg(default_value = "")]
    only: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

// The load generator shares its cores with the server, so it uses one thread.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let seed = options.seed.unwrap_or_else(|| rand::random::<u16>().into());
    let plan = Plan {
        duration: Duration::from_secs(options.seconds),
        run_count: options.runs,
        filter: options.only,
    };
    let (_, file_limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
    // macOS rejects an unlimited value. The lower limit then affects only the benchmarks with many sockets.
    _ = setrlimit(Resource::RLIMIT_NOFILE, file_limit, file_limit);
    if let Some(other_binary) = &options.against {
        return comparison::compare_builds(other_binary, create_temp_directory()?.path(), &plan, seed).await;
    }
    if let Some(minutes) = options.soak {
        return soak::run_soak_test(Duration::from_secs(minutes * 60), seed).await;
    }

    println!(
        "Seed {seed}; {} connections; median of {} runs of {} s\n",
        load::CONNECTION_COUNT,
        plan.run_count,
        options.seconds
    );
    let baselines = benchmark_editing(&plan, seed).await?;
    benchmark_other_topologies(&plan, seed, &baselines).await?;
    cleanup::run_benchmarks(&plan).await?;
    due_changes::run_benchmarks(&plan, seed).await?;
    attachments::run_benchmarks(&plan, seed).await?;
    if plan.includes_benchmark(open_sockets::OPEN_EDITORS_BENCHMARK) {
        let stores = Stores::open()?;
        let environment = BenchEnvironment::start(&stores.create_cli(), seed, &["--metrics-listen=127.0.0.1:0"]).await;
        open_sockets::benchmark_open_editors(&environment, &plan, seed).await;
    }
    transfers::run_benchmarks(create_temp_directory()?.path(), &plan, seed, options.policies).await?;

    let data_directory = create_temp_directory()?;
    let cli = CliRunner::new(vec![(
        "POLICYDESK_DATA_DIR",
        data_directory.path().display().to_string(),
    )]);
    search_history::run_benchmarks(&cli, &plan, seed, options.policies).await;
    work_queue::run_benchmarks(&cli, data_directory.path(), &plan, seed, options.policies).await?;
    if plan.includes_benchmark("In a browser") {
        run_browser_benchmarks()?;
    }
    Ok(())
}

/// Runs the Playwright benchmarks, and prints the table rows in their output.
fn run_browser_benchmarks() -> anyhow::Result<()> {
    let mut playwright = Command::new("npx");
    playwright
        .args([
            "playwright",
            "test",
            "--project=bench",
            "--workers=1",
            "--reporter=line",
        ])
        .current_dir("tests/browser")
        .env("POLICYDESK", env!("CARGO_BIN_EXE_policydesk"));
    for line in baselines::read_output(&mut playwright)?.lines() {
        if let Some(row_start) = line.find("| ") {
            println!("{}", &line[row_start..]);
        }
    }
    Ok(())
}

async fn benchmark_editing(plan: &Plan, seed: u64) -> anyhow::Result<Baselines> {
    let stores = Stores::open()?;
    let baselines = Baselines::measure_stores(&stores.postgres, &stores.redis, plan)?;
    let environment = BenchEnvironment::start(&stores.create_cli(), seed, &[]).await;
    report::print_header(&baselines);
    heartbeats::compare_with_etcd(&environment, plan).await;
    reads::run_benchmarks(&environment, plan, &baselines).await;
    scenarios::run_benchmarks(&environment, plan, &baselines, None).await;
    accounts::run_benchmarks(&environment, plan, &baselines).await;
    queue::run_benchmarks(&environment, plan, &stores.redis.get_url()).await;
    open_sockets::benchmark_watchers(&environment, plan).await;
    environment.assert_saves_are_stored().await;
    Ok(baselines)
}

async fn benchmark_other_topologies(plan: &Plan, seed: u64, baselines: &Baselines) -> anyhow::Result<()> {
    for name in ["sentinel", "cluster", "quorum"] {
        if !plan.includes_benchmark(&report::format_name("", Some(name))) {
            continue;
        }
        let stores = Stores::open()?;
        let redis = Redis::start(Topology::from_name(name));
        let cli = CliRunner::with_stores(&stores.postgres.get_url("postgres"), &redis.get_url());
        let environment = BenchEnvironment::start(&cli, seed, &[]).await;
        scenarios::run_benchmarks(&environment, plan, baselines, Some(name)).await;
        queue::benchmark_hand_over(&environment, plan, Some(name)).await;
        environment.assert_saves_are_stored().await;
    }
    Ok(())
}
