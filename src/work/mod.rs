//! The work queue: each user's work and its count, the team's backlog, and reassignment.

mod backlog;
mod backlog_filter;
mod backlog_totals;
mod count;
mod my_work;
mod reassign;
mod repository;
mod row;
mod service;

pub use self::service::WorkService;
