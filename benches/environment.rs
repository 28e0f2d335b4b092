//! A server with accounts and policies, which the benchmarks share.

use std::time::{Duration, Instant};

use domain::policy::Section;
use futures_util::future::join_all;
use policydesk::sample::SampleGenerator;
use serde_json::{Value, json};
use tokio::time::interval_at;

use crate::{
    load::{CONNECTION_COUNT, Measurements},
    policy::Policy,
    support::{CliRunner, Client, Server},
};

/// The number of small policies.
pub const POLICY_COUNT: usize = 1000;
const LARGE_POLICY_COUNT: usize = 64;
const LARGE_ROW_COUNT: usize = 100;

/// A server, a session for each agent, and sample policies. A large policy has 100 beneficiaries.
pub struct BenchEnvironment {
    pub server: Server,
    cli: CliRunner,
    pub admin: Client,
    pub agents: Vec<Client>,
    pub small_policies: Vec<Policy>,
    pub large_policies: Vec<Policy>,
}

/// One connection, which cycles through policies that no other worker uses.
pub struct Worker<'a> {
    pub client: Client,
    pub policies: Vec<&'a Policy>,
    iteration: usize,
}

impl BenchEnvironment {
    /// Starts a server with `flags`, and creates the accounts and the policies that `seed` determines.
    pub async fn start(cli: &CliRunner, seed: u64, flags: &[&str]) -> Self {
        let server = cli.start_server(&[&["serve"], flags].concat());
        let admin = Client::with_token(&server, &cli.create_account("admin", "Admin", "admin"));
        let mut agents = Vec::new();
        for index in 0..CONNECTION_COUNT {
            cli.create_account(&format!("agent{index}"), &format!("Agent {index}"), "agent");
            agents.push(Client::create_session(&server, &format!("agent{index}")).await);
        }
        let mut samples = SampleGenerator::new(seed);
        let mut small_policies = Vec::new();
        for index in 0..POLICY_COUNT + LARGE_POLICY_COUNT {
            let mut policy = samples.generate_policy();
            policy["status"] = "in_force".into();
            if index == 1 {
                // The contention benchmark edits all three sections of this policy, so it needs a named beneficiary.
                policy["beneficiaries"] = build_beneficiaries(1);
            } else if index >= POLICY_COUNT {
                policy["beneficiaries"] = build_beneficiaries(LARGE_ROW_COUNT);
            }
            small_policies.push(Policy::create(&agents[0], &policy).await);
        }
        Self {
            server,
            cli: cli.clone(),
            admin,
            agents,
            large_policies: small_policies.split_off(POLICY_COUNT),
            small_policies,
        }
    }

    /// Starts another server on the same stores, with default flags.
    pub fn start_second_server(&self) -> Server {
        self.cli.start_server(&["serve"])
    }

    /// Partitions `policies` among one worker for each agent.
    pub fn create_workers<'a>(&self, policies: &'a [Policy]) -> Vec<Worker<'a>> {
        let create_worker = |(index, client): (usize, &Client)| Worker {
            client: client.clone(),
            policies: policies.iter().skip(index).step_by(CONNECTION_COUNT).collect(),
            iteration: 0,
        };
        self.agents.iter().enumerate().map(create_worker).collect()
    }

    /// Makes `per_second` edits a second in total, on `agent_count` workers, until `is_finished`. Measures the saves.
    pub async fn edit_at_fixed_rate(
        &self,
        agent_count: usize,
        per_second: u32,
        is_finished: impl Fn() -> bool,
    ) -> Measurements {
        let started_at = tokio::time::Instant::now();
        let period = Duration::from_secs(1) / per_second;
        let run_worker = async |(index, mut worker): (usize, Worker<'_>)| {
            let mut ticker = interval_at(started_at + period * index as u32, period * agent_count as u32);
            let mut latencies = Vec::new();
            while !is_finished() {
                ticker.tick().await;
                let policy = worker.next_policy();
                let grant = policy.lock_section(&worker.client, Section::Basic).await;
                let save_started_at = Instant::now();
                policy.save_sections(&worker.client, &[grant], Section::Basic).await;
                latencies.push(save_started_at.elapsed());
            }
            latencies
        };
        let workers = self.create_workers(&self.small_policies).into_iter().take(agent_count);
        let latencies = join_all(workers.enumerate().map(run_worker)).await;
        Measurements::from_latencies(started_at.elapsed(), latencies.concat())
    }

    /// Asserts that each policy has one endorsement for each acknowledged save.
    pub async fn assert_saves_are_stored(&self) {
        for policy in self.small_policies.iter().chain(&self.large_policies) {
            assert_eq!(
                self.agents[0].get(&policy.path).await.to_json()["endorsements"],
                policy.get_save_count()
            );
        }
    }
}

impl<'a> Worker<'a> {
    /// Returns this worker's next policy, in round-robin order.
    pub fn next_policy(&mut self) -> &'a Policy {
        self.iteration += 1;
        self.policies[self.iteration % self.policies.len()]
    }
}

fn build_beneficiaries(row_count: usize) -> Value {
    let share = format!("1/{row_count}");
    let build_entry = |row: usize| {
        let name = format!("Heir {row}");
        json!({ "rank": 1, "kind": "person", "name": name, "relation": "relative", "share": share })
    };
    json!({ "designation": "named", "entries": Value::from_iter((0..row_count).map(build_entry)) })
}
