//! Maximum write throughput of each kind of change.

use std::time::Duration;

use domain::policy::Section;
use futures_util::future::join_all;
use policydesk::sample::SampleGenerator;

use crate::{
    baselines::Baselines,
    environment::{BenchEnvironment, POLICY_COUNT, Worker},
    heartbeats,
    load::{CONNECTION_COUNT, Measurements, Plan, run_timed},
    policy::{Grant, Policy},
    report::{self, Baseline},
    support::Client,
};

/// Runs and prints the write benchmarks that `plan` selects. With a `topology`, runs only those that use Redis, and
/// sets no targets.
pub async fn run_benchmarks(
    environment: &BenchEnvironment,
    plan: &Plan,
    baselines: &Baselines,
    topology: Option<&str>,
) {
    let create_baseline = |name: &'static str, rate: f64, target: Option<f64>| Baseline {
        name,
        rate,
        target: target.filter(|_| topology.is_none()),
    };
    let redis_baseline = |target: Option<f64>| create_baseline("`redis-benchmark`", baselines.redis, target);
    let write_baseline = |target: Option<f64>| create_baseline("`pgbench` write", baselines.pgbench_write, target);
    let small_policies = &environment.small_policies[..];
    let large_policies = &environment.large_policies[..];

    macro_rules! bench {
        ($name:literal, $baseline:expr, $measurements:expr) => {
            let name = report::format_name($name, topology);
            if plan.includes_benchmark(&name) {
                report::print_rate(&name, $measurements.await, $baseline);
            }
        };
    }
    bench!(
        "Whole edit: lock, save, release",
        write_baseline(Some(0.25)),
        measure_whole_edits(environment, plan, small_policies, Section::Basic)
    );
    if topology.is_some() {
        bench!(
            "Heartbeat on the socket, 16 pages",
            redis_baseline(None),
            heartbeats::measure_socket_heartbeats(environment, plan, CONNECTION_COUNT)
        );
        return;
    }
    bench!(
        "Heartbeat over HTTP",
        redis_baseline(Some(0.3)),
        heartbeats::measure_http_heartbeats(environment, plan)
    );
    bench!(
        "Save under a held lock",
        write_baseline(Some(0.33)),
        measure_saves(environment, plan)
    );
    bench!(
        "Whole edit, 16 hot policies",
        write_baseline(None),
        measure_whole_edits(environment, plan, &small_policies[..CONNECTION_COUNT], Section::Basic)
    );
    bench!(
        "Whole edit, 100 rows",
        write_baseline(None),
        measure_whole_edits(environment, plan, large_policies, Section::Beneficiaries)
    );
    bench!(
        "Lock and forced release",
        write_baseline(None),
        measure_forced_releases(environment, plan)
    );
    bench!(
        "Keep a draft",
        write_baseline(None),
        measure_drafts(environment, plan, small_policies)
    );
    bench!(
        "Keep a draft, 100 rows",
        write_baseline(None),
        measure_drafts(environment, plan, large_policies)
    );
    bench!(
        "Lock, ask, not yet, release",
        write_baseline(None),
        measure_holder_requests(environment, plan)
    );
    bench!(
        "Read, and save with no lock",
        write_baseline(None),
        measure_per_policy(environment, plan, small_policies, Policy::change_address)
    );
    bench!(
        "Read, save and reverse",
        write_baseline(None),
        measure_per_policy(environment, plan, small_policies, save_and_reverse)
    );
    bench!(
        "Read, save and reverse, 100 rows",
        write_baseline(None),
        measure_per_policy(environment, plan, large_policies, save_and_reverse)
    );
    bench!(
        "Change a status, and back",
        write_baseline(None),
        measure_status_changes(environment, plan)
    );
    bench!(
        "Reveal an identity number",
        write_baseline(None),
        measure_per_policy(environment, plan, small_policies, reveal_identity)
    );
    bench!(
        "Add a policy",
        write_baseline(None),
        measure_policy_creation(environment, plan)
    );
}

