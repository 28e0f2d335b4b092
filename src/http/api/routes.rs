//! The API's routes, with their operation ids and summaries.

use std::sync::Arc;

use aide::axum::{ApiRouter, routing};
use axum::{
    Router,
    body::Bytes,
    http::header,
    routing::{get, post},
};
use domain::api::API_PREFIX;
use serde_json::Value;

use super::{accounts, audit, drafts, endorsements, insights, live, locks, mappings, openapi, policies, transfers};
use crate::http::app_state::AppState;

/// Returns the API's router and its OpenAPI document, which the router also serves.
pub fn build_router() -> (Router<Arc<AppState>>, Value) {
    let (router, document) = openapi::generate_document(build_documented_routes);
    let document_response = (
        [(header::CONTENT_TYPE, "application/json")],
        Bytes::from(document.to_string()),
    );
    let router = router
        .route(&to_api_path("/live"), get(live::upgrade_to_websocket))
        .route(&to_api_path("/live/polls"), post(live::handle_poll))
        .route(&to_api_path("/openapi.json"), get(document_response));
    (router, document)
}

/// Each route has the prefix itself, since a nested router would rewrite the URI of every request.
fn to_api_path(path: &str) -> String {
    [API_PREFIX, path].concat()
}

/// Builds an `ApiRouter` from groups of routes by tag. Each route is `METHOD PATH OPERATION_ID = HANDLER, SUMMARY;`.
/// Generated clients use the operation ids, so those must not change.
macro_rules! routes {
    ($($tag:literal { $($method:ident $path:literal $id:ident = $handler:path, $summary:literal;)+ })+) => {
        ApiRouter::new()$($(
            .api_route(
                &to_api_path($path),
                routing::$method($handler, |operation| operation.id(stringify!($id)).tag($tag).summary($summary)),
            )
        )+)+
    };
}

