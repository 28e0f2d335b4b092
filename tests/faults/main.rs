//! Fault injection: many editors work on three servers while faults are injected. Every request and response is
//! recorded, and the history is checked against the rows in PostgreSQL. `bin/faults` runs a longer version.

mod checker;
mod connections;
mod editor;
mod history;
mod injection;
mod postgres_faults;
mod requests;
mod runner;
mod schedule;
#[path = "../support/mod.rs"]
mod support;
mod test_cluster;

use std::{str::FromStr, time::Duration};

use self::{
    checker::Invariant,
    runner::{Plan, run_plan},
    support::Topology,
};

/// Returns the value of the environment variable `name`, if it is set. Panics if it does not parse.
fn read_variable<T: FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    match text.parse() {
        Ok(value) => Some(value),
        Err(_) => panic!("{name} must be a non-negative integer, but is {text:?}"),
    }
}

fn assert_invariants(topology: Topology, seed_offset: u64) {
    let plan = Plan {
        topology,
        seed: read_variable("FAULT_SEED").unwrap_or(0) + seed_offset,
        save_count: read_variable("FAULT_SAVES").unwrap_or(400),
        fault_count: read_variable("FAULT_COUNT").unwrap_or(8),
        recovery_limit: read_variable("FAULT_RECOVERY_MS").map(Duration::from_millis),
        mutation_sql: "",
    };
    let violations = run_plan(&plan);
    assert!(violations.is_empty(), "{violations:#?}");
}

/// Asserts that the checker reports a violation of `invariant` after `mutation_sql` has disabled a safeguard.
fn assert_violation_detected(mutation_sql: &'static str, invariant: Invariant) {
    let plan = Plan {
        topology: Topology::Single,
        seed: 5,
        save_count: 600,
        fault_count: 0,
        recovery_limit: None,
        mutation_sql,
    };
    let violations = run_plan(&plan);
    assert!(
        violations.iter().any(|violation| violation.invariant == invariant),
        "{violations:#?}"
    );
}

#[test]
fn preserves_invariants_on_single_node() {
    assert_invariants(Topology::Single, 1);
}

#[test]
fn preserves_invariants_on_sentinel() {
    assert_invariants(Topology::Sentinel, 2);
}

#[test]
fn preserves_invariants_on_cluster() {
    assert_invariants(Topology::Cluster { replicas: 1 }, 3);
}

#[test]
fn preserves_invariants_on_quorum() {
    assert_invariants(Topology::Quorum { nodes: 3 }, 4);
}

#[test]
fn detects_removed_lock_validity_check() {
    let every_lock_is_valid =
        "create or replace function is_lock_valid(end_reason text) returns boolean language sql immutable return true";
    assert_violation_detected(every_lock_is_valid, Invariant::NoSaveUnderSupersededLock);
}

#[test]
fn detects_removed_version_check() {
    let every_version_matches = "
        create function freeze_versions() returns trigger language plpgsql as $$
            begin new.versions := '{2,2,2}'; return new; end $$;
        create trigger freeze_versions before insert or update on policies
            for each row execute function freeze_versions()";
    assert_violation_detected(every_version_matches, Invariant::NoLostUpdate);
}

#[test]
fn detects_removed_second_person_check() {
    let nobody_is_an_author = "
        alter table change_requests drop constraint approver_is_not_author;
        create or replace function is_request_author(_request_id uuid, _user_id integer) returns boolean
            language sql immutable return false";
    assert_violation_detected(nobody_is_an_author, Invariant::NoUnapprovedChange);
}

#[test]
fn detects_request_that_stays_open_after_its_commit() {
    let no_request_is_closed = "
        create function skip_update() returns trigger language plpgsql as $$ begin return null; end $$;
        create trigger skip_update before update on change_requests
            for each row when (new.state = 'committed') execute function skip_update()";
    assert_violation_detected(no_request_is_closed, Invariant::RequestCommitsOnce);
}
