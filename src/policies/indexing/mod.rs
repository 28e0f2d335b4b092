//! Computes a policy's rows in the search index, and the prefixes that a query looks up. It does no I/O.
//!
//! A policy has a term for every way in which someone might begin to type it. After a change to the terms,
//! `policydesk reindex` must be run.

mod entries;
mod names;
mod phones;
mod terms;
mod update;

pub(super) use self::{
    entries::{SearchEntry, build_search_entries},
    update::serialize_summary,
};
pub use self::{
    entries::{format_search_entry, parse_entry_policy_key},
    names::split_words,
    terms::{build_customer_key, build_query_prefixes, build_search_terms},
    update::IndexUpdate,
};
