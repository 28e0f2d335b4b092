//! Many scheduled changes that fall due together, while agents save.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use chrono::{Days, Utc};
use futures_util::future::join_all;
use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::{
    environment::BenchEnvironment,
    load::{CONNECTION_COUNT, Plan},
    report,
    stores::Stores,
    support::{Client, Edit, load_example_policy, wait_until_with_timeout},
};

const BENCHMARK_NAME: &str = "10,000 scheduled changes due at once";
const CHANGE_COUNT: usize = 10_000;
const TARGET_DURATION: Duration = Duration::from_secs(60);
const TIMEOUT: Duration = Duration::from_mins(10);
const EDITS_PER_SECOND: u32 = 50;

/// Makes every request due. Its date is yesterday in UTC, which has begun in every time zone.
const MAKE_REQUESTS_DUE: &str = "
    update policies set next_due_at = now() where next_due_at is not null;
    update change_requests set effective_on = current_date - 1, due_at = now(), attempt_at = now()";

/// Prints how long one server takes to commit the changes, and the latency of agents' saves in that time, if `plan`
/// selects it. Fails if a store does.
pub async fn run_benchmarks(plan: &Plan, seed: u64) -> anyhow::Result<()> {
    if !plan.includes_benchmark(BENCHMARK_NAME) {
        return Ok(());
    }
    let stores = Stores::open()?;
    let environment = BenchEnvironment::start(&stores.create_cli(), seed, &[]).await;
    let schedule_share = async |(agent_index, agent): (usize, &Client)| {
        for index in (agent_index..CHANGE_COUNT).step_by(CONNECTION_COUNT) {
            schedule_change(agent, &format!("DUE-{index:05}")).await;
        }
    };
    join_all(environment.agents.iter().enumerate().map(schedule_share)).await;

    let mut connection = PgConnection::connect(&stores.postgres.get_url("postgres")).await?;
    sqlx::raw_sql(MAKE_REQUESTS_DUE).execute(&mut connection).await?;
    let started_at = Instant::now();
    let is_finished = Cell::new(false);
    let (saves, elapsed) = tokio::join!(
        environment.edit_at_fixed_rate(CONNECTION_COUNT, EDITS_PER_SECOND, || is_finished.get()),
        async {
            wait_until_with_timeout(TIMEOUT, async || !has_scheduled_request(&environment.admin).await).await;
            is_finished.set(true);
            started_at.elapsed()
        }
    );

    let endorsement_count: i64 = sqlx::query_scalar("select count(*) from endorsements where policy like 'DUE%'")
        .fetch_one(&mut connection)
        .await?;
    assert_eq!(usize::try_from(endorsement_count)?, CHANGE_COUNT);
    environment.assert_saves_are_stored().await;

    let seconds = elapsed.as_secs_f64();
    let target = report::format_target("60 s", elapsed <= TARGET_DURATION);
    let per_second = CHANGE_COUNT as f64 / seconds;
    println!("| {BENCHMARK_NAME} | {per_second:.0} | | {seconds:.1} s | {target} |");
    report::print_row("Save, while those changes commit", saves, "", "");
    Ok(())
}

/// Creates the policy `number`, and schedules a change of its owner's address.
async fn schedule_change(agent: &Client, number: &str) {
    let mut policy = load_example_policy();
    policy["number"] = number.into();
    let created = agent.post("/policies", &policy).await.expect_status(201).to_json();
    let edit = Edit::from_section("basic", &created["sections"]["basic"]);
    let mut request = edit.set_field("/owner/address", "8 Alder Court").to_request();
    request["schedule"] = true.into();
    request["effective_on"] = json!(Utc::now().date_naive() + Days::new(30));
    let path = format!("/policies/{number}/endorsements");
    agent.post(&path, &request).await.expect_status(202);
}

async fn has_scheduled_request(client: &Client) -> bool {
    let response = client.get("/change-requests?state=scheduled&limit=1").await;
    response.expect_status(200).to_json()["requests"][0].is_object()
}
