//! The Policydesk server. docs/architecture.md has the order of its layers.
//!
//! The public modules are the command line, and what the tests and benchmarks share with it.

mod accounts;
mod activity;
mod actor;
mod attachments;
mod audit;
mod calendar;
mod change_requests;
mod changes;
pub mod cli;
mod clock;
mod config;
mod drafts;
mod error;
mod export;
mod http;
mod import;
pub mod infra;
mod live;
mod locks;
mod metrics;
mod notes;
mod policies;
mod retention;
pub mod sample;
mod search;
mod sessions;
mod timeline;
mod transfers;
mod verification;
mod work;
