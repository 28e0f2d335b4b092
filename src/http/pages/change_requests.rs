//! The pages of change requests. Their forms call the API.

use app::pages::{RequestPageData, render_received_request_page, render_request_notices_fragment, render_request_page};
use axum::response::{Html, Redirect};
use domain::{
    api::{ChangeRequestDetails, Permission, RequestState},
    i18n::Language,
    values::PolicyNumber,
};
use serde::Deserialize;
use uuid::Uuid;

use super::layout::{PageResult, PageUser};
use crate::{
    actor::Actor,
    change_requests::{find_next_pending_request, load_request},
    http::{
        app_state::State,
        error::ApiResult,
        extract::{Caller, Path, Query, RequestLanguage},
    },
};

/// The query of a request's page.
#[derive(Deserialize)]
pub(super) struct RequestPageQuery {
    /// The request from which the user moved on to this one.
    previous: Option<Uuid>,
}

/// The query of the redirect to the next request.
#[derive(Deserialize)]
pub(super) struct NextRequestQuery {
    /// The request that the user has just decided or skipped.
    after: Option<Uuid>,
}

/// What the page that requests its notices shows.
#[derive(Deserialize)]
pub(super) struct NoticesQuery {
    revision: i32,
    state: RequestState,
}

pub(super) async fn show_request(
    state: State,
    PageUser(actor, layout): PageUser,
    Path(id): Path<Uuid>,
    Query(query): Query<RequestPageQuery>,
) -> PageResult {
    let language = layout.language;
    let now = actor.get_local_time(&state.clock);
    let number = load_request(&state.database, id, language).await?.policy;
    // The activity version is read before all that it covers. So if any of that is stale, the page refreshes it.
    let (policy, activity) = state.policies.read_policy_with_activity(&number, language, now).await?;
    let (details, attachments, notes, previous) = tokio::join!(
        state.changes.read_request(&actor, id, language),
        state.attachments.load_panel(&number, Some(id)),
        state.notes.load_request_notes(&number, id, language),
        read_previous_request(&state, &actor, query.previous, language),
    );
    let data = RequestPageData {
        details: details?,
        policy,
        activity_version: activity.version,
        attachments: attachments?,
        notes: notes?,
        previous: previous?,
    };
    Ok(Html(render_request_page(layout, data)))
}

async fn read_previous_request(
    state: &State,
    actor: &Actor,
    previous_id: Option<Uuid>,
    language: Language,
) -> ApiResult<Option<ChangeRequestDetails>> {
    match previous_id {
        Some(id) => Ok(Some(state.changes.read_request(actor, id, language).await?)),
        None => Ok(None),
    }
}

pub(super) async fn show_request_notices(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    Query(shown): Query<NoticesQuery>,
) -> PageResult {
    let details = state.changes.read_request(&actor, id, language).await?;
    let now = actor.get_local_time(&state.clock);
    let policy = state
        .policies
        .read_policy(&details.request.policy, language, now)
        .await?;
    let fragment = render_request_notices_fragment(&details, &policy, shown.revision, shown.state, language);
    Ok(Html(fragment))
}

/// With no other request to decide, it redirects to the request `after`, or else to My work.
pub(super) async fn redirect_to_next_request(
    state: State,
    PageUser(actor, _): PageUser,
    Query(query): Query<NextRequestQuery>,
) -> ApiResult<Redirect> {
    let mut next_id = None;
    if actor.user.role.has_permission(Permission::DecideRequests) {
        next_id = find_next_pending_request(&state.database, actor.id, query.after).await?;
    }
    let url = match (next_id, query.after) {
        (_, Some(previous_id)) => {
            let id = next_id.unwrap_or(previous_id);
            format!("/change-requests/{id}?previous={previous_id}")
        }
        (Some(id), None) => format!("/change-requests/{id}"),
        (None, None) => "/work".to_owned(),
    };
    Ok(Redirect::to(&url))
}

pub(super) async fn show_received_request_form(
    state: State,
    PageUser(actor, layout): PageUser,
    Path(number): Path<PolicyNumber>,
) -> PageResult {
    let now = actor.get_local_time(&state.clock);
    let policy = state.policies.read_policy(&number, layout.language, now).await?;
    let today = policy.jurisdiction.get_today(now);
    Ok(Html(render_received_request_page(layout, policy, today)))
}
