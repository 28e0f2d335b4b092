//! The work queue with 100,000 requests, among the policies of the large search dataset.

use std::{path::Path, time::Duration};

use futures_util::future::join_all;
use policydesk::infra::embedded::EmbeddedPostgres;
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use sqlx::{Connection, PgConnection};
use tokio::time::{Instant, interval_at};

use crate::{
    load::{CONNECTION_COUNT, Measurements, Plan},
    report,
    support::{CliRunner, Client},
};

const GENERATE_QUEUE: &str = include_str!("work_queue.sql");
const VACUUM_QUEUE: &str =
    "vacuum analyze users, change_requests, change_request_revisions, change_request_events, notes";

/// The numbers of the first generated agent and supervisor.
const FIRST_AGENT: usize = 1;
const FIRST_SUPERVISOR: usize = 201;

/// 15,000 visible pages poll 1,333 times a second if a third of them are in use.
const COUNTS_PER_SECOND: u32 = 1500;
/// 3,000 pages that show My work reload this often.
const LISTS_PER_SECOND: u32 = 100;

/// One benchmark. Each connection has its own account, and reads one of `paths` at random.
struct QueueRead {
    name: &'static str,
    first_account: usize,
    /// The expected load, at which the read is measured a second time.
    per_second: u32,
    paths: &'static [&'static str],
    expected_text: &'static str,
}

const READS: [QueueRead; 8] = [
    QueueRead {
        name: "Work count, agents",
        first_account: FIRST_AGENT,
        per_second: COUNTS_PER_SECOND,
        paths: &["/api/v1/work/count"],
        expected_text: "count",
    },
    QueueRead {
        name: "Work count, supervisors",
        first_account: FIRST_SUPERVISOR,
        per_second: COUNTS_PER_SECOND,
        paths: &["/api/v1/work/count"],
        expected_text: "\"count\":100",
    },
    QueueRead {
        name: "My work, agents",
        first_account: FIRST_AGENT,
        per_second: LISTS_PER_SECOND,
        paths: &["/api/v1/work"],
        expected_text: "The signed form is missing.",
    },
    QueueRead {
        name: "My work, supervisors",
        first_account: FIRST_SUPERVISOR,
        per_second: LISTS_PER_SECOND,
        paths: &["/api/v1/work"],
        expected_text: "pending_approval",
    },
    QueueRead {
        name: "My work, as a page",
        first_account: FIRST_AGENT,
        per_second: LISTS_PER_SECOND,
        paths: &["/work"],
        expected_text: "Returned to you",
    },
    QueueRead {
        name: "Backlog, any filter",
        first_account: FIRST_SUPERVISOR,
        per_second: LISTS_PER_SECOND,
        paths: &[
            "/api/v1/backlog",
            "/api/v1/backlog?sort=age",
            "/api/v1/backlog?assignee=clerk7",
            "/api/v1/backlog?assignee=-",
            "/api/v1/backlog?kind=task&due=overdue",
            "/api/v1/backlog?kind=returned&age=2_to_7_days&sort=age",
        ],
        expected_text: "stamp",
    },
    QueueRead {
        name: "Backlog, as a page",
        first_account: FIRST_SUPERVISOR,
        per_second: LISTS_PER_SECOND,
        paths: &["/backlog"],
        expected_text: "Reassign selected",
    },
    QueueRead {
        name: "Request list, any filter",
        first_account: FIRST_SUPERVISOR,
        per_second: LISTS_PER_SECOND,
        paths: &[
            "/api/v1/change-requests",
            "/api/v1/change-requests?after=50000",
            "/api/v1/change-requests?state=pending_approval",
            "/api/v1/change-requests?state=returned&assignee=clerk7",
        ],
        expected_text: "differences",
    },
];

/// Runs and prints the reads that `plan` selects. `cli` has its stores in `data_directory`, which `policydesk demo`
/// fills up to `policy_count` policies. Fails if PostgreSQL does.
pub async fn run_benchmarks(
    cli: &CliRunner,
    data_directory: &Path,
    plan: &Plan,
    seed: u64,
    policy_count: usize,
) -> anyhow::Result<()> {
    let format_title = |read: &QueueRead| format!("Queue of 100,000: {}", read.name);
    let mut reads = Vec::from(READS);
    reads.retain(|read| plan.includes_benchmark(&format_title(read)));
    if reads.is_empty() {
        return Ok(());
    }
    let server = cli.start_server(&[
        "demo",
        "--policies",
        &policy_count.to_string(),
        "--seed",
        &seed.to_string(),
    ]);
    let postgres = EmbeddedPostgres::open(data_directory)?;
    let mut connection = PgConnection::connect(&postgres.get_url("postgres")).await?;
    sqlx::raw_sql(GENERATE_QUEUE).execute(&mut connection).await?;
    sqlx::raw_sql(VACUUM_QUEUE).execute(&mut connection).await?;

    for read in reads {
        let mut workers = Vec::new();
        for number in read.first_account..read.first_account + CONNECTION_COUNT {
            let client = Client::with_token(&server, &cli.create_token(&format!("clerk{number}")));
            workers.push((client, StdRng::seed_from_u64(seed + number as u64)));
        }
        let read_path = async |(client, random): &mut (Client, StdRng)| {
            let path = read.paths.choose(random).unwrap();
            let response = client.get_page(path).await.expect_status(200);
            assert!(response.as_text().contains(read.expected_text), "{path}");
        };
        let title = format_title(&read);
        let note = format!("among {policy_count} policies");
        report::print_latency(&title, plan.measure_operation(&mut workers, &read_path).await, &note);
        let paced =
            plan.measure_median(async || run_paced(&mut workers, plan.duration, read.per_second, &read_path).await);
        report::print_latency(&format!("{title}, paced"), paced.await, &note);
    }
    Ok(())
}

/// Runs `operation` `per_second` times a second in total, on each of `workers` in turn. A latency counts from when
/// its operation was due, so it includes any wait for the worker's previous one.
async fn run_paced<T>(
    workers: &mut [T],
    duration: Duration,
    per_second: u32,
    operation: impl AsyncFn(&mut T),
) -> Measurements {
    let started_at = Instant::now();
    let period = Duration::from_secs(1) / per_second;
    let worker_period = period * workers.len() as u32;
    let run_worker = async |(index, worker): (usize, &mut T)| {
        let mut ticker = interval_at(started_at + period * index as u32, worker_period);
        let mut latencies = Vec::new();
        while started_at.elapsed() < duration {
            let due_at = ticker.tick().await;
            operation(worker).await;
            latencies.push(due_at.elapsed());
        }
        latencies
    };
    let latencies = join_all(workers.iter_mut().enumerate().map(run_worker)).await;
    Measurements::from_latencies(started_at.elapsed(), latencies.concat())
}
