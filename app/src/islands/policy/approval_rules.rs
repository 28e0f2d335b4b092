//! The page's copy of the approval rules, from which it predicts the outcome of a save.

use domain::{editor::ExpectedOutcome, policy::ValidationResult};
use leptos::{prelude::*, task::spawn_local};

use super::controller::PolicyController;
use crate::browser::api;

/// A form that opens when the rules are older than this reloads them.
const MAX_RULES_AGE_SECONDS: i64 = 60;

impl PolicyController {
    /// Fetches the approval rules in the background. If that fails, the page keeps those that it has.
    pub(super) fn reload_approval_rules(self) {
        spawn_local(async move {
            let request = api::build_get("/settings/approval-rules".to_owned());
            if let Ok(rules) = request.fetch_json(self.context.language).await {
                self.approval_rules.set(rules);
                self.rules_loaded_at.set_value(untrack(|| self.context.clock.now()));
            }
        });
    }

    /// Returns a memo of the expected outcome of the change in `validation`.
    ///
    /// The rules are reloaded if they are old, and whenever the change comes to need approval: a user who was promised
    /// a second person's check must not commit the change alone because a rule has been removed.
    pub(super) fn create_outcome_memo(self, validation: Memo<ValidationResult>) -> Memo<ExpectedOutcome> {
        let outcome = Memo::new(move |_| {
            ExpectedOutcome::from_validation(&self.policy.read(), &validation.read(), &self.approval_rules.read())
        });
        let needs_approval = Memo::new(move |_| outcome.get().requirement.needs_approval);
        Effect::new(move || {
            let age_seconds = untrack(|| self.context.clock.get_seconds_since(self.rules_loaded_at.get_value()));
            if needs_approval.get() || age_seconds > MAX_RULES_AGE_SECONDS {
                self.reload_approval_rules();
            }
        });
        outcome
    }
}
