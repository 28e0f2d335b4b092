//! Drafts: one user's unsaved form for one section, valid or not. No other user can read it.

mod content;
mod error;
mod repository;
mod request_drafts;
mod service;

pub use self::{request_drafts::insert_request_drafts, service::DraftService};