/// A save releases its lock, so untimed rounds of locking alternate with timed rounds of saving.
async fn measure_saves(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    plan.measure_median(async || {
        let mut rounds = Vec::<Measurements>::new();
        let mut elapsed = Duration::ZERO;
        while elapsed < plan.duration {
            let lock_all = async |Worker { client, policies, .. }: Worker<'_>| {
                let mut grants = Vec::new();
                for policy in policies {
                    grants.push(policy.lock_section(&client, Section::Basic).await);
                }
                grants
            };
            let grants = join_all(
                environment
                    .create_workers(&environment.small_policies)
                    .into_iter()
                    .map(lock_all),
            )
            .await;
            let mut workers: Vec<(Worker<'_>, Vec<Grant>)> = environment
                .create_workers(&environment.small_policies)
                .into_iter()
                .zip(grants)
                .collect();
            let round = run_timed(&mut workers, Duration::MAX, async |(worker, grants)| {
                let grant = grants.pop()?;
                worker.policies[grants.len()]
                    .save_sections(&worker.client, &[grant], Section::Basic)
                    .await;
                Some(())
            })
            .await;
            elapsed += Duration::from_secs_f64(POLICY_COUNT as f64 / round.per_second);
            rounds.push(round);
        }
        let p99 = rounds.iter().map(|round| round.p99).sum::<Duration>() / rounds.len() as u32;
        let cpu = rounds
            .iter()
            .map(|round| round.cpu)
            .sum::<Option<Duration>>()
            .map(|cpu| cpu / rounds.len() as u32);
        Measurements {
            per_second: (rounds.len() * POLICY_COUNT) as f64 / elapsed.as_secs_f64(),
            p99,
            cpu,
            ..Measurements::default()
        }
    })
    .await
}

/// Measures `operation`, with each worker cycling through its own part of `policies`.
pub async fn measure_per_policy(
    environment: &BenchEnvironment,
    plan: &Plan,
    policies: &[Policy],
    operation: impl AsyncFn(&Policy, &Client),
) -> Measurements {
    plan.measure_operation(&mut environment.create_workers(policies), async |worker| {
        operation(worker.next_policy(), &worker.client).await
    })
    .await
}

/// Measures locking and saving `section`.
pub async fn measure_whole_edits(
    environment: &BenchEnvironment,
    plan: &Plan,
    policies: &[Policy],
    section: Section,
) -> Measurements {
    let edit_section = async |policy: &Policy, client: &Client| {
        policy
            .save_sections(client, &[policy.lock_section(client, section).await], section)
            .await;
    };
    measure_per_policy(environment, plan, policies, edit_section).await
}

async fn measure_forced_releases(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    measure_per_policy(
        environment,
        plan,
        &environment.small_policies,
        async |policy, client| {
            let path = format!(
                "{}/locks/{}",
                policy.path,
                policy.lock_section(client, Section::Basic).await.id
            );
            environment
                .admin
                .call_api("POST", &format!("{path}/forced-release"), r#"{"reason":"Benchmark"}"#)
                .await
                .expect_status(204);
        },
    )
    .await
}

async fn measure_holder_requests(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    measure_per_policy(
        environment,
        plan,
        &environment.small_policies,
        async |policy, client| {
            let lock = policy.lock_section(client, Section::Basic).await.id;
            for (sender, route) in [(&environment.admin, "hand-over-request"), (client, "not-yet")] {
                sender
                    .call_api("POST", &format!("{}/locks/{lock}/{route}", policy.path), "{}")
                    .await
                    .expect_status(204);
            }
            policy.release_lock(client, &lock).await;
        },
    )
    .await
}

async fn save_and_reverse(policy: &Policy, client: &Client) {
    policy.change_address(client).await;
    policy.reverse_latest_endorsement(client).await;
}

async fn measure_status_changes(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    measure_per_policy(environment, plan, &environment.small_policies, async |policy, _| {
        policy.set_status(&environment.admin, "grace").await;
        policy.set_status(&environment.admin, "in_force").await;
    })
    .await
}

async fn reveal_identity(policy: &Policy, client: &Client) {
    let path = format!("{}/reveals", policy.path);
    assert!(
        !client
            .call_api("POST", &path, r#"{"field":"owner.identity.number"}"#)
            .await
            .expect_status(200)
            .as_text()
            .contains('•')
    );
}

async fn measure_policy_creation(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    let mut workers: Vec<(&Client, SampleGenerator)> =
        environment.agents.iter().zip((0..).map(SampleGenerator::new)).collect();
    plan.measure_operation(&mut workers, async |(client, samples)| {
        let mut policy = samples.generate_policy();
        policy["number"] = format!("N{:016X}", rand::random::<u64>()).into();
        Policy::create(client, &policy).await;
    })
    .await
}

async fn measure_drafts(environment: &BenchEnvironment, plan: &Plan, policies: &[Policy]) -> Measurements {
    let mut workers = Vec::new();
    for (client, policy) in environment.agents.iter().zip(policies) {
        let Grant { id, version, data, .. } = policy.lock_section(client, Section::Beneficiaries).await;
        policy.release_lock(client, &id).await;
        workers.push((
            client,
            format!("{}/drafts/beneficiaries", policy.path),
            format!(r#"{{"base_version":{version},"data":{data}}}"#),
        ));
    }
    plan.measure_operation(&mut workers, async |(client, path, draft)| {
        client.call_api("PUT", path, draft.clone()).await.expect_status(204);
    })
    .await
}
