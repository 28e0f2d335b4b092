//! Maximum heartbeat throughput, on sockets and over HTTP.

use domain::policy::Section;
use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    environment::{BenchEnvironment, POLICY_COUNT},
    etcd,
    load::{CONNECTION_COUNT, Measurements, Plan},
    report,
    support::Socket,
};

/// Policydesk and etcd are measured at each concurrency level. The run of each with the lowest CPU time is compared.
const CONCURRENCY_LEVELS: [usize; 4] = [16, 64, 256, POLICY_COUNT];

/// Prints the CPU time of a socket heartbeat and of an etcd keep-alive, if `plan` selects the comparison.
pub async fn compare_with_etcd(environment: &BenchEnvironment, plan: &Plan) {
    let name = "Heartbeat on the socket, beside etcd";
    if !plan.includes_benchmark(name) {
        return;
    }
    let get_cpu_microseconds = |measurements: &Measurements| measurements.cpu.unwrap_or_default().as_secs_f64() * 1e6;
    let print_cpu_row = |name: String, measurements: Measurements| {
        report::print_row(
            &name,
            measurements,
            &format!("{:.0} µs of CPU", get_cpu_microseconds(&measurements)),
            "",
        )
    };
    let mut socket_results = Vec::new();
    let mut etcd_results = Vec::new();
    for socket_count in CONCURRENCY_LEVELS {
        let measurements = measure_socket_heartbeats(environment, plan, socket_count).await;
        print_cpu_row(format!("Heartbeat on the socket, {socket_count} pages"), measurements);
        socket_results.push(measurements);
        if let Some(measurements) = etcd::measure_keep_alives(plan, socket_count).await {
            print_cpu_row(format!("etcd keep-alive, {socket_count} in flight"), measurements);
            etcd_results.push(measurements);
        }
    }
    let find_lowest_cpu = |results: Vec<Measurements>| results.into_iter().min_by_key(|measurements| measurements.cpu);
    match find_lowest_cpu(socket_results).zip(find_lowest_cpu(etcd_results)) {
        Some((socket_results, etcd_results)) => {
            let ratio = get_cpu_microseconds(&socket_results) / get_cpu_microseconds(&etcd_results);
            let is_met = ratio <= 0.5 && socket_results.per_second > 50_000.0;
            report::print_row(
                name,
                socket_results,
                &format!("{ratio:.2} of etcd's CPU"),
                &report::format_target("0.5, and 50,000", is_met),
            );
        }
        None => println!("| {name} | | | etcd isn't installed | |"),
    }
}

/// Measures heartbeats on `socket_count` sockets, each of which renews one lock.
pub async fn measure_socket_heartbeats(
    environment: &BenchEnvironment,
    plan: &Plan,
    socket_count: usize,
) -> Measurements {
    let list_holders = || {
        environment
            .agents
            .iter()
            .cycle()
            .zip(&environment.small_policies)
            .take(socket_count)
    };
    let mut sockets = Vec::new();
    for (client, policy) in list_holders() {
        sockets.push(Socket::watch_policy(client, &policy.number).await);
    }
    let mut sockets_with_heartbeats = Vec::new();
    let mut locks = Vec::new();
    for ((client, policy), socket) in list_holders().zip(sockets) {
        let lock = policy.lock_section(client, Section::Basic).await.id;
        sockets_with_heartbeats.push((
            socket,
            Message::text(json!({ "heartbeat": [{ "lock": lock, "idle_ms": 0 }] }).to_string()),
        ));
        locks.push(lock);
    }
    let send_heartbeat = async |(Socket { stream }, heartbeat): &mut (Socket, Message)| {
        stream.send(heartbeat.clone()).await.unwrap();
        loop {
            let response = stream.next().await.unwrap().unwrap().into_text().unwrap();
            if response.starts_with(r#"{"renewed""#) {
                assert!(response.contains(r#""held""#));
                return;
            }
        }
    };
    let measurements = plan
        .measure_operation(&mut sockets_with_heartbeats, send_heartbeat)
        .await;
    for ((client, policy), lock) in list_holders().zip(locks) {
        policy.release_lock(client, &lock).await;
    }
    measurements
}

/// Measures heartbeats over HTTP, with one lock for each worker.
pub async fn measure_http_heartbeats(environment: &BenchEnvironment, plan: &Plan) -> Measurements {
    let mut holders = Vec::new();
    for (client, policy) in environment
        .agents
        .iter()
        .zip(&environment.small_policies)
        .take(CONNECTION_COUNT)
    {
        let lock = policy.lock_section(client, Section::Basic).await.id;
        holders.push((
            client,
            format!("/api/v1{}/locks/{lock}/heartbeat", policy.path),
            policy,
            lock,
        ));
    }
    let measurements = plan
        .measure_operation(&mut holders, async |(client, path, ..)| {
            client.send_request("POST", path, "").await.expect_status(200);
        })
        .await;
    join_all(
        holders
            .iter()
            .map(|(client, _, policy, lock)| policy.release_lock(client, lock)),
    )
    .await;
    measurements
}
