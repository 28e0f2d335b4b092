//! The interactive parts of pages. The server renders each island with its props, and the browser hydrates it.

pub mod api_form;
pub mod attachments;
pub mod board;
mod force_release;
pub mod fragments;
pub mod new_policy;
mod page_state;
pub mod policy;
pub mod request_watcher;
pub mod reversal;
pub mod search;
pub mod static_page_islands;
pub mod tokens;
pub mod transfer_progress;
pub mod work_count;
