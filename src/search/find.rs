//! Finds the policies that match a search, one page at a time. Each kind of search has its own order and cursor.

use std::collections::HashSet;

use domain::{
    api::{PolicyPage, SearchFilter, SearchScope},
    error::ValidationError,
    values::sanitize_text,
};

use super::{
    criteria::{LIST_PAGE_SIZE, SearchCriteria, SearchHit},
    repository,
    service::SearchService,
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
    infra::cursor::{decode_cursor, encode_cursor, take_page},
    policies::{build_customer_key, build_query_prefixes},
};

/// Separates the term from the policy key in the cursor of a search by prefix. No term contains it.
const CURSOR_SEPARATOR: char = '~';

impl SearchService {
    /// Returns one page of the policies that match `filter`, with their locks. Fails as [`Self::find_hits`] does.
    pub async fn search_policies(&self, actor: &Actor, filter: &SearchFilter) -> Result<PolicyPage> {
        let page_size = filter.limit.unwrap_or(LIST_PAGE_SIZE).clamp(1, LIST_PAGE_SIZE);
        let (hits, next) = self.find_hits(actor, filter, page_size).await?;
        Ok(PolicyPage {
            policies: self.load_summaries(&hits).await?,
            next,
        })
    }

    /// Returns up to `page_size` policies that match `filter`, and the cursor of the next page if there is one. Fails
    /// with `Invalid` for a malformed query or cursor, and with `NotFound` if `filter.customer_of` does not exist.
    pub async fn find_hits(
        &self,
        actor: &Actor,
        filter: &SearchFilter,
        page_size: usize,
    ) -> Result<(Vec<SearchHit>, Option<String>)> {
        let criteria = self.build_criteria(filter, page_size + 1).await?;
        let mut hits = match (filter.scope, &criteria.prefixes) {
            (SearchScope::All, None) => self.find_newest(&criteria).await?,
            (SearchScope::All, Some(customer_keys)) if filter.customer_of.is_some() => {
                self.find_by_customers(&criteria, customer_keys).await?
            }
            (SearchScope::All, Some(prefixes)) => self.find_by_prefixes(&criteria, prefixes).await?,
            (SearchScope::Recent, _) => self.find_recently_opened(&criteria, actor).await?,
            (SearchScope::BeingEdited, _) => self.find_being_edited(&criteria).await?,
        };
        let next = take_page(&mut hits, page_size, |hit| hit.cursor.clone());

        // A policy may match several prefixes, and is not among its own customers' other policies.
        let mut listed_keys = HashSet::new();
        if let Some(number) = &filter.customer_of {
            listed_keys.insert(number.to_key());
        }
        hits.retain(|hit| listed_keys.insert(hit.key.clone()));
        Ok((hits, next))
    }

    async fn build_criteria(&self, filter: &SearchFilter, limit: usize) -> Result<SearchCriteria> {
        let query = sanitize_text(&filter.q).map_err(|error| ServiceError::invalid_field("q", error))?;
        let after = sanitize_text(filter.after.as_deref().unwrap_or_default()).map_err(|_| build_cursor_error())?;
        let prefixes = match &filter.customer_of {
            Some(number) => {
                let policy = self.policies.load_unmasked_policy(number).await?;
                let parties = policy.sections.basic.data.iter_parties();
                Some(parties.filter_map(build_customer_key).collect())
            }
            None if query.is_empty() => None,
            None => Some(build_query_prefixes(&query)),
        };
        Ok(SearchCriteria {
            prefixes,
            status: filter.status,
            after,
            limit,
        })
    }

    /// Returns hits newest first. The cursor is the position of a summary.
    async fn find_newest(&self, criteria: &SearchCriteria) -> Result<Vec<SearchHit>> {
        let mut before = i64::MAX;
        if !criteria.after.is_empty() {
            before = criteria.after.parse().map_err(|_| build_cursor_error())?;
        }
        let rows = repository::select_newest_summaries(&self.database, criteria.status, before, criteria.limit).await?;
        let hits = rows.into_iter().map(|row| SearchHit {
            key: row.policy_key,
            cursor: row.position.to_string(),
            summary_json: Some(row.summary_json),
        });
        Ok(hits.collect())
    }

    /// Returns hits in the order of their terms, so an exact match precedes any longer term.
    async fn find_by_prefixes(&self, criteria: &SearchCriteria, prefixes: &[String]) -> Result<Vec<SearchHit>> {
        let (after_term, after_key): (String, String) = if criteria.after.is_empty() {
            Default::default()
        } else {
            decode_cursor(&criteria.after, CURSOR_SEPARATOR).ok_or_else(build_cursor_error)?
        };
        let ranges = criteria.build_prefix_ranges(prefixes, &after_term, &after_key);
        let matches = repository::scan_ranges(&self.database, &ranges, criteria.limit, Some(criteria.limit)).await?;
        let hits = matches.into_iter().map(|term_match| SearchHit {
            cursor: encode_cursor(&term_match.term, CURSOR_SEPARATOR, &term_match.policy_key),
            key: term_match.policy_key,
            summary_json: None,
        });
        Ok(hits.collect())
    }

    /// Returns hits in the order of their keys, since a cursor must not disclose a term that the caller did not type.
    async fn find_by_customers(&self, criteria: &SearchCriteria, customer_keys: &[String]) -> Result<Vec<SearchHit>> {
        let ranges = criteria.build_term_ranges(customer_keys);
        let matches = repository::scan_ranges(&self.database, &ranges, criteria.limit, None).await?;
        let mut keys: Vec<String> = matches.into_iter().map(|term_match| term_match.policy_key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.truncate(criteria.limit);
        Ok(keys.into_iter().map(SearchHit::from_key).collect())
    }

    /// Returns hits in the order in which the actor opened them, latest first.
    async fn find_recently_opened(&self, criteria: &SearchCriteria, actor: &Actor) -> Result<Vec<SearchHit>> {
        let keys = repository::select_recent_keys(&self.database, actor.id).await?;
        let start_index = match keys.iter().position(|key| *key == criteria.after) {
            Some(cursor_index) => cursor_index + 1,
            None => 0,
        };
        self.filter_keys(criteria, &keys[start_index..]).await
    }

    /// Returns hits in the order of their keys.
    async fn find_being_edited(&self, criteria: &SearchCriteria) -> Result<Vec<SearchHit>> {
        let edited_keys = self.locks.load_board_snapshot().await?.list_edited_policy_keys();
        let keys: Vec<String> = edited_keys.into_iter().filter(|key| *key > criteria.after).collect();
        self.filter_keys(criteria, &keys).await
    }

    /// Returns a hit for each of `keys` whose policy matches, in their order. It stops once it has enough for a page.
    async fn filter_keys(&self, criteria: &SearchCriteria, keys: &[String]) -> Result<Vec<SearchHit>> {
        let mut hits = Vec::new();
        for chunk in keys.chunks(criteria.limit.max(LIST_PAGE_SIZE + 1)) {
            for policy in self.policies.load_unmasked_policies(chunk).await? {
                if criteria.matches_policy(&policy) {
                    hits.push(SearchHit::from_key(policy.number.to_key()));
                }
            }
            if hits.len() >= criteria.limit {
                break;
            }
        }
        Ok(hits)
    }
}

fn build_cursor_error() -> ServiceError {
    ServiceError::invalid_field("after", ValidationError::BadCursor)
}
