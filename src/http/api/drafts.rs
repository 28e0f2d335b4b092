//! The handlers for the caller's drafts.

use axum::{Json, response::NoContent};
use domain::{
    api::{DraftList, DraftRequest, DraftVersion, PolicyDrafts, StoredDraft},
    policy::Section,
    values::PolicyNumber,
};
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use crate::http::{
    State,
    error::ApiResult,
    extract::{Caller, JsonBody, Path, Query},
};

type DraftPath = Path<(PolicyNumber, Section)>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Condition")]
pub(super) struct DiscardCondition {
    #[serde(rename = "writer")]
    writer_id: Option<Uuid>,
    #[serde(rename = "serial")]
    sequence: Option<i32>,
}

impl DiscardCondition {
    /// Returns the latest version that may be discarded, or `None` for any. A writer alone means all of its versions.
    fn to_draft_version(&self) -> Option<DraftVersion> {
        Some(DraftVersion {
            writer_id: self.writer_id?,
            sequence: self.sequence.unwrap_or(i32::MAX),
        })
    }
}

pub(super) async fn list_user_drafts(state: State, Caller(actor): Caller) -> ApiResult<Json<DraftList>> {
    let drafts = state.drafts.list_user_drafts(&actor).await?;
    Ok(Json(DraftList { drafts }))
}

pub(super) async fn list_policy_drafts(
    state: State,
    Caller(actor): Caller,
    Path(number): Path<PolicyNumber>,
) -> ApiResult<Json<PolicyDrafts>> {
    let drafts = state.drafts.list_policy_drafts(&actor, &number).await?;
    Ok(Json(PolicyDrafts { drafts }))
}

pub(super) async fn get_draft(
    state: State,
    Caller(actor): Caller,
    Path((number, section)): DraftPath,
) -> ApiResult<Json<StoredDraft>> {
    Ok(Json(state.drafts.get_draft(&actor, &number, section).await?))
}

pub(super) async fn upsert_draft(
    state: State,
    Caller(actor): Caller,
    Path((number, section)): DraftPath,
    JsonBody(request): JsonBody<DraftRequest>,
) -> ApiResult<NoContent> {
    state.drafts.upsert_draft(&actor, &number, section, request).await?;
    Ok(NoContent)
}

pub(super) async fn discard_draft(
    state: State,
    Caller(actor): Caller,
    Path((number, section)): DraftPath,
    Query(condition): Query<DiscardCondition>,
) -> ApiResult<NoContent> {
    let read_version = condition.to_draft_version();
    state
        .drafts
        .discard_draft(&actor, &number, section, read_version)
        .await?;
    Ok(NoContent)
}
