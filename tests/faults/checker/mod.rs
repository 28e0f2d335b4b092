//! Checks the recorded history against the rows in PostgreSQL.
//!
//! A restore may lose exactly what was committed after its backup's snapshot and before the switch to it. The database
//! that it replaced is kept, so those commits are checked like any others.

mod tests;

use std::{collections::HashMap, fmt, time::Duration};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    history::{Grant, History, Save, SaveOutcome, SectionKey},
    postgres_faults::Restore,
    support::{SECTIONS, build_child_policy, get_date_years_ago},
    test_cluster::{LOCK_EXPIRY, Revision, StoredPolicy, get_marker},
};

/// A request that timed out may still reach Redis this much later.
pub const MAX_REQUEST_DELAY: Duration = Duration::from_secs(4);
/// Further violations of one invariant are not reported.
pub const MAX_VIOLATIONS_PER_INVARIANT: usize = 10;

/// A property that must hold under every fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invariant {
    NoLostUpdate,
    NoSaveUnderSupersededLock,
    NoInvalidPolicy,
    NoStuckLock,
    NoUnapprovedChange,
    RequestCommitsOnce,
    GapFreeEndorsementNumbers,
    NoUnexpectedResponse,
    TimelyRecovery,
    BoundedConnections,
}

/// One counterexample to an invariant.
pub struct Violation {
    pub invariant: Invariant,
    detail: String,
}

impl Violation {
    /// Returns a violation of `invariant`, which `detail` describes.
    pub fn new(invariant: Invariant, detail: String) -> Self {
        Self { invariant, detail }
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.invariant, self.detail)
    }
}

/// The endorsement number of each revision in one database, by marker.
type Commits = HashMap<String, i32>;

struct Checker<'a> {
    history: &'a History,
    restore: Option<&'a Restore>,
    violations: Vec<Violation>,
    violation_counts: HashMap<Invariant, usize>,
}

/// Returns up to 10 violations of each invariant. `policies` is indexed by policy index.
pub fn check_history(history: &History, policies: &[StoredPolicy], restore: Option<&Restore>) -> Vec<Violation> {
    let mut checker = Checker {
        history,
        restore,
        violations: Vec::new(),
        violation_counts: HashMap::new(),
    };
    let stored_commits = checker.replay_database(policies);
    checker.check_locks_of_commits(&stored_commits, DateTime::<Utc>::MAX_UTC);
    let discarded_commits = match restore {
        Some(restore) => checker.check_restore(restore, policies, &stored_commits),
        None => Commits::new(),
    };
    checker.check_acknowledged_saves(&stored_commits, &discarded_commits);
    checker.check_lock_expiry();
    checker.check_missing_locks();
    for response in &history.unexpected_responses {
        checker.report_violation(Invariant::NoUnexpectedResponse, response.clone());
    }
    checker.violations
}

