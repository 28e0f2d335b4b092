//! The handlers for reading and replacing the approval rules.

use axum::Json;
use domain::policy::ApprovalRules;

use crate::http::{
    State,
    error::ApiResult,
    extract::{ActiveCaller, Caller, JsonBody},
};

pub(super) async fn read_approval_rules(state: State, _: Caller) -> ApiResult<Json<ApprovalRules>> {
    Ok(Json(state.changes.load_approval_rules().await?))
}

pub(super) async fn set_approval_rules(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(rules): JsonBody<ApprovalRules>,
) -> ApiResult<Json<ApprovalRules>> {
    Ok(Json(state.changes.set_approval_rules(&actor, rules).await?))
}
