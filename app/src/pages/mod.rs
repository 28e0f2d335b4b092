//! Whole pages, rendered to HTML on the server. Each `render_*_page` function returns a complete document, and does
//! not check permissions: its caller has loaded the data on the user's behalf.

mod accounts;
mod api_reference;
mod approval_rules;
mod attachments;
mod audit;
mod calendar;
mod change_request;
mod controls;
mod drafts;
mod error;
mod fragments;
mod import_outcome;
mod insights;
mod island_pages;
mod layout;
mod mapping;
mod navigation;
mod notes;
mod page_parts;
mod policy;
mod print;
mod query_field;
mod settings;
mod sign_in;
mod transfers;
mod verification;
mod work;

pub use accounts::{render_account_page, render_accounts_page, render_own_account_page};
pub use api_reference::render_api_reference_page;
pub use approval_rules::{RulesView, render_approval_rules_page};
pub use attachments::{render_attachment_page, render_attachments_fragment};
pub use audit::render_audit_page;
pub use calendar::render_calendar_page;
pub use change_request::{
    RequestPageData, render_received_request_page, render_request_notices_fragment, render_request_page,
};
pub use drafts::render_drafts_page;
pub use error::render_error_page;
pub use insights::render_insights_page;
pub use island_pages::{render_board_page, render_new_policy_page, render_policy_list_page};
pub use layout::PageLayout;
pub use mapping::MappingPageData;
pub use notes::{
    render_assignee_suggestions, render_highlighted_notes_fragment, render_history_fragment,
    render_request_notes_fragment, render_timeline_fragment, render_timeline_page,
};
pub use policy::{PolicyPageData, render_policy_page};
pub use print::{SummaryDate, render_endorsement_page, render_history_page, render_summary_page};
pub use sign_in::{SignInForm, render_sign_in_page};
pub use transfers::{render_transfer_page, render_transfers_page};
pub use work::{ReassignmentAttempt, render_backlog_page, render_my_work_fragment, render_my_work_page};

pub use crate::browser::url::build_sign_in_path;
