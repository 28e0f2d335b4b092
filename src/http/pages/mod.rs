//! The HTML pages and their plain forms. Each page's handler loads its data and passes it to `app` for rendering.

mod accounts;
mod api_reference;
mod approval_rules;
mod attachments;
mod calendar;
mod change_requests;
mod history;
mod layout;
mod notes;
mod policies;
mod routes;
mod sign_in;
mod single_sign_on;
mod supervision;
mod transfers;
mod validation;
mod work;

pub(super) use self::{layout::build_page_layout, routes::build_router};
