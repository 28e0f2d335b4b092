//! Reads policies and their history, stores new policies, and defines the stored forms of both.
//!
//! Identity numbers are masked in what a `read_*` method returns, and unmasked in what a `load_*` function returns.
//! Changes to an existing policy go through `crate::changes`.

mod as_of;
mod child_cover;
mod feed;
#[cfg(test)]
mod fixtures;
mod history;
mod indexing;
mod insert;
mod masker;
mod new_policy;
mod read;
mod records;
mod repository;
mod reveal;
mod row;
mod service;

#[cfg(test)]
pub use self::fixtures::{EXAMPLE_TIME, build_example_policy};
pub use self::{
    as_of::AsOf,
    child_cover::build_entry_prefixes,
    feed::FEED_PAGE_SIZE,
    indexing::{
        IndexUpdate, build_customer_key, build_query_prefixes, build_search_terms, format_search_entry,
        parse_entry_policy_key, split_words,
    },
    insert::{copy_policies, insert_policies},
    masker::Masker,
    new_policy::{NewPolicy, parse_new_policy, parse_section_form},
    read::load_policies_by_keys,
    records::{SaveResponseRecordV1, SectionRecordV1, SummaryRecordV1},
    row::{ActivitySummary, PolicyRow},
    service::PolicyService,
};
pub use crate::audit::EndorsementRecordV2;
