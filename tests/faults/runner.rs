//! One run: starts the editors, injects the faults, and checks the history.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use rand::{SeedableRng, rngs::StdRng};
use tokio::runtime::Runtime;

use crate::{
    checker::{Invariant, Violation, check_history},
    connections::ConnectionMonitor,
    editor::Editor,
    history::Recorder,
    requests::{RequestWorker, check_requests, prepare_requests},
    schedule::{ScheduledFault, plan_rounds},
    support::Topology,
    test_cluster::{DATABASE_NAME, POLICY_COUNT, SERVER_COUNT, TestCluster, USERNAMES},
};

const EDITOR_COUNT: usize = 32;
/// The minimum number of saves after the last fault.
const FINAL_SAVE_COUNT: usize = 50;

/// The parameters of one run.
pub struct Plan {
    pub topology: Topology,
    pub seed: u64,
    /// The run ends after at least this many acknowledged saves.
    pub save_count: usize,
    /// The faults are spaced evenly among the saves.
    pub fault_count: usize,
    /// The maximum time from the end of a round of faults until every server has committed a save.
    pub recovery_limit: Option<Duration>,
    /// SQL that runs before the policies are created.
    pub mutation_sql: &'static str,
}

struct Runner<'a> {
    plan: &'a Plan,
    cluster: TestCluster,
    recorder: Arc<Recorder>,
    /// One editor for each server, to detect its recovery.
    probes: Vec<Editor>,
    runtime: Runtime,
}

/// Runs `plan`, prints a summary, and returns the invariant violations.
pub fn run_plan(plan: &Plan) -> Vec<Violation> {
    let mut runner = Runner::new(plan);
    let connection_monitor = ConnectionMonitor::start(&runner.runtime, runner.cluster.postgres.get_url("postgres"));
    let mut editor_tasks = Vec::new();
    for index in 0..EDITOR_COUNT {
        editor_tasks.push(runner.runtime.spawn(runner.create_editor(index).run_until_stopped()));
    }

    for index in 0..USERNAMES.len() {
        editor_tasks.push(
            runner
                .runtime
                .spawn(runner.create_request_worker(index).run_until_stopped()),
        );
    }

    let slowest_recovery = runner.inject_faults();
    let final_save_count = runner.recorder.count_acknowledged_saves() + FINAL_SAVE_COUNT;
    runner.recorder.wait_for_saves(plan.save_count.max(final_save_count));
    runner.recorder.stop_editors();
    for task in editor_tasks {
        runner.runtime.block_on(task).unwrap();
    }

    let mut violations = runner.find_violations();
    let connection_usage = connection_monitor.stop();
    violations.extend(connection_usage.find_violation());
    if let Some(limit) = plan.recovery_limit
        && slowest_recovery > limit
    {
        let detail = format!("the slowest recovery took {slowest_recovery:?}, and the limit is {limit:?}");
        violations.push(Violation::new(Invariant::TimelyRecovery, detail));
    }
    println!(
        "{:?}, seed {}: {} faults, slowest recovery {slowest_recovery:.2?}, at most {} connections from one server; {}",
        plan.topology,
        plan.seed,
        plan.fault_count,
        connection_usage.peak_count,
        runner.recorder.lock_history().format_summary()
    );
    println!("{}", runner.recorder.lock_history().requests.format_summary());
    violations
}

impl<'a> Runner<'a> {
    fn new(plan: &'a Plan) -> Self {
        let runtime = Runtime::new().unwrap();
        let mut runner = Self {
            plan,
            cluster: runtime.block_on(TestCluster::start(plan.topology, plan.mutation_sql)),
            recorder: Arc::default(),
            probes: Vec::new(),
            runtime,
        };
        runner.runtime.block_on(prepare_requests(&runner.cluster));
        for server_index in 0..SERVER_COUNT {
            let probe = runner.create_editor(EDITOR_COUNT + server_index);
            runner.probes.push(probe);
        }
        runner
    }

    fn create_editor(&self, index: usize) -> Editor {
        let seed = self.plan.seed * 1000 + index as u64;
        Editor::new(self.cluster.create_clients(index), self.recorder.clone(), seed)
    }

    fn create_request_worker(&self, index: usize) -> RequestWorker {
        let seed = self.plan.seed * 1000 + (EDITOR_COUNT + SERVER_COUNT + index) as u64;
        let clients = self.cluster.create_clients(index);
        RequestWorker::new(clients, USERNAMES[index], self.recorder.clone(), seed)
    }

    /// Runs each round of faults in turn. Returns the longest recovery time.
    fn inject_faults(&mut self) -> Duration {
        let Plan {
            topology,
            seed,
            save_count,
            fault_count,
            ..
        } = *self.plan;
        let mut injected_count = 0;
        let mut slowest_recovery = Duration::ZERO;
        for round in plan_rounds(topology, fault_count, seed) {
            injected_count += round.len();
            self.recorder
                .wait_for_saves(save_count * injected_count / (fault_count + 1));
            self.run_round(&round);

            let recovery = self.measure_recovery();
            let recovery_ms = recovery.as_millis();
            println!("{topology:?} {injected_count}: {round:?}; recovered after {recovery_ms} ms");
            slowest_recovery = slowest_recovery.max(recovery);
        }
        slowest_recovery
    }

    /// Runs each fault on its own thread. Returns when all are repaired, and Redis is ready.
    fn run_round(&self, round: &[ScheduledFault]) {
        let cluster = &self.cluster;
        let runtime = self.runtime.handle();
        thread::scope(|scope| {
            for scheduled in round {
                scope.spawn(move || {
                    thread::sleep(scheduled.delay);
                    let mut random = StdRng::seed_from_u64(scheduled.seed);
                    scheduled
                        .fault
                        .inject_and_repair(cluster, runtime, scheduled.duration, &mut random);
                });
            }
        });
        cluster.redis.lock().unwrap().wait_until_ready();
    }

    /// Returns the time until every server has granted a lock and committed a save.
    fn measure_recovery(&mut self) -> Duration {
        let started_at = Instant::now();
        let probes = self.probes.iter_mut().enumerate();
        let recoveries = probes.map(|(server_index, probe)| probe.wait_for_recovery(server_index));
        self.runtime.block_on(join_all(recoveries));
        started_at.elapsed()
    }

    fn find_violations(&self) -> Vec<Violation> {
        let lock_checks = (0..POLICY_COUNT).map(|policy_index| self.probes[0].find_stuck_lock(policy_index));
        let stuck_locks = self.runtime.block_on(join_all(lock_checks));
        let policies = self.runtime.block_on(self.cluster.load_policies(DATABASE_NAME));
        let mut violations = check_history(&self.recorder.lock_history(), &policies, self.cluster.restore.get());
        violations.extend(stuck_locks.into_iter().flatten());
        violations.extend(self.runtime.block_on(check_requests(&self.cluster, &self.recorder)));
        violations
    }
}
