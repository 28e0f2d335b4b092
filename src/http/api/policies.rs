//! The handlers for searching, creating and reading policies, changing their status, and revealing identity numbers.

use std::borrow::Cow;

use axum::{Json, http::HeaderMap, response::NoContent};
use domain::{
    api::{PolicyPage, RevealRequest, SearchFilter, StatusRequest},
    policy::{Jurisdiction, Status},
    values::{Currency, Identity, PolicyNumber},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    endorsements::parse_idempotency_key,
    responses::{PolicyCreated, PolicyResponse, StatusResponse},
    uncancellable::run_uncancellable,
};
use crate::http::{
    State,
    error::ApiResult,
    extract::{ActiveCaller, AsOfQuery, Caller, JsonBody, Path, Query, RequestLanguage},
};

/// The body of `POST /policies`. It stays untyped until validation, which reports every invalid field at once.
#[derive(Deserialize)]
pub(super) struct NewPolicyBody(Map<String, Value>);

impl JsonSchema for NewPolicyBody {
    fn schema_name() -> Cow<'static, str> {
        "NewPolicy".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "number": generator.subschema_for::<PolicyNumber>(),
                "jurisdiction": generator.subschema_for::<Jurisdiction>(),
                "currency": generator.subschema_for::<Currency>(),
                "status": generator.subschema_for::<Status>(),
                "issued_on": { "type": "string", "examples": ["2024-03-01"] },
                "basic": build_section_schema("Basic"),
                "beneficiaries": build_section_schema("Beneficiaries"),
                "coverage": build_section_schema("Coverage"),
            },
            "required": [
                "number", "jurisdiction", "currency", "status", "issued_on", "basic", "beneficiaries", "coverage",
            ],
            "additionalProperties": false,
        })
    }
}

fn build_section_schema(schema_name: &str) -> Value {
    let description = format!("A `{schema_name}`. Rows need no id, and switches may be left out.");
    json!({ "type": "object", "description": description })
}

pub(super) async fn list_policies(
    state: State,
    Caller(actor): Caller,
    Query(filter): Query<SearchFilter>,
) -> ApiResult<Json<PolicyPage>> {
    Ok(Json(state.search.search_policies(&actor, &filter).await?))
}

/// As [`list_policies`], with the filter in the body. The query may be an identity number, and proxies log URLs.
pub(super) async fn search_policies(
    state: State,
    Caller(actor): Caller,
    JsonBody(filter): JsonBody<SearchFilter>,
) -> ApiResult<Json<PolicyPage>> {
    Ok(Json(state.search.search_policies(&actor, &filter).await?))
}

pub(super) async fn record_policy_opened(
    state: State,
    Caller(actor): Caller,
    Path(number): Path<PolicyNumber>,
) -> ApiResult<NoContent> {
    state.search.record_policy_opened(&actor, &number).await?;
    Ok(NoContent)
}

pub(super) async fn create_policy(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    headers: HeaderMap,
    JsonBody(NewPolicyBody(body)): JsonBody<NewPolicyBody>,
) -> ApiResult<PolicyCreated> {
    let key = parse_idempotency_key(&headers)?;
    let number = state.changes.create_policy(&actor, body, key.as_deref()).await?;
    let now = actor.get_local_time(&state.clock);
    Ok(PolicyCreated(state.policies.read_policy(&number, language, now).await?))
}

pub(super) async fn read_policy(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    Query(query): Query<AsOfQuery>,
) -> ApiResult<PolicyResponse> {
    let policy = match query.to_as_of()? {
        Some(as_of) => state.policies.read_policy_as_of(&number, as_of).await?,
        None => {
            let now = actor.get_local_time(&state.clock);
            let (mut policy, activity) = state.policies.read_policy_with_activity(&number, language, now).await?;
            policy.requests = state.live.list_open_requests(&number, activity).await?;
            policy
        }
    };
    Ok(PolicyResponse(policy))
}

pub(super) async fn change_status(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(number): Path<PolicyNumber>,
    JsonBody(request): JsonBody<StatusRequest>,
) -> ApiResult<StatusResponse> {
    let change = async move { state.changes.change_status(&actor, &number, &request).await };
    Ok(StatusResponse(run_uncancellable(change).await?))
}

pub(super) async fn reveal_identity(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(number): Path<PolicyNumber>,
    JsonBody(request): JsonBody<RevealRequest>,
) -> ApiResult<Json<Identity>> {
    Ok(Json(state.policies.reveal_identity(&actor, &number, &request).await?))
}
