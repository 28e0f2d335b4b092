//! A soak test: a constant load with aborted connections, to detect growth in memory or table size.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use sqlx::{Connection, PgConnection};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::sleep};

use crate::{
    environment::BenchEnvironment, load::CONNECTION_COUNT, open_sockets::open_editor_socket, stores::Stores,
    support::Socket, usage::read_resident_megabytes,
};

const EDITS_PER_SECOND: u32 = 100;
const SAMPLE_COUNT: u32 = 10;
/// The tables whose rows are updated. The others only gain rows until retention deletes them.
const TABLES: [&str; 5] = ["policies", "policy_summaries", "search_terms", "sessions", "activity"];

/// Runs the load for `duration`, and prints resource usage ten times. Fails if an editor loses its lock or socket.
pub async fn run_soak_test(duration: Duration, seed: u64) -> anyhow::Result<()> {
    let stores = Stores::open()?;
    let database_url = &stores.postgres.get_url("postgres");
    let redis_url = &stores.redis.get_url();
    let environment = &BenchEnvironment::start(&stores.create_cli(), seed, &[]).await;
    let mut socket_tasks = tokio::task::JoinSet::new();
    for (client, policy) in environment.agents.iter().cycle().zip(&environment.small_policies) {
        socket_tasks.spawn(open_editor_socket(client, policy).await);
    }
    let started_at = Instant::now();
    let is_finished = || started_at.elapsed() > duration;
    let (saves, aborted_count, sampling_result) = tokio::join!(
        environment.edit_at_fixed_rate(CONNECTION_COUNT, EDITS_PER_SECOND, is_finished),
        abort_connections(environment, seed, is_finished),
        sample_resource_usage(environment, duration, database_url, redis_url)
    );
    anyhow::ensure!(
        socket_tasks.try_join_next().is_none(),
        "an editor lost its lock or its socket"
    );
    println!(
        "\n{:.0} edits a second, with saves at {:.1?} at p99; {aborted_count} connections aborted",
        saves.per_second, saves.p99
    );
    sampling_result?;
    environment.assert_saves_are_stored().await;
    Ok(())
}

/// Closes connections in the middle of a request or before its response, and drops sockets. Returns their count.
async fn abort_connections(environment: &BenchEnvironment, seed: u64, is_finished: impl Fn() -> bool) -> usize {
    let mut random = StdRng::seed_from_u64(seed);
    let mut count = 0;
    while !is_finished() {
        let client = environment.agents.choose(&mut random).unwrap();
        let policy = environment.small_policies.choose(&mut random).unwrap();
        let section = ["beneficiaries", "coverage"].choose(&mut random).unwrap();
        let body = format!(r#"{{"sections":["{section}"],"wait_ms":60000}}"#);
        let request = format!(
            "POST /api/v1{}/locks HTTP/1.1\r\nHost: localhost\r\nCookie: {}\r\nContent-Length: {}\r\n\r\n{body}",
            policy.path,
            client.headers[0].1,
            body.len()
        );
        let length = if random.random() {
            request.len()
        } else {
            random.random_range(1..request.len())
        };
        let mut connection = TcpStream::connect(&client.address).await.unwrap();
        connection.write_all(&request.as_bytes()[..length]).await.unwrap();
        sleep(Duration::from_millis(random.random_range(0..3))).await;
        let socket = Socket::watch_policy(client, &policy.number).await;
        drop(connection);
        drop(socket);
        sleep(Duration::from_millis(20)).await;
        count += 2;
    }
    count
}

async fn sample_resource_usage(
    environment: &BenchEnvironment,
    duration: Duration,
    database_url: &str,
    redis_url: &str,
) -> anyhow::Result<()> {
    let mut postgres = PgConnection::connect(database_url).await?;
    let mut redis = redis::Client::open(redis_url)?;
    let tables = TABLES.map(|table| format!(" `{table}`, KB |")).concat();
    println!(
        "| Minute | Server, MB | Redis keys | Redis, KB |{tables}\n|{}",
        " ---: |".repeat(4 + TABLES.len())
    );
    for count in 1..=SAMPLE_COUNT {
        sleep(duration / SAMPLE_COUNT).await;
        let sizes = "select string_agg(pg_total_relation_size(name::regclass) / 1024 || ' |', ' ')
            from unnest($1::text[]) name";
        let sizes: String = sqlx::query_scalar(sizes).bind(TABLES).fetch_one(&mut postgres).await?;
        let key_count: u64 = redis::cmd("DBSIZE").query(&mut redis)?;
        let redis_kilobytes = redis::cmd("INFO")
            .query::<redis::InfoDict>(&mut redis)?
            .get::<u64>("used_memory")
            .unwrap_or(0)
            / 1024;
        let minute = (duration * count / SAMPLE_COUNT).as_secs_f64() / 60.0;
        let resident = read_resident_megabytes(environment.server.pid()).unwrap_or(0);
        println!("| {minute} | {resident} | {key_count} | {redis_kilobytes} | {sizes}");
    }
    Ok(())
}
