//! The handlers for reading, logging and deciding change requests.

use axum::{Json, http::HeaderMap, response::NoContent};
use domain::{
    api::{
        Approval, ChangeRequest, ChangeRequestDetails, Decision, ReceivedRequest, RequestFilter, RequestPage,
        RevealedIdentities, RevisionReveal,
    },
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{endorsements::parse_idempotency_key, responses::Created, uncancellable::run_uncancellable};
use crate::{
    change_requests,
    http::{
        State,
        error::ApiResult,
        extract::{ActiveCaller, Caller, JsonBody, Path, Query, RequestLanguage},
    },
};

pub(super) async fn list_requests(
    state: State,
    _: Caller,
    RequestLanguage(language): RequestLanguage,
    Query(filter): Query<RequestFilter>,
) -> ApiResult<Json<RequestPage>> {
    let page = change_requests::list_requests(&state.database, &filter, language).await?;
    Ok(Json(page))
}

pub(super) async fn read_request(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
) -> ApiResult<Json<ChangeRequestDetails>> {
    Ok(Json(state.changes.read_request(&actor, id, language).await?))
}

pub(super) async fn receive_request(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    headers: HeaderMap,
    JsonBody(received): JsonBody<ReceivedRequest>,
) -> ApiResult<Created<ChangeRequest>> {
    let key = parse_idempotency_key(&headers)?;
    let request = state
        .changes
        .receive_request(&actor, &number, &received, key.as_deref(), language)
        .await?;
    Ok(Created(request))
}

pub(super) async fn approve_request(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    JsonBody(approval): JsonBody<Approval>,
) -> ApiResult<Json<ChangeRequest>> {
    let use_case = async move { state.changes.approve_request(&actor, id, &approval, language).await };
    Ok(Json(run_uncancellable(use_case).await?))
}

pub(super) async fn return_request(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    JsonBody(decision): JsonBody<Decision>,
) -> ApiResult<Json<ChangeRequest>> {
    let request = state.changes.return_request(&actor, id, &decision, language).await?;
    Ok(Json(request))
}

pub(super) async fn reject_request(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    JsonBody(decision): JsonBody<Decision>,
) -> ApiResult<Json<ChangeRequest>> {
    let request = state.changes.reject_request(&actor, id, &decision, language).await?;
    Ok(Json(request))
}

pub(super) async fn withdraw_request(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
) -> ApiResult<Json<ChangeRequest>> {
    let use_case = async move { state.changes.withdraw_request(&actor, id, language).await };
    Ok(Json(run_uncancellable(use_case).await?))
}

pub(super) async fn reveal_revision_identities(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    JsonBody(reveal): JsonBody<RevisionReveal>,
) -> ApiResult<Json<RevealedIdentities>> {
    let revealed = state
        .changes
        .reveal_revision_identities(&actor, id, reveal.revision, language)
        .await?;
    Ok(Json(revealed))
}

pub(super) async fn create_request_drafts(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(id): Path<Uuid>,
) -> ApiResult<NoContent> {
    state.changes.create_request_drafts(&actor, id).await?;
    Ok(NoContent)
}