fn build_documented_routes() -> ApiRouter<Arc<AppState>> {
    routes! {
        "Policies" {
            get_with "/policies" list_policies = policies::list_policies,
                "Search for policies, or list the newest";
            post_with "/searches" search = policies::search_policies,
                "Search for policies, with the query in the body and so out of proxies' logs";
            post_with "/policies" create_policy = policies::create_policy,
                "Create a policy from its header fields and each section's data";
            get_with "/policies/{number}" read_policy = policies::read_policy,
                "Read a policy's current or past state";
            post_with "/policies/{number}/status" change_status = policies::change_status,
                "Change a policy's status (supervisor)";
            post_with "/policies/{number}/reveals" reveal = policies::reveal_identity,
                "Read one identity number unmasked; this is audited";
            put_with "/recently-opened/{number}" note_opened = policies::record_policy_opened,
                "Move a policy to the top of your recently opened list";
        }
        "Endorsements" {
            post_with "/policies/{number}/endorsements" save = endorsements::save_change,
                "Save changes to one or more sections";
            post_with "/saves/{key}/withdrawal" withdraw_save = endorsements::withdraw_save,
                "Get the result of the save with this Idempotency-Key, or prevent it from committing";
            get_with "/policies/{number}/endorsements" history = endorsements::list_endorsements,
                "List a policy's endorsements, newest first";
            get_with "/policies/{number}/endorsements/{endorsement}" read_endorsement = endorsements::get_endorsement,
                "Read an endorsement";
            get_with "/policies/{number}/endorsements/{endorsement}/reversal"
                preview_reversal = endorsements::preview_reversal,
                "Preview the reversal of an endorsement";
            post_with "/policies/{number}/endorsements/{endorsement}/reversal"
                reverse = endorsements::reverse_endorsement,
                "Reverse an endorsement with a new one";
            get_with "/endorsements" feed = endorsements::read_change_feed,
                "Read the change feed, which has every policy's endorsements exactly once";
            get_with "/audit" audit_trail = audit::list_audit_records,
                "Read the audit trail (supervisor)";
        }
        "Approval rules" {
            get_with "/settings/approval-rules" read_approval_rules = super::approval_rules::read_approval_rules,
                "Read which changes need a second person's approval";
            put_with "/settings/approval-rules" set_approval_rules = super::approval_rules::set_approval_rules,
                "Replace the approval rules (admin)";
        }
        "Attachments and verification" {
            post_with "/policies/{number}/attachments" upload_attachment = super::attachments::upload_attachment,
                "Attach a PDF, JPEG or PNG file of up to 20 MB";
            get_with "/policies/{number}/attachments" list_attachments = super::attachments::list_attachments,
                "List a policy's attachments, newest first";
            get_with "/attachments/{id}" download_attachment = super::attachments::download_attachment,
                "Download an attachment; this is audited";
            post_with "/attachments/{id}/links" link_attachment = super::attachments::link_attachment,
                "Link an attachment to an open change request of its policy";
            post_with "/attachments/{id}/withdrawal" withdraw_attachment = super::attachments::withdraw_attachment,
                "Withdraw an attachment that was added in error (supervisor)";
            post_with "/policies/{number}/verifications" verify_caller = super::verification::verify_caller,
                "Check a caller's last four ID characters or birth date; this is audited";
        }
        "Change requests" {
            get_with "/change-requests" list_change_requests = super::change_requests::list_requests,
                "List change requests, newest first";
            get_with "/change-requests/{id}" read_change_request = super::change_requests::read_request,
                "Read a change request, with its steps and what its commit would find now";
            post_with "/policies/{number}/change-requests"
                receive_change_request = super::change_requests::receive_request,
                "Log a request as received, to be keyed later";
            post_with "/change-requests/{id}/approval" approve_change_request = super::change_requests::approve_request,
                "Approve one revision of another user's request (supervisor)";
            post_with "/change-requests/{id}/return" return_change_request = super::change_requests::return_request,
                "Return one revision of another user's request to its author (supervisor)";
            post_with "/change-requests/{id}/rejection" reject_change_request = super::change_requests::reject_request,
                "Reject one revision of another user's request (supervisor)";
            post_with "/change-requests/{id}/reveals"
                reveal_request_identities = super::change_requests::reveal_revision_identities,
                "Reveal the identity numbers that a revision adds or changes; this is audited (supervisor)";
            post_with "/change-requests/{id}/withdrawal"
                withdraw_change_request = super::change_requests::withdraw_request,
                "Withdraw an open request";
            post_with "/change-requests/{id}/drafts"
                create_request_drafts = super::change_requests::create_request_drafts,
                "Copy a returned request to your drafts, to revise it";
        }
        "Locks" {
            post_with "/policies/{number}/locks" acquire = locks::acquire_locks,
                "Lock sections, all or none, or wait in their queue";
            get_with "/policies/{number}/locks" policy_state = locks::get_policy_state,
                "List a policy's lock holders, waiters and viewers";
            get_with "/policies/{number}/locks/{id}" check_lock = locks::check_lock,
                "Check that your lock is valid, or learn why it ended";
            post_with "/policies/{number}/locks/{id}/heartbeat" heartbeat = locks::renew_lock,
                "Renew a lock, or resume one that has expired";
            delete_with "/policies/{number}/locks/{id}" release = locks::release_lock,
                "Release a lock";
            post_with "/policies/{number}/locks/{id}/forced-release" force_release = locks::force_release,
                "Release another user's lock (admin)";
            post_with "/policies/{number}/locks/{id}/hand-over-request" ask_to_hand_over = locks::request_hand_over,
                "Request a hand-over from a lock's holder";
            post_with "/policies/{number}/locks/{id}/nudge" nudge = locks::nudge_holder,
                "Nudge a lock's holder (supervisor)";
            post_with "/policies/{number}/locks/{id}/not-yet" decline = locks::decline_holder_requests,
                "Decline the hand-over requests and nudges on your lock";
            delete_with "/policies/{number}/waiters/{id}" leave_line = locks::leave_queue,
                "Leave the queue";
            get_with "/locks" board = locks::get_board,
                "List all locks, longest held first (supervisor)";
            get_with "/insights" insights = insights::get_insights,
                "Count a period's saves, waits, conflicts and holds (supervisor)";
        }
        "Notes" {
            get_with "/policies/{number}/notes" list_notes = super::notes::list_notes,
                "List a policy's notes and tasks, newest first";
            post_with "/policies/{number}/notes" add_note = super::notes::add_note,
                "Add a note, which is a task if it has a due date";
            put_with "/notes/{id}/pin" set_note_pin = super::notes::set_pin,
                "Pin or unpin a note";
            post_with "/notes/{id}/completion" complete_task = super::notes::complete_task,
                "Complete a task";
        }
        "Work queue" {
            get_with "/work" my_work = super::work::get_my_work,
                "List the requests, tasks and drafts that wait for you";
            get_with "/work/count" count_work = super::work::count_work,
                "Count the requests and due tasks that wait for you";
            get_with "/backlog" backlog = super::work::get_backlog,
                "List and total the team's open requests and tasks (supervisor)";
            post_with "/reassignments" reassign_work = super::work::reassign_work,
                "Reassign requests and tasks (supervisor)";
            get_with "/settings/calendar" read_calendar = super::calendar::get_calendar,
                "Read the working calendar";
            put_with "/settings/calendar" set_calendar = super::calendar::replace_calendar,
                "Replace the working calendar (admin)";
        }
        "Drafts" {
            get_with "/drafts" list_drafts = drafts::list_user_drafts,
                "List your latest 200 drafts";
            get_with "/policies/{number}/drafts" policy_drafts = drafts::list_policy_drafts,
                "Read your drafts of a policy";
            get_with "/policies/{number}/drafts/{section}" read_draft = drafts::get_draft,
                "Read your draft of a section";
            put_with "/policies/{number}/drafts/{section}" keep_draft = drafts::upsert_draft,
                "Store a draft, whether or not it is valid";
            delete_with "/policies/{number}/drafts/{section}" discard_draft = drafts::discard_draft,
                "Discard a draft";
        }
        "Import and export" {
            post_with "/imports" upload = transfers::upload_file,
                "Upload a CSV or XLSX file, and get a suggested mapping (admin)";
            post_with "/imports/{id}/runs" run_import = transfers::start_import,
                "Start a dry run, or the import itself (admin)";
            get_with "/imports/{id}/mapping" read_mapping = mappings::get_import_mapping,
                "Read an import's mapping, in the format of the command line";
            post_with "/imports/{id}/mapping" upload_mapping = mappings::upload_import_mapping,
                "Replace an import's mapping with a mapping file (admin)";
            patch_with "/imports/{id}" change_import = mappings::change_import,
                "Change an import's mapping, sheet or header row, and import nothing (admin)";
            get_with "/imports/{id}/review" review_import = mappings::review_import,
                "Read each column's parsed samples, and the questions that the mapping leaves open";
            get_with "/import-template" download_template = mappings::download_template,
                "Download a file with headers that need no mapping (admin)";
            get_with "/mappings" list_saved_mappings = mappings::list_saved_mappings,
                "List the saved mappings (admin)";
            get_with "/mappings/{name}" read_saved_mapping = mappings::get_saved_mapping,
                "Read a saved mapping (admin)";
            put_with "/mappings/{name}" save_mapping = mappings::save_mapping,
                "Save a mapping under a name (admin)";
            delete_with "/mappings/{name}" delete_saved_mapping = mappings::delete_saved_mapping,
                "Delete a saved mapping (admin)";
            post_with "/exports" export = transfers::start_export,
                "Start an export (supervisor)";
            get_with "/transfers" list_transfers = transfers::list_transfers,
                "List your imports and exports";
            get_with "/transfers/{id}" read_transfer = transfers::get_transfer,
                "Read a transfer, with an import's outcome";
            get_with "/transfers/{id}/progress" read_progress = transfers::get_progress,
                "Read a transfer's progress";
            get_with "/transfers/{id}/result" download = transfers::download_result,
                "Download an export's file, or an import's report";
            delete_with "/transfers/{id}" delete_transfer = transfers::delete_transfer,
                "Cancel a transfer, and delete its files";
        }
        "Accounts" {
            get_with "/me" me = accounts::get_current_user,
                "Read the authenticated user";
            put_with "/me/preferences" set_preferences = accounts::set_preferences,
                "Set the language in which your sessions start";
            put_with "/me/password" change_password = accounts::change_password,
                "Change your password, and end your other sessions";
            get_with "/accounts" list_accounts = accounts::list_accounts,
                "List accounts (admin)";
            post_with "/accounts" add_account = accounts::create_account,
                "Create an account (admin)";
            get_with "/accounts/{name}" read_account = accounts::get_account,
                "Read an account (admin, or your own)";
            patch_with "/accounts/{name}" change_account = accounts::update_account,
                "Change an account's full name, role, disabled state or password (admin)";
            get_with "/accounts/{name}/tokens" list_tokens = accounts::list_tokens,
                "List an account's tokens (admin)";
            post_with "/accounts/{name}/tokens" issue_token = accounts::issue_token,
                "Issue a token (admin)";
            delete_with "/accounts/{name}/tokens/{token}" revoke_token = accounts::revoke_token,
                "Revoke a token (admin)";
        }
    }
}