impl Checker<'_> {
    fn report_violation(&mut self, invariant: Invariant, detail: String) {
        let violation_count = self.violation_counts.entry(invariant).or_default();
        *violation_count += 1;
        if *violation_count <= MAX_VIOLATIONS_PER_INVARIANT {
            self.violations.push(Violation::new(invariant, detail));
        }
    }

    /// Checks the rows of one database, and returns its commits.
    fn replay_database(&mut self, policies: &[StoredPolicy]) -> Commits {
        let mut commits = Commits::new();
        for (policy_index, policy) in policies.iter().enumerate() {
            self.check_endorsement_numbers(policy_index, policy);
            self.replay_revisions(policy_index, policy, &mut commits);
        }
        commits
    }

    /// Checks the database that `restore` replaced, and that both databases continue from the backup. Returns the
    /// commits that it discarded.
    fn check_restore(&mut self, restore: &Restore, policies: &[StoredPolicy], stored_commits: &Commits) -> Commits {
        let mut discarded_commits = self.replay_database(&restore.replaced_policies);
        let mut later_commits = stored_commits.clone();
        for (policy_index, backup) in restore.backup_policies.iter().enumerate() {
            let descendants = [&restore.replaced_policies[policy_index], &policies[policy_index]];
            if !descendants
                .iter()
                .all(|policy| policy.revisions.starts_with(&backup.revisions))
            {
                let detail = format!("policy {policy_index} lacks a revision of its backup");
                self.report_violation(Invariant::NoLostUpdate, detail);
            }
            for revision in &backup.revisions {
                let marker = get_marker(&revision.section, &revision.data);
                discarded_commits.remove(&marker);
                later_commits.remove(&marker);
            }
        }

        // After the switch, a grant may read the version that a discarded commit had replaced.
        self.check_locks_of_commits(&discarded_commits, restore.switched_at);
        let history = self.history;
        for save in later_commits.keys().filter_map(|marker| history.saves.get(marker)) {
            if let Some(lock_id) = &save.lock_id
                && history.grants[lock_id].granted_at < restore.switched_at
            {
                let detail = format!("{save:?} committed after the restore, under a lock from before it");
                self.report_violation(Invariant::NoSaveUnderSupersededLock, detail);
            }
        }
        discarded_commits
    }

    fn check_endorsement_numbers(&mut self, policy_index: usize, policy: &StoredPolicy) {
        let expected: Vec<i32> = (1..=policy.latest_endorsement_number).collect();
        let revision_numbers: Vec<i32> = policy.revisions.iter().map(|revision| revision.number).collect();
        if policy.endorsement_numbers != expected || revision_numbers != expected {
            let detail = format!(
                "policy {policy_index} has endorsements {:?} and revisions {revision_numbers:?}",
                policy.endorsement_numbers
            );
            self.report_violation(Invariant::GapFreeEndorsementNumbers, detail);
        }
    }

    /// Applies each revision to the initial policy, and checks every intermediate state and the final one.
    fn replay_revisions(&mut self, policy_index: usize, policy: &StoredPolicy, commits: &mut Commits) {
        let mut state = build_child_policy();
        for revision in &policy.revisions {
            let previous_marker = get_marker(&revision.section, &state[&revision.section]);
            self.check_revision(policy_index, revision, &previous_marker, commits);
            state[&revision.section] = revision.data.clone();
            if exceeds_child_cover_limit(&state) {
                let detail = format!("endorsement {} of policy {policy_index}", revision.number);
                self.report_violation(Invariant::NoInvalidPolicy, detail);
            }
        }
        for section in SECTIONS {
            if get_marker(section, &state[section]) != get_marker(section, &policy.sections[section]) {
                let detail = format!("{section} of policy {policy_index} differs from its latest revision");
                self.report_violation(Invariant::NoLostUpdate, detail);
            }
        }
    }

    /// Checks that `revision` is the only commit of a recorded save that was based on `previous_marker`.
    fn check_revision(
        &mut self,
        policy_index: usize,
        revision: &Revision,
        previous_marker: &str,
        commits: &mut Commits,
    ) {
        let Revision { number, section, data } = revision;
        let marker = get_marker(section, data);
        let save = self.history.saves.get(&marker);
        let matches_save = save.is_some_and(|save| {
            save.outcome != SaveOutcome::Rejected
                && save.section_key.policy_index == policy_index
                && save.section_key.section == section
                && save.base_marker == previous_marker
        });
        let is_first_commit = commits.insert(marker, *number).is_none();
        if !matches_save || !is_first_commit {
            let detail = format!("endorsement {number} replaced {previous_marker}, and its save is {save:?}");
            self.report_violation(Invariant::NoLostUpdate, detail);
        }
    }

    /// Checks that each acknowledged save was committed under its number, and only once.
    fn check_acknowledged_saves(&mut self, stored_commits: &Commits, discarded_commits: &Commits) {
        for (marker, save) in &self.history.saves {
            let SaveOutcome::Acknowledged(number) = save.outcome else {
                continue;
            };
            let stored_number = stored_commits.get(marker).copied();
            let discarded_number = discarded_commits.get(marker).copied();
            let is_explained = match (self.restore, stored_number, discarded_number) {
                (_, Some(stored_number), None) => stored_number == number,
                // It can't have been acknowledged before the backup started.
                (Some(restore), None, Some(discarded_number)) => {
                    discarded_number == number && save.ended_at > restore.backup_started_at
                }
                // An unacknowledged commit was discarded with its idempotency key, and the retry committed again.
                (Some(restore), Some(stored_number), Some(_)) => {
                    stored_number == number && save.was_retried && save.ended_at > restore.switched_at
                }
                _ => false,
            };
            if !is_explained {
                let detail = format!("{save:?} is stored as {stored_number:?}, and discarded as {discarded_number:?}");
                self.report_violation(Invariant::NoLostUpdate, detail);
            }
        }
    }

    /// A save committed after a grant or a forced release if that event still read the version that the save replaced.
    /// Only events before `cutoff` count.
    fn check_locks_of_commits(&mut self, commits: &Commits, cutoff: DateTime<Utc>) {
        let history = self.history;
        let mut grants_by_version: HashMap<(SectionKey, i64), Vec<&Grant>> = HashMap::new();
        for grant in history.grants.values().filter(|grant| grant.granted_at < cutoff) {
            grants_by_version
                .entry((grant.section_key, grant.version))
                .or_default()
                .push(grant);
        }
        for save in commits.keys().filter_map(|marker| history.saves.get(marker)) {
            let grants = grants_by_version
                .get(&(save.section_key, save.base_version))
                .map_or_default(Vec::as_slice);
            if is_lock_superseded(history, save, grants, cutoff) {
                self.report_violation(Invariant::NoSaveUnderSupersededLock, format!("{save:?} committed"));
            }
        }
    }

    /// A lock may be unknown only after a restore that discarded its record.
    fn check_missing_locks(&mut self) {
        let history = self.history;
        for missing_lock in &history.missing_locks {
            let was_discarded = self.restore.is_some_and(|restore| {
                missing_lock.received_at > restore.switched_at
                    && restore.discarded_lock_ids.contains(&missing_lock.lock_id)
            });
            if !was_discarded {
                self.report_violation(Invariant::NoUnexpectedResponse, format!("{missing_lock:?}"));
            }
        }
    }

    fn check_lock_expiry(&mut self) {
        let history = self.history;
        for (lock_id, conflict) in &history.conflicts {
            let renewed_at = *history.last_renewals.get(lock_id).unwrap_or(&conflict.acquired_at);
            let rejected_at = conflict.last_rejected_at;
            if rejected_at > renewed_at + LOCK_EXPIRY + MAX_REQUEST_DELAY {
                let detail = format!("lock {lock_id}, last renewed at {renewed_at}, still conflicted at {rejected_at}");
                self.report_violation(Invariant::NoStuckLock, detail);
            }
        }
    }
}

/// Returns whether a later grant or a forced release had ended the lock of `save` before its commit.
/// `base_version_grants` are the grants that read the base version of `save` before `cutoff`.
fn is_lock_superseded(history: &History, save: &Save, base_version_grants: &[&Grant], cutoff: DateTime<Utc>) -> bool {
    let Some(lock_id) = &save.lock_id else {
        return false;
    };
    let granted_at = history.grants[lock_id].granted_at;
    let has_later_grant = base_version_grants.iter().any(|grant| grant.requested_at > granted_at);
    let was_force_released = history
        .forced_releases
        .get(lock_id)
        .is_some_and(|release| release.read_at < cutoff && release.version <= save.base_version);
    has_later_grant || was_force_released
}

fn exceeds_child_cover_limit(policy: &Value) -> bool {
    let is_under_ten = policy["basic"]["insured"]["born_on"].as_str() > json!(get_date_years_ago(10)).as_str();
    is_under_ten && policy["coverage"]["items"][0]["sum_insured"] == "500000.00"
}
