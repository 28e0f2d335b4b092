//! The handlers for notes and tasks.

use axum::{Json, http::HeaderMap};
use domain::{
    api::{NewNote, Note, NoteFilter, NotePage, NotePin},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{endorsements::parse_idempotency_key, responses::Created, uncancellable::run_uncancellable};
use crate::http::{
    State,
    error::ApiResult,
    extract::{ActiveCaller, Caller, JsonBody, Path, Query, RequestLanguage},
};

pub(super) async fn list_notes(
    state: State,
    _: Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    Query(filter): Query<NoteFilter>,
) -> ApiResult<Json<NotePage>> {
    Ok(Json(state.notes.list_notes(&number, &filter, language).await?))
}

pub(super) async fn add_note(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    headers: HeaderMap,
    JsonBody(request): JsonBody<NewNote>,
) -> ApiResult<Created<Note>> {
    let key = parse_idempotency_key(&headers)?;
    let addition = async move {
        state
            .notes
            .add_note(&actor, &number, request, key.as_deref(), language)
            .await
    };
    Ok(Created(run_uncancellable(addition).await?))
}

pub(super) async fn set_pin(
    state: State,
    _: ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
    JsonBody(pin): JsonBody<NotePin>,
) -> ApiResult<Json<Note>> {
    let update = async move { state.notes.set_pin(id, pin, language).await };
    Ok(Json(run_uncancellable(update).await?))
}

pub(super) async fn complete_task(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(id): Path<Uuid>,
) -> ApiResult<Json<Note>> {
    let completion = async move { state.notes.complete_task(&actor, id, language).await };
    Ok(Json(run_uncancellable(completion).await?))
}
