//! The one write path for policies, and the use cases built on it.
//!
//! A use case builds a `ChangeSet` and calls `apply_change`. That reads the policy and runs four steps:
//! `authorize_change`, `validate_request`, `plan_commit` and `commit_change`. PostgreSQL commits only if the policy is
//! still as it was read (optimistic concurrency), the locks are still valid (fencing), and the approval rules are
//! those that were applied. Otherwise it returns the reason, and `apply_change` either reports it or starts again.
//!
//! A change that a rule holds, or that is scheduled, is stored as a revision of a change request by the same commit.
//! `commit_stored_request` later takes that revision through the same steps.

mod acquire;
mod apply;
mod approval_rules;
mod authorize;
mod backdating;
mod change_set;
mod child_cover;
mod commit;
mod commit_stored;
mod create;
mod creation_key;
mod ended_coverage;
mod error;
mod implicit_locks;
mod masks;
mod merge_stored;
mod new_revision;
mod outcome;
mod prepare_change;
mod rating_factors;
mod repository;
mod request;
mod request_rejection;
mod requests;
mod reveal_revision;
mod reverse;
mod save;
mod service;
mod snapshot_cache;
mod status;
mod status_date;
mod stored_request;
mod validate;
mod versions;
mod withdraw;

pub use self::{error::ChangeError, outcome::ChangeOutcome, service::ChangeService};
