//! The routes of the pages.

use std::sync::Arc;

use axum::{
    Extension, Router,
    routing::{get, post},
};
use serde_json::Value;
use tower_sessions::{SessionManagerLayer, cookie::SameSite};

use super::{
    accounts, api_reference, approval_rules, change_requests, history, policies, sign_in, single_sign_on, supervision,
    transfers,
};
use crate::{
    accounts::CALLBACK_PATH,
    http::{app_state::AppState, cookies::SESSION_COOKIE},
    sessions::PostgresSessionStore,
};

/// Returns the router of all pages. `/api-reference` renders `openapi_document`.
pub fn build_router(state: &AppState, openapi_document: Value) -> Router<Arc<AppState>> {
    let api_reference = get(api_reference::show_api_reference).layer(Extension(Arc::new(openapi_document)));
    build_session_router(state)
        .route("/", get(super::work::show_my_work))
        .route("/work", get(super::work::show_my_work))
        .route("/work/fragment", get(super::work::show_my_work_fragment))
        .route(
            "/backlog",
            get(super::work::show_backlog).post(super::work::submit_reassignment_form),
        )
        .route("/settings/calendar", get(super::calendar::show_calendar))
        .route("/sign-in/provider", get(single_sign_on::start_authorization))
        .route("/language", post(sign_in::choose_language))
        .route("/policies", get(policies::show_policy_list))
        .route("/policies/{number}", get(policies::show_policy))
        .route("/policies/{number}/summary", get(history::show_summary))
        .route("/policies/{number}/endorsements", get(history::show_history))
        .route(
            "/policies/{number}/endorsements/{endorsement}",
            get(history::show_endorsement),
        )
        .route(
            "/policies/{number}/attachments",
            get(super::attachments::show_attachments_fragment),
        )
        .route("/attachments/{id}", get(super::attachments::show_attachment))
        .route(
            "/policies/{number}/change-requests/new",
            get(change_requests::show_received_request_form),
        )
        .route("/change-requests/next", get(change_requests::redirect_to_next_request))
        .route("/change-requests/{id}", get(change_requests::show_request))
        .route(
            "/change-requests/{id}/notices",
            get(change_requests::show_request_notices),
        )
        .route("/settings/approval-rules", get(approval_rules::show_approval_rules))
        .route("/policies/{number}/timeline", get(super::notes::show_timeline))
        .route(
            "/policies/{number}/timeline/fragment",
            get(super::notes::show_timeline_fragment),
        )
        .route(
            "/policies/{number}/history/fragment",
            get(super::notes::show_history_fragment),
        )
        .route(
            "/policies/{number}/notes/fragment",
            get(super::notes::show_highlighted_notes_fragment),
        )
        .route(
            "/policies/{number}/request-notes/{id}/fragment",
            get(super::notes::show_request_notes_fragment),
        )
        .route("/assignee-suggestions", get(super::notes::show_assignee_suggestions))
        .route("/new-policy", get(policies::show_new_policy_form))
        .route("/drafts", get(policies::show_drafts))
        .route("/board", get(supervision::show_board))
        .route("/insights", get(supervision::show_insights))
        .route("/audit", get(supervision::show_audit_trail))
        .route("/account", get(accounts::show_own_account))
        .route("/accounts", get(accounts::show_account_list))
        .route("/accounts/{name}", get(accounts::show_account))
        .route("/transfers", get(transfers::show_transfer_list))
        .route("/transfers/{id}", get(transfers::show_transfer))
        .route("/api-reference", api_reference)
}

/// Returns the routes that start or end a session. Only they have the session layer; the rest just read its cookie.
fn build_session_router(state: &AppState) -> Router<Arc<AppState>> {
    // The response middleware adds `Secure` wherever a cookie could cross a network.
    let session_layer = SessionManagerLayer::new(PostgresSessionStore::new(state.database.clone()))
        .with_name(SESSION_COOKIE.name)
        .with_same_site(SameSite::Lax)
        .with_secure(false);
    Router::new()
        .route(
            "/sign-in",
            get(sign_in::show_sign_in_form).post(sign_in::submit_sign_in_form),
        )
        .route(CALLBACK_PATH, get(single_sign_on::handle_callback))
        .route("/sign-out", post(sign_in::sign_out))
        .route_layer(session_layer)
}
