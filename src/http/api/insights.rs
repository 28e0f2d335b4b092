//! The handler of `/insights`.

use axum::Json;
use domain::api::{Insights, InsightsFilter};

use crate::http::{
    app_state::State,
    error::ApiResult,
    extract::{Caller, Query},
};

pub(super) async fn get_insights(
    state: State,
    Caller(actor): Caller,
    Query(filter): Query<InsightsFilter>,
) -> ApiResult<Json<Insights>> {
    let insights = state.activity.load_insights(&actor, filter.period).await?;
    Ok(Json(insights))
}
