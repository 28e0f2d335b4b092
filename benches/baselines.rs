//! The throughput of the stores alone, measured on the same machine in the same run.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use policydesk::infra::embedded::{EmbeddedPostgres, EmbeddedRedis};

use crate::load::{CONNECTION_COUNT, Plan};

const CREATE_TABLES: &str = "
    create table documents (id integer primary key, version integer not null, body jsonb not null);
    create table history (document integer, version integer, body jsonb, primary key (document, version));
    insert into documents select id, 1, :'document' from generate_series(1, 1000) id;
    analyze documents;";
const CHECKED_UPDATE: &str = "\\set id random(1, 1000)
    with saved as (update documents set version = version + 1, body = body where id = :id and version > 0 returning *)
    insert into history select * from saved;";
const SELECT_DOCUMENT: &str = "\\set id random(1, 1000)
    select version, body from documents where id = :id;";
const COMPARE_AND_EXTEND: &str =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], 600000)";

/// Operations per second.
pub struct Baselines {
    pub pgbench_write: f64,
    pub pgbench_read: f64,
    pub redis: f64,
}

impl Baselines {
    /// Runs `pgbench` and `redis-benchmark`. Fails if either is missing or fails.
    pub fn measure_stores(postgres: &EmbeddedPostgres, redis: &EmbeddedRedis, plan: &Plan) -> Result<Self> {
        let script = tempfile::NamedTempFile::new()?;
        let run_psql = |database: &str, sql: &str| {
            std::fs::write(&script, sql)?;
            let document = format!("--set=document={}", include_str!("../tests/policy.json"));
            read_output(
                Command::new(postgres.get_program_path("psql"))
                    .args([
                        &document,
                        "--set=ON_ERROR_STOP=1",
                        &postgres.get_url(database),
                        "--file",
                    ])
                    .arg(script.path()),
            )
        };
        run_psql("postgres", "create database reference")?;
        run_psql("reference", CREATE_TABLES)?;
        let run_pgbench = |sql: &str| {
            std::fs::write(&script, sql)?;
            let mut command = Command::new(postgres.get_program_path("pgbench"));
            command.args([
                "--no-vacuum",
                "--protocol=prepared",
                &format!("--client={CONNECTION_COUNT}"),
                &format!("--time={}", plan.duration.as_secs()),
            ]);
            measure_median_rate(
                plan,
                command
                    .arg("--file")
                    .arg(script.path())
                    .arg(postgres.get_url("reference")),
                "tps = ",
            )
        };
        let pgbench_write = run_pgbench(CHECKED_UPDATE)?;
        let pgbench_read = run_pgbench(SELECT_DOCUMENT)?;
        run_psql("postgres", "drop database reference")?;

        let mut connection = redis::Client::open(redis.get_url())?.get_connection()?;
        redis::cmd("SET").arg(&["lock", "id"]).exec(&mut connection)?;
        let hash: String = redis::cmd("SCRIPT")
            .arg(&["LOAD", COMPARE_AND_EXTEND])
            .query(&mut connection)?;
        let mut command = Command::new(which::which("redis-benchmark").or_else(|_| which::which("valkey-benchmark"))?);
        command.arg("-s").arg(redis.get_socket_path()).args([
            "-c",
            &CONNECTION_COUNT.to_string(),
            "-n",
            &(plan.duration.as_secs() * 50_000).to_string(),
        ]);
        let redis = measure_median_rate(
            plan,
            command.args(["EVALSHA", &hash, "1", "lock", "id"]),
            "throughput summary: ",
        )?;
        Ok(Self {
            pgbench_write,
            pgbench_read,
            redis,
        })
    }
}

/// Runs `command`, and returns its standard output. Fails with all its output if it exits with an error.
pub fn read_output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat())
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs `command` `run_count` times, and returns the median of the number that it prints after `label`.
fn measure_median_rate(plan: &Plan, command: &mut Command, label: &str) -> Result<f64> {
    let mut measure_rate = || {
        let stdout = read_output(command)?;
        let number = stdout
            .split_once(label)
            .and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        number.with_context(|| format!("no `{label}` in {stdout}"))
    };
    let mut rates = (0..plan.run_count)
        .map(|_| measure_rate())
        .collect::<Result<Vec<f64>>>()?;
    rates.sort_by(f64::total_cmp);
    Ok(rates[rates.len() / 2])
}
