//! What the authors and the approvers sent, and what they were told.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

/// Every revision has a unique marker as the name of its plan.
#[derive(Default)]
pub struct RequestHistory {
    /// Keyed by marker.
    pub submissions: HashMap<String, Submission>,
    /// Keyed by the marker that the user saw before deciding.
    pub decisions: HashMap<String, Vec<Decision>>,
}

/// One revision, with all of its retries.
#[derive(Debug)]
pub struct Submission {
    pub author: String,
    /// When the 202 response arrived, if one did.
    pub acknowledged_at: Option<DateTime<Utc>>,
}

/// An approval, a return, a rejection or a withdrawal that was not refused.
#[derive(Debug)]
pub struct Decision {
    pub action: Action,
    pub username: String,
    /// When the 200 response arrived, or `None` if the outcome is unknown.
    pub acknowledged_at: Option<DateTime<Utc>>,
}

/// What a user does to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Approve,
    Return,
    Reject,
    Withdraw,
}

impl Action {
    /// Returns the last segment of the action's route.
    pub fn get_route(self) -> &'static str {
        match self {
            Self::Approve => "approval",
            Self::Return => "return",
            Self::Reject => "rejection",
            Self::Withdraw => "withdrawal",
        }
    }
}

impl RequestHistory {
    /// Returns the counts of acknowledged submissions and decisions, on one line.
    pub fn format_summary(&self) -> String {
        let submissions = self.submissions.values();
        let submission_count = submissions.filter(|sent| sent.acknowledged_at.is_some()).count();
        let count_decisions = |action: Action| {
            let decisions = self.decisions.values().flatten();
            decisions
                .filter(|decision| decision.action == action && decision.acknowledged_at.is_some())
                .count()
        };
        format!(
            "revisions: {submission_count} sent, {} approved, {} returned, {} rejected, {} withdrawn",
            count_decisions(Action::Approve),
            count_decisions(Action::Return),
            count_decisions(Action::Reject),
            count_decisions(Action::Withdraw),
        )
    }
}
