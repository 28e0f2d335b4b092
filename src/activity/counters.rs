//! This server's counts since its last flush to PostgreSQL. They are lost if the process dies.

use std::{collections::BTreeMap, time::Duration};

use domain::{
    api::{ActivityCounts, LockMode},
    policy::Section,
};

use super::event::ActivityEvent;
use crate::config::to_milliseconds;

/// A policy's key and a section's code.
type SectionKey = (String, &'static str);

/// The conflicts and waits of one section of one policy.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct ContentionCounts {
    pub conflict_count: i64,
    pub wait_count: i64,
}

/// The counts that have yet to be flushed.
#[derive(Default)]
pub(super) struct ActivityCounters {
    pub totals: ActivityCounts,
    /// Sorted, so that servers which update the same rows lock them in the same order and never deadlock.
    pub contention: BTreeMap<SectionKey, ContentionCounts>,
}

impl ActivityCounters {
    pub(super) fn is_empty(&self) -> bool {
        self.totals == ActivityCounts::default()
    }

    pub(super) fn record_event(&mut self, event: ActivityEvent<'_>) {
        match event {
            ActivityEvent::SaveCommitted(_) => self.totals.save_count += 1,
            ActivityEvent::Conflict {
                policy,
                requested_sections,
                conflicting_sections,
                ..
            } => self.count_conflict(&policy.to_key(), requested_sections, conflicting_sections),
            ActivityEvent::WaitGranted {
                policy,
                sections,
                duration,
                ..
            } => self.count_wait(&policy.to_key(), sections, duration),
            ActivityEvent::WaitAbandoned {
                policy_key,
                sections,
                duration,
                ..
            } => {
                self.totals.abandoned_wait_count += 1;
                self.count_wait(policy_key, sections, duration);
            }
            ActivityEvent::LockReleased { mode, duration } | ActivityEvent::LockExpired { mode, duration } => {
                self.count_hold(mode, duration);
            }
            ActivityEvent::SaveUnchanged
            | ActivityEvent::SaveRejected(_)
            | ActivityEvent::ApiWaitEnded(_)
            | ActivityEvent::LockForceReleased => {}
        }
    }

    fn count_conflict(&mut self, policy_key: &str, requested_sections: &[Section], conflicting_sections: &[Section]) {
        self.totals.conflict_count += 1;
        for section in requested_sections {
            if conflicting_sections.is_empty() || conflicting_sections.contains(section) {
                self.get_contention_mut(policy_key, *section).conflict_count += 1;
            }
        }
    }

    fn count_wait(&mut self, policy_key: &str, sections: &[Section], duration: Duration) {
        self.totals.wait_count += 1;
        self.totals.wait_duration_ms += i64::from(to_milliseconds(duration));
        for section in sections {
            self.get_contention_mut(policy_key, *section).wait_count += 1;
        }
    }

    fn count_hold(&mut self, mode: LockMode, duration: Duration) {
        let duration_ms = i64::from(to_milliseconds(duration));
        match mode {
            LockMode::Edit => {
                self.totals.hold_count += 1;
                self.totals.hold_duration_ms += duration_ms;
            }
            LockMode::Review => {
                self.totals.review_count += 1;
                self.totals.review_duration_ms += duration_ms;
            }
        }
    }

    fn get_contention_mut(&mut self, policy_key: &str, section: Section) -> &mut ContentionCounts {
        let key = (policy_key.to_owned(), section.code());
        self.contention.entry(key).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_contended_sections(requested_sections: &[Section], conflicting_sections: &[Section]) -> Vec<&'static str> {
        let mut counters = ActivityCounters::default();
        counters.count_conflict("P1", requested_sections, conflicting_sections);
        assert_eq!(counters.totals.conflict_count, 1);
        counters.contention.keys().map(|(_, section)| *section).collect()
    }

    #[test]
    fn attributes_a_conflict_to_the_requested_sections_that_conflict() {
        let sections = list_contended_sections(
            &[Section::Basic, Section::Coverage],
            &[Section::Beneficiaries, Section::Coverage],
        );
        assert_eq!(sections, ["coverage"]);
    }

    #[test]
    fn attributes_a_conflict_that_names_no_section_to_all_requested_sections() {
        let sections = list_contended_sections(&[Section::Basic, Section::Coverage], &[]);
        assert_eq!(sections, ["basic", "coverage"]);
    }
}
