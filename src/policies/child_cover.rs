//! Finds the other policies of an insured child, for the limit on a child's total death cover.

use domain::{
    form::Violation,
    policy::{Party, Policy, Section, Status, ValidationContext},
};

use super::{
    indexing::{build_customer_key, format_search_entry, split_words},
    repository::PolicyLookup,
    row::parse_policies,
    service::PolicyService,
};
use crate::error::Result;

/// How many policies per search term and status are read for warnings. Validation has no limit.
const MAX_WARNING_CANDIDATES: i64 = 50;

impl PolicyService {
    /// Returns the policies other than `policy` that have a search entry with one of `entry_prefixes`, unmasked and
    /// sorted by key. `limit` applies to each prefix.
    pub async fn load_other_policies(
        &self,
        policy: &Policy,
        entry_prefixes: Vec<String>,
        limit: Option<i64>,
    ) -> Result<Vec<Policy>> {
        let lookup = PolicyLookup::from_entry_prefixes(entry_prefixes, limit, policy.number.to_key());
        let mut rows = self.read_batcher.submit_request(lookup).await?;
        rows.sort_by(|left, right| left.key().cmp(right.key()));
        Ok(parse_policies(&rows)?)
    }

    /// Returns warnings about the total of a child's death cover over `policy` and their other policies.
    pub async fn list_child_cover_warnings(
        &self,
        policy: &Policy,
        context: ValidationContext,
    ) -> Result<Vec<(Section, Violation)>> {
        if !policy.may_have_child_cover(context) {
            return Ok(Vec::new());
        }
        let insured = policy.sections.basic.data.get_insured();
        let without_identity = Party {
            identity: None,
            born_on: insured.get_birth_date(),
            ..insured.clone()
        };
        let mut search_terms = vec![split_words(&insured.name).concat()];
        search_terms.extend(build_customer_key(insured));
        search_terms.extend(build_customer_key(&without_identity));

        let entry_prefixes = build_entry_prefixes(&search_terms);
        let other_policies = self
            .load_other_policies(policy, entry_prefixes, Some(MAX_WARNING_CANDIDATES))
            .await?;
        Ok(policy.list_child_cover_warnings(&other_policies, context))
    }
}

/// Returns the prefix of the search entries for each of `search_terms` and each status that is not closed.
pub fn build_entry_prefixes(search_terms: &[String]) -> Vec<String> {
    let mut prefixes = Vec::new();
    for status in Status::ALL {
        if status.is_closed() {
            continue;
        }
        for term in search_terms {
            prefixes.push(format_search_entry(status, term, ""));
        }
    }
    prefixes
}
