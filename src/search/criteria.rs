//! What one page of a search asks for, and what it finds.

use domain::policy::{Policy, Status};

use super::repository::EntryRange;
use crate::policies::{build_search_terms, format_search_entry};

/// The default and the maximum number of policies in a page.
pub const LIST_PAGE_SIZE: usize = 50;

/// A policy that a search found.
pub struct SearchHit {
    pub key: String,
    /// The cursor of a page that begins after this hit.
    pub(super) cursor: String,
    /// `None` unless the query that found the hit returned its summary too.
    pub(super) summary_json: Option<String>,
}

impl SearchHit {
    /// Returns a hit whose cursor is its key.
    pub(super) fn from_key(key: String) -> Self {
        Self {
            cursor: key.clone(),
            key,
            summary_json: None,
        }
    }
}

/// The conditions and the position of one page.
pub(super) struct SearchCriteria {
    /// A policy matches if one of its terms begins with one of these. `None` matches every policy.
    pub prefixes: Option<Vec<String>>,
    /// `None` matches every status.
    pub status: Option<Status>,
    /// The cursor, which is empty for the first page. Its format depends on the order of the search.
    pub after: String,
    pub limit: usize,
}

impl SearchCriteria {
    /// Returns whether the index would find `policy`.
    pub fn matches_policy(&self, policy: &Policy) -> bool {
        if !self.matches_status(policy.status) {
            return false;
        }
        let Some(prefixes) = &self.prefixes else {
            return true;
        };
        let terms = build_search_terms(policy);
        prefixes
            .iter()
            .any(|prefix| terms.iter().any(|term| term.starts_with(prefix)))
    }

    /// Returns the ranges of the entries whose terms begin with one of `prefixes`, and that follow `after_term` and
    /// `after_key`.
    pub fn build_prefix_ranges(&self, prefixes: &[String], after_term: &str, after_key: &str) -> Vec<EntryRange> {
        let mut ranges = Vec::new();
        for status in self.iter_statuses() {
            for prefix in prefixes {
                let (start_term, start_key) = (prefix.as_str(), "").max((after_term, after_key));
                ranges.push(EntryRange {
                    start: format_search_entry(status, start_term, start_key),
                    end: format_search_entry(status, &format!("{prefix}{}", char::MAX), ""),
                    prefix_length: count_characters(prefix),
                });
            }
        }
        ranges
    }

    /// Returns the ranges of the entries that have exactly one of `terms`, and whose policy keys follow the cursor.
    pub fn build_term_ranges(&self, terms: &[String]) -> Vec<EntryRange> {
        let mut ranges = Vec::new();
        for status in self.iter_statuses() {
            for term in terms {
                ranges.push(EntryRange {
                    start: format_search_entry(status, term, &self.after),
                    end: format_search_entry(status, term, &char::MAX.to_string()),
                    prefix_length: count_characters(term),
                });
            }
        }
        ranges
    }

    fn iter_statuses(&self) -> impl Iterator<Item = Status> {
        Status::ALL.into_iter().filter(|status| self.matches_status(*status))
    }

    fn matches_status(&self, status: Status) -> bool {
        self.status.is_none_or(|requested| requested == status)
    }
}

fn count_characters(text: &str) -> i16 {
    text.chars().count() as i16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policies::build_example_policy;

    fn build_criteria(prefix: &str, status: Status) -> SearchCriteria {
        SearchCriteria {
            prefixes: Some(vec![prefix.to_owned()]),
            status: Some(status),
            after: String::new(),
            limit: LIST_PAGE_SIZE,
        }
    }

    #[test]
    fn a_policy_must_match_both_a_prefix_and_the_status() {
        let policy = build_example_policy();
        assert!(build_criteria("lindq", Status::InForce).matches_policy(&policy));
        assert!(!build_criteria("indq", Status::InForce).matches_policy(&policy));
        assert!(!build_criteria("lindq", Status::Surrendered).matches_policy(&policy));
    }

    #[test]
    fn a_range_starts_at_its_prefix_or_at_the_cursor_if_that_is_later() {
        let prefixes = ["lin".to_owned(), "nora".to_owned()];
        let ranges = build_criteria("", Status::InForce).build_prefix_ranges(&prefixes, "lindqvist", "A-7");
        let starts: Vec<&str> = ranges.iter().map(|range| range.start.as_str()).collect();
        assert_eq!(starts, ["in_force lindqvist A-7", "in_force nora "]);
    }
}
