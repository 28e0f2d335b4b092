//! The handlers of the work queue.

use axum::Json;
use domain::api::{Backlog, BacklogFilter, MyWork, MyWorkFilter, Reassignment, ReassignmentReport, WorkCount};

use super::run_uncancellable;
use crate::http::{
    app_state::State,
    error::ApiResult,
    extract::{ActiveCaller, Caller, JsonBody, Query, RequestLanguage},
};

pub(super) async fn get_my_work(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Query(filter): Query<MyWorkFilter>,
) -> ApiResult<Json<MyWork>> {
    Ok(Json(state.work.load_my_work(&actor, &filter, language).await?))
}

/// Pages poll this, so it doesn't restart the session's idle timeout.
pub(super) async fn count_work(state: State, Caller(actor): Caller) -> ApiResult<Json<WorkCount>> {
    Ok(Json(state.work.count_work(&actor).await?))
}

pub(super) async fn get_backlog(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Query(filter): Query<BacklogFilter>,
) -> ApiResult<Json<Backlog>> {
    Ok(Json(state.work.load_backlog(&actor, &filter, language).await?))
}

pub(super) async fn reassign_work(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(reassignment): JsonBody<Reassignment>,
) -> ApiResult<Json<ReassignmentReport>> {
    let report = run_uncancellable(async move { state.work.reassign_work(&actor, &reassignment).await }).await?;
    Ok(Json(report))
}
