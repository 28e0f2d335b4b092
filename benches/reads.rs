//! Maximum read throughput of each page and API route.

use crate::{
    baselines::Baselines,
    environment::BenchEnvironment,
    load::{CONNECTION_COUNT, Measurements, Plan},
    policy::Policy,
    report::{self, Baseline},
    scenarios::measure_per_policy,
    support::Client,
};

/// Each name, with the prefix and suffix of a policy's path. Every response must contain the policy's number.
const POLICY_READS: [(&str, &str, &str); 5] = [
    ("Read a policy", "/api/v1", ""),
    ("Policy page", "", ""),
    ("Summary to print", "", "/summary"),
    ("History page", "", "/endorsements"),
    ("Endorsement to print", "", "/endorsements/1"),
];

/// Each name, with a path and text that its response must contain.
const GLOBAL_READS: [(&str, &str, &str); 8] = [
    ("Change feed, pages of 500", "/api/v1/endorsements", "next"),
    ("Audit page", "/audit", "</table>"),
    ("Insights page, a month", "/insights?period=month", "</svg>"),
    ("Board page", "/board", "Board"),
    ("Drafts page", "/drafts", "drafts"),
    ("New policy page", "/new-policy", "</form>"),
    ("Accounts page", "/accounts", "agent15"),
    ("API reference", "/api-reference", "/endorsements"),
];

/// Runs and prints the read benchmarks that `plan` selects.
pub async fn run_benchmarks(environment: &BenchEnvironment, plan: &Plan, baselines: &Baselines) {
    let baseline = Baseline {
        name: "`pgbench` read",
        rate: baselines.pgbench_read,
        target: None,
    };
    for policy in environment.small_policies.iter().chain(&environment.large_policies) {
        policy.change_address(&environment.agents[0]).await;
    }
    for (name, prefix, suffix) in POLICY_READS {
        let read_policy = async |policy: &Policy, client: &Client| {
            let response = client
                .get_page(&[prefix, &policy.path, suffix].concat())
                .await
                .expect_status(200);
            assert!(response.as_text().contains(&policy.number));
        };
        for (name, policies) in [
            (name.to_owned(), &environment.small_policies),
            (format!("{name}, 100 rows"), &environment.large_policies),
        ] {
            if plan.includes_benchmark(&name) {
                report::print_rate(
                    &name,
                    measure_per_policy(environment, plan, policies, read_policy).await,
                    baseline,
                );
            }
        }
    }
    for (name, path, expected) in GLOBAL_READS
        .into_iter()
        .filter(|(name, ..)| plan.includes_benchmark(name))
    {
        report::print_rate(
            name,
            measure_repeated_read(environment, plan, path, expected).await,
            baseline,
        );
    }
}

/// Measures reads of `path` as the admin. Panics unless each response contains `expected`.
pub async fn measure_repeated_read(
    environment: &BenchEnvironment,
    plan: &Plan,
    path: &str,
    expected: &str,
) -> Measurements {
    plan.measure_operation(&mut [(); CONNECTION_COUNT], async |()| {
        assert!(
            environment
                .admin
                .get_page(path)
                .await
                .expect_status(200)
                .as_text()
                .contains(expected),
            "{path}"
        )
    })
    .await
}
