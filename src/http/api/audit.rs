//! The handler of `/audit`.

use axum::Json;
use domain::api::{AuditFilter, AuditPage};

use crate::{
    audit,
    http::{
        app_state::State,
        error::ApiResult,
        extract::{Caller, Query},
    },
};

pub(super) async fn list_audit_records(
    state: State,
    Caller(actor): Caller,
    Query(filter): Query<AuditFilter>,
) -> ApiResult<Json<AuditPage>> {
    let page = audit::list_records(&state.database, &actor, &filter, audit::PAGE_SIZE).await?;
    Ok(Json(page))
}
