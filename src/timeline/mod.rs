//! A policy's timeline: its endorsements, notes, request steps and attachments as one list, newest first.
//!
//! Endorsements are in the order of their numbers. The other three, called activity, are in the order of their times.
//! A page merges the two lists, and its cursor has a position in each.

mod cursor;
mod merge;
mod repository;
mod service;

pub use self::service::TimelineService;
