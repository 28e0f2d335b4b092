//! Thousands of open sockets on one server, which respond to heartbeat requests as a browser does.

use std::time::{Duration, Instant};

use domain::policy::Section;
use futures_util::{SinkExt, StreamExt, future::join_all, stream};
use policydesk::sample::SampleGenerator;
use serde_json::json;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    environment::BenchEnvironment,
    load::{CONNECTION_COUNT, Measurements, Plan},
    policy::Policy,
    reads::measure_repeated_read,
    report,
    support::{Client, Socket},
    usage::{read_external_cpu_time, read_peak_megabytes},
};

/// The name by which the filter selects [`benchmark_open_editors`].
pub const OPEN_EDITORS_BENCHMARK: &str = "15,000 open editors";
const EDITOR_COUNT: usize = 15_000;
const BOARD_COUNT: usize = 20;
const WATCHER_COUNT: usize = 1000;

/// Measures saves while 15,000 editors each hold a lock, with their own token and policy. The server must have
/// `--metrics-listen`.
pub async fn benchmark_open_editors(environment: &BenchEnvironment, plan: &Plan, seed: u64) {
    let editors = create_editors(environment, seed).await;
    let mut socket_tasks = JoinSet::new();
    let mut ticker = tokio::time::interval(Duration::from_millis(1));
    for (policy, client) in &editors {
        ticker.tick().await;
        socket_tasks.spawn(open_editor_socket(client, policy).await);
    }
    for _ in 0..BOARD_COUNT {
        let mut board = Socket::connect(&environment.admin).await.unwrap();
        board.send_message(&json!({ "watch_board": {} })).await;
        socket_tasks.spawn(respond_to_challenges(board, None));
    }

    let started_at = Instant::now();
    let cpu_before = read_external_cpu_time();
    let duration = plan.duration * 30;
    let saves = environment
        .edit_at_fixed_rate(CONNECTION_COUNT, 200, || started_at.elapsed() > duration)
        .await;
    let cores = read_external_cpu_time()
        .zip(cpu_before)
        .map_or(0.0, |(after, before)| (after - before).div_duration_f64(duration));
    let memory = read_peak_megabytes(environment.server.pid()).unwrap_or(0);
    let expired_count = read_expired_lock_count(environment).await;
    assert!(
        socket_tasks.try_join_next().is_none(),
        "an editor lost its lock or its socket"
    );
    let note = format!(
        "{} s; {expired_count} lapses; {memory} MB at most; {cores:.2} cores",
        duration.as_secs()
    );
    let is_met = expired_count == 0 && memory < 200 && saves.p99.as_millis() < 20;
    report::print_row(
        &format!("Saves beside {OPEN_EDITORS_BENCHMARK}"),
        saves,
        &note,
        &report::format_target("none, 200 MB, p99 20 ms", is_met),
    );
    report::print_latency(
        "The board, of 15,000 locks",
        measure_repeated_read(environment, plan, "/api/v1/locks", "\"held\":15").await,
        "",
    );
}

/// Creates a token and a policy for each editor.
async fn create_editors(environment: &BenchEnvironment, seed: u64) -> Vec<(Policy, Client)> {
    let mut samples = SampleGenerator::new(seed + 1);
    let create_editor = |index: usize| {
        let mut policy = samples.generate_policy();
        policy["number"] = format!("C{index}").into();
        policy["status"] = "in_force".into();
        async move {
            let path = format!("/accounts/agent{}/tokens", index % CONNECTION_COUNT);
            let response = environment.admin.post(&path, &json!({ "label": "Editor" })).await;
            let token = response.expect_status(201).to_json();
            // The clone shares the admin's connection pool.
            let mut client = environment.admin.clone();
            client.headers[0].1 = format!("Bearer {}", token["secret"].as_str().unwrap());
            (Policy::create(&client, &policy).await, client)
        }
    };
    stream::iter(0..EDITOR_COUNT)
        .map(create_editor)
        .buffered(CONNECTION_COUNT)
        .collect()
        .await
}

/// Opens a socket and acquires a lock. The returned future renews the lock for as long as it is polled.
pub async fn open_editor_socket(client: &Client, policy: &Policy) -> impl Future<Output = ()> + use<> {
    let socket = Socket::watch_policy(client, &policy.number).await;
    let lock = policy.lock_section(client, Section::Coverage).await.id;
    let heartbeat = json!({ "heartbeat": [{ "lock": lock, "idle_ms": 0 }] });
    respond_to_challenges(socket, Some(Message::text(heartbeat.to_string())))
}

async fn respond_to_challenges(mut socket: Socket, heartbeat: Option<Message>) {
    while let Some(Ok(Message::Text(text))) = socket.stream.next().await {
        if text == r#""challenge""# {
            let presence = Message::text(r#"{"here":{"gave_input":false}}"#);
            socket.stream.send(presence).await.unwrap();
            if let Some(heartbeat) = &heartbeat {
                socket.stream.send(heartbeat.clone()).await.unwrap();
            }
        }
        assert!(
            !text.starts_with(r#"{"renewed""#) || text.contains(r#""held""#),
            "{text}"
        );
    }
}

async fn read_expired_lock_count(environment: &BenchEnvironment) -> u64 {
    let client = Client::from_address(environment.server.get_metrics_address());
    let metrics = client.get_page("/metrics").await.expect_status(200);
    metrics
        .as_text()
        .lines()
        .find_map(|line| line.strip_prefix("policydesk_locks_expired_total ")?.parse().ok())
        .unwrap()
}

/// Measures the time from a lock request until the last of the policy's 1,000 watchers is notified.
pub async fn benchmark_watchers(environment: &BenchEnvironment, plan: &Plan) {
    let name = "A lock reaches 1,000 watchers of one policy";
    if !plan.includes_benchmark(name) {
        return;
    }
    let policy = &environment.small_policies[2];
    let client = &environment.agents[0];
    let mut sockets = Vec::new();
    let mut latencies = Vec::new();
    for client in environment.agents.iter().cycle().take(WATCHER_COUNT) {
        sockets.push(Socket::watch_policy(client, &policy.number).await);
    }
    for _ in 0..100 {
        let started_at = Instant::now();
        let lock = policy.lock_section(client, Section::Basic).await.id;
        let wait_for_lock_event = async |socket: &mut Socket| loop {
            let message = socket.stream.next().await.unwrap().unwrap();
            if message.to_text().unwrap().contains(&lock) {
                return;
            }
        };
        join_all(sockets.iter_mut().map(wait_for_lock_event)).await;
        latencies.push(started_at.elapsed());
        policy.release_lock(client, &lock).await;
    }
    report::print_row(
        name,
        Measurements::from_latencies(latencies.iter().sum(), latencies),
        "",
        "",
    );
}
