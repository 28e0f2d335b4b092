//! The handlers of `/settings/calendar`.

use axum::Json;
use domain::api::{Calendar, CalendarRequest};

use crate::{
    calendar,
    http::{
        app_state::State,
        error::ApiResult,
        extract::{ActiveCaller, Caller, JsonBody},
    },
};

pub(super) async fn get_calendar(state: State, _: Caller) -> ApiResult<Json<Calendar>> {
    Ok(Json(calendar::load_calendar(&state.database).await?))
}

pub(super) async fn replace_calendar(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(request): JsonBody<CalendarRequest>,
) -> ApiResult<Json<Calendar>> {
    Ok(Json(
        calendar::replace_calendar(&state.database, &actor, request).await?,
    ))
}
