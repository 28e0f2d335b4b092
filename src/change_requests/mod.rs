//! Reads change requests, and defines their stored forms. Whatever changes a request goes through `crate::changes`.

mod events;
mod read;
mod repository;
mod row;
mod stored_change;

pub use self::{
    events::load_request_events,
    read::{REQUEST_NOT_FOUND, find_next_pending_request, list_requests, load_open_requests, load_request},
    row::{parse_codes, parse_failure_message, parse_user},
    stored_change::{FailureRecordV1, HeldResponseRecordV1, RevisionSummaryV1, StoredChangeV1, StoredSectionV1},
};
