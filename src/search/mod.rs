//! Searches and lists policies.
//!
//! A policy is indexed under every way in which someone might begin to type it (see `policies::indexing`). So a
//! search reads one page of one index, however many policies exist or match.

mod criteria;
mod find;
mod recent;
mod reindex;
mod repository;
mod service;
mod summaries;

pub use self::{criteria::LIST_PAGE_SIZE, reindex::rebuild_search_index, service::SearchService};
