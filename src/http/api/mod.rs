//! The JSON API, which the pages and other programs share.

mod accounts;
mod approval_rules;
mod attachments;
mod audit;
mod calendar;
mod change_requests;
mod drafts;
mod endorsements;
mod insights;
mod live;
mod locks;
mod mappings;
mod notes;
mod openapi;
mod policies;
mod responses;
mod routes;
mod transfers;
mod uncancellable;
mod verification;
mod work;

pub(super) use self::routes::build_router;
use self::uncancellable::run_uncancellable;
