//! A violated rule, with enough detail to distinguish an existing violation from a new or a worse one.

use super::Section;
use crate::{
    error::ValidationError,
    form::{FieldPath, RowId, Violation},
};

/// One violation of a rule. It does not implement `Debug`, because `subject` may be an identity number.
pub(super) struct RuleViolation {
    error: ValidationError,
    /// The field at which it can be fixed in each section that it involves. The first identifies the violation.
    locations: Vec<(Section, FieldPath)>,
    subject: String,
    severity: i128,
}

impl RuleViolation {
    /// Returns a violation at `field` of the row `row_id` in `section`, with no subject and a severity of 0.
    pub fn new(section: Section, row_id: Option<RowId>, field: &str, error: ValidationError) -> Self {
        Self {
            error,
            locations: vec![(section, FieldPath::new(row_id, field))],
            subject: String::new(),
            severity: 0,
        }
    }

    /// Adds the form-level `field` of `section` as another location at which the violation can be fixed.
    pub fn with_location(mut self, section: Section, field: &str) -> Self {
        self.locations.push((section, FieldPath::new(None, field)));
        self
    }

    /// Sets the offending value. The same error with a different `subject` is a new violation.
    pub fn with_subject(mut self, subject: impl ToString) -> Self {
        self.subject = subject.to_string();
        self
    }

    /// Sets the amount by which the rule is violated. The same error with a higher `severity` is a worse violation.
    pub fn with_severity(mut self, severity: impl Into<i128>) -> Self {
        self.severity = severity.into();
        self
    }

    /// Returns the violation at its first location in one of `sections`, or `None` if it has none there.
    pub fn into_violation(self, sections: &[Section]) -> Option<(Section, Violation)> {
        let mut locations = self.locations.into_iter();
        let (section, path) = locations.find(|(section, _)| sections.contains(section))?;
        Some((section, Violation::new(path, self.error)))
    }

    /// Whether this is the same violation as `existing`, and no more severe.
    fn is_no_worse_than(&self, existing: &Self) -> bool {
        self.error.code() == existing.error.code()
            && self.locations[0] == existing.locations[0]
            && self.subject == existing.subject
            && self.severity <= existing.severity
    }
}

/// Returns those of `violations` that a change introduces or worsens. `list_existing` returns the violations before
/// the change, and is called only if `violations` is not empty.
pub(super) fn retain_introduced(
    mut violations: Vec<RuleViolation>,
    list_existing: &dyn Fn() -> Vec<RuleViolation>,
) -> Vec<RuleViolation> {
    if !violations.is_empty() {
        let existing = list_existing();
        violations.retain(|violation| !existing.iter().any(|existing| violation.is_no_worse_than(existing)));
    }
    violations
}
