//! The rows of `search_terms`.

use domain::policy::{Policy, Status};

use super::terms::build_search_terms;

/// A row of `search_terms`.
#[derive(PartialEq, Eq)]
pub struct SearchEntry {
    /// See [`format_search_entry`].
    pub text: String,
    /// How many leading characters its term shares with the policy's previous term. A search for a prefix skips the
    /// entries where this is at least the prefix's length, and so finds each policy once.
    pub common_prefix_length: i16,
}

/// Returns the text of an entry. A space sorts before every character of a term, so entries sort by `status`, then
/// by `term`, then by `policy_key`.
pub fn format_search_entry(status: Status, term: &str, policy_key: &str) -> String {
    [status.code(), term, policy_key].join(" ")
}

/// Returns the policy's key in the text of an entry, or `None` if `entry` is malformed.
pub fn parse_entry_policy_key(entry: &str) -> Option<&str> {
    entry.splitn(3, ' ').nth(2)
}

/// Returns the entries of `policy`, sorted.
pub fn build_search_entries(policy: &Policy) -> Vec<SearchEntry> {
    let policy_key = policy.number.to_key();
    let terms = build_search_terms(policy);
    let mut entries = Vec::with_capacity(terms.len());
    let mut previous_term = "";
    for term in &terms {
        entries.push(SearchEntry {
            text: format_search_entry(policy.status, term, &policy_key),
            common_prefix_length: count_common_characters(term, previous_term) as i16,
        });
        previous_term = term;
    }
    entries
}

fn count_common_characters(left: &str, right: &str) -> usize {
    let pairs = left.chars().zip(right.chars());
    pairs.take_while(|(left, right)| left == right).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policies::fixtures::build_example_policy;

    #[test]
    fn a_prefix_selects_one_entry_of_a_policy() {
        let entries = build_search_entries(&build_example_policy());
        let matching = entries.iter().filter(|entry| entry.text.starts_with("in_force lin"));
        let lengths: Vec<i16> = matching.map(|entry| entry.common_prefix_length).collect();
        assert!(lengths.len() > 1, "{lengths:?}");
        assert_eq!(lengths.iter().filter(|length| **length < 3).count(), 1);
    }

    #[test]
    fn parses_the_policy_key_of_an_entry() {
        let entry = format_search_entry(Status::InForce, "lin", "A 1");
        assert_eq!(entry, "in_force lin A 1");
        assert_eq!(parse_entry_policy_key(&entry), Some("A 1"));
        assert_eq!(parse_entry_policy_key("in_force lin"), None);
    }
}
