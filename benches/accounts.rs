//! Sign-in and account management.

use serde_json::json;

use crate::{
    baselines::Baselines,
    environment::BenchEnvironment,
    load::{CONNECTION_COUNT, Plan},
    report::{self, Baseline},
    support::Client,
};

/// Runs and prints the account benchmarks that `plan` selects.
pub async fn run_benchmarks(environment: &BenchEnvironment, plan: &Plan, baselines: &Baselines) {
    benchmark_per_account("Sign in and out", plan, baselines, async |agent| {
        Client::create_session(&environment.server, agent)
            .await
            .post_form("/sign-out", String::new())
            .await
            .expect_status(303);
    })
    .await;
    benchmark_per_account("Issue a token, use it and revoke it", plan, baselines, async |agent| {
        let tokens = format!("/accounts/{agent}/tokens");
        let token = environment
            .admin
            .post(&tokens, &json!({ "label": "Benchmark" }))
            .await
            .expect_status(201)
            .to_json();
        let mut bearer = environment.admin.clone();
        bearer.headers[0].1 = format!("Bearer {}", token["secret"].as_str().unwrap());
        assert!(bearer.get("/me").await.expect_status(200).as_text().contains(agent));
        environment
            .admin
            .call_api("DELETE", &format!("{tokens}/{}", token["id"]), "")
            .await
            .expect_status(204);
    })
    .await;
    benchmark_per_account("Rename an account", plan, baselines, async |agent| {
        let change = json!({ "full_name": format!("Agent {}", rand::random::<u32>()) });
        environment
            .admin
            .call_api("PATCH", &format!("/accounts/{agent}"), change.to_string())
            .await
            .expect_status(200);
    })
    .await;
}

/// Measures `operation`, if `plan` selects `name`. Each worker passes it a different agent's username.
async fn benchmark_per_account(name: &str, plan: &Plan, baselines: &Baselines, operation: impl AsyncFn(&str)) {
    if plan.includes_benchmark(name) {
        let mut agents: Vec<String> = (0..CONNECTION_COUNT).map(|index| format!("agent{index}")).collect();
        let baseline = Baseline {
            name: "`pgbench` write",
            rate: baselines.pgbench_write,
            target: None,
        };
        report::print_rate(
            name,
            plan.measure_operation(&mut agents, async |agent| operation(agent).await)
                .await,
            baseline,
        );
    }
}
