//! Checks that only approved revisions committed, and that each of them committed once.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::{
    history::{Action, Decision, RequestHistory},
    stored::{StoredCommit, StoredRevision, load_commits, load_revisions, wait_for_commits},
};
use crate::{
    checker::{Invariant, MAX_VIOLATIONS_PER_INVARIANT, Violation},
    history::Recorder,
    postgres_faults::{REPLACED_DATABASE_NAME, Restore},
    test_cluster::{DATABASE_NAME, TestCluster},
};

/// The rows of one database, by marker.
struct StoredRequests {
    revisions: HashMap<String, Vec<StoredRevision>>,
    commits: HashMap<String, Vec<StoredCommit>>,
}

struct Checker<'a> {
    history: &'a RequestHistory,
    restore: Option<&'a Restore>,
    violations: Vec<Violation>,
}

/// Waits for the approved and the scheduled requests, and returns up to 10 violations of each invariant. The database
/// that a restore replaced is checked for wrong commits too.
pub async fn check_requests(cluster: &TestCluster, recorder: &Recorder) -> Vec<Violation> {
    wait_for_commits(&mut cluster.open_connection(DATABASE_NAME).await).await;
    let stored = StoredRequests::load_rows(cluster, DATABASE_NAME).await;
    let restore = cluster.restore.get();
    let replaced = match restore {
        Some(_) => Some(StoredRequests::load_rows(cluster, REPLACED_DATABASE_NAME).await),
        None => None,
    };

    let history = recorder.lock_history();
    let mut checker = Checker {
        history: &history.requests,
        restore,
        violations: Vec::new(),
    };
    for database in [Some(&stored), replaced.as_ref()].into_iter().flatten() {
        checker.check_commits(database);
        checker.check_revisions(database);
    }
    checker.check_acknowledged_submissions(&stored);
    checker.check_acknowledged_decisions(&stored);
    checker.violations
}

impl StoredRequests {
    async fn load_rows(cluster: &TestCluster, database_name: &str) -> Self {
        let mut connection = cluster.open_connection(database_name).await;
        let mut revisions: HashMap<_, Vec<_>> = HashMap::new();
        for revision in load_revisions(&mut connection).await {
            revisions.entry(revision.marker.clone()).or_default().push(revision);
        }
        let mut commits: HashMap<_, Vec<_>> = HashMap::new();
        for commit in load_commits(&mut connection).await {
            commits.entry(commit.marker.clone()).or_default().push(commit);
        }
        Self { revisions, commits }
    }
}

impl Checker<'_> {
    fn report_violation(&mut self, invariant: Invariant, detail: String) {
        let earlier_violations = self.violations.iter().filter(|other| other.invariant == invariant);
        if earlier_violations.count() < MAX_VIOLATIONS_PER_INVARIANT {
            self.violations.push(Violation::new(invariant, detail));
        }
    }

    /// Returns whether no restore can have discarded what was acknowledged at `time`.
    fn is_durable(&self, time: Option<DateTime<Utc>>) -> bool {
        time.is_some_and(|time| self.restore.is_none_or(|restore| !restore.may_have_discarded(time)))
    }

    /// Each commit is the only one of its revision, and names the author and a second person who approved that revision.
    fn check_commits(&mut self, stored: &StoredRequests) {
        let history = self.history;
        for (marker, commits) in &stored.commits {
            let commit = &commits[0];
            let author = history.submissions.get(marker).map(|submission| &submission.author);
            let decisions = history.decisions.get(marker).map_or_default(Vec::as_slice);
            let is_approved = decisions.iter().any(|decision| {
                decision.action == Action::Approve
                    && Some(&decision.username) == commit.approver.as_ref()
                    && decision.username != commit.author
            });
            if !is_approved || author != Some(&commit.author) {
                let detail = format!("{commit:?} was sent by {author:?}, and has the decisions {decisions:?}");
                self.report_violation(Invariant::NoUnapprovedChange, detail);
            }

            let revisions = stored.revisions.get(marker).map_or_default(Vec::as_slice);
            let is_recorded = revisions
                .iter()
                .any(|revision| revision.endorsement_number == Some(commit.number));
            if commits.len() > 1 || commit.is_early || !is_recorded {
                self.report_violation(
                    Invariant::RequestCommitsOnce,
                    format!("{commits:?} are of {revisions:?}"),
                );
            }
        }
    }

    /// A retry stores no second revision, and a committed request has its endorsement.
    fn check_revisions(&mut self, stored: &StoredRequests) {
        for (marker, revisions) in &stored.revisions {
            let is_committed = revisions[0].endorsement_number.is_some();
            if revisions.len() > 1 || is_committed != stored.commits.contains_key(marker) {
                let detail = format!("{revisions:?} have the commits {:?}", stored.commits.get(marker));
                self.report_violation(Invariant::RequestCommitsOnce, detail);
            }
        }
    }

    fn check_acknowledged_submissions(&mut self, stored: &StoredRequests) {
        let history = self.history;
        for (marker, submission) in &history.submissions {
            if self.is_durable(submission.acknowledged_at) && !stored.revisions.contains_key(marker) {
                self.report_violation(
                    Invariant::NoLostUpdate,
                    format!("{marker}, {submission:?}, is not stored"),
                );
            }
        }
    }

    /// A revision gets one decision. If that is an approval, it commits, fails or is withdrawn; otherwise it never commits.
    fn check_acknowledged_decisions(&mut self, stored: &StoredRequests) {
        let history = self.history;
        for (marker, decisions) in &history.decisions {
            // A withdrawal names no revision, so it may have applied to a later one.
            let durable_decisions: Vec<&Decision> = decisions
                .iter()
                .filter(|decision| decision.action != Action::Withdraw && self.is_durable(decision.acknowledged_at))
                .collect();
            let Some(decision) = durable_decisions.first() else {
                continue;
            };
            let revision = stored.revisions.get(marker).map(|revisions| &revisions[0]);
            let is_committed = stored.commits.contains_key(marker);
            let has_ended =
                revision.is_some_and(|revision| revision.has_failed || revision.state.as_deref() == Some("withdrawn"));
            let detail = format!("{revision:?} has the decisions {decisions:?}");
            if durable_decisions.len() > 1 || (decision.action != Action::Approve && is_committed) {
                self.report_violation(Invariant::NoUnapprovedChange, detail);
            } else if decision.action == Action::Approve && !is_committed && !has_ended {
                self.report_violation(Invariant::RequestCommitsOnce, detail);
            }
        }
    }
}
