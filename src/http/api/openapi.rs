//! Generation of the OpenAPI document. Its request and response schemas come from the handlers' types.

use aide::{
    OperationInput,
    axum::ApiRouter,
    generate::{self, GenContext},
    openapi::{OpenApi, Operation, Paths},
};
use axum::{Json, Router, body::Bytes};
use domain::api::{API_PREFIX, Problem};
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::http::extract::{ActiveCaller, Caller, JsonBody, Path, Query, RequestLanguage, UploadRequest};

/// The operations that take an `Idempotency-Key`.
const IDEMPOTENT_OPERATION_IDS: [&str; 4] = ["save", "create_policy", "add_note", "receive_change_request"];

impl OperationInput for Caller {}
impl OperationInput for ActiveCaller {}
impl OperationInput for RequestLanguage {}
/// [`complete_operation`] derives a path's parameters from its route.
impl<T> OperationInput for Path<T> {}

impl<T: JsonSchema> OperationInput for Query<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        axum::extract::Query::<T>::operation_input(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for JsonBody<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Json::<T>::operation_input(context, operation);
    }
}

impl OperationInput for UploadRequest {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Bytes::operation_input(context, operation);
    }
}

/// Returns the router that `build_routes` builds, and its document. It takes a function, since aide generates schemas
/// while routes are added, and its generator must be configured first.
pub(super) fn generate_document<S: Clone + Send + Sync + 'static>(
    build_routes: fn() -> ApiRouter<S>,
) -> (Router<S>, Value) {
    let problem_schema = generate::in_context(|context| {
        context.schema = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "#/components/schemas/".into())
            .into_generator();
        context.schema.subschema_for::<Problem>()
    });
    let mut api = OpenApi::default();
    let router = build_routes().finish_api(&mut api);
    strip_path_prefixes(&mut api);

    let mut document = json!(api);
    add_shared_definitions(&mut document, &problem_schema);
    complete_operations(&mut document);
    (router, document)
}

/// Makes the paths relative to the document's server URL.
fn strip_path_prefixes(api: &mut OpenApi) {
    if let Some(Paths { paths, .. }) = &mut api.paths {
        *paths = paths
            .drain(..)
            .map(|(path, item)| (path.replacen(API_PREFIX, "", 1), item))
            .collect();
    }
}

fn add_shared_definitions(document: &mut Value, problem_schema: &Schema) {
    document["info"] = json!({ "title": "Policydesk", "version": env!("CARGO_PKG_VERSION") });
    document["servers"] = json!([{ "url": API_PREFIX }]);
    document["security"] = json!([{ "token": [] }]);
    document["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
    document["components"]["responses"] = json!({
        "Problem": {
            "description": "An error, as an RFC 9457 problem document",
            "content": { "application/problem+json": { "schema": problem_schema } },
        },
    });
}

fn complete_operations(document: &mut Value) {
    let Value::Object(paths) = &mut document["paths"] else {
        return;
    };
    for (path, item) in paths {
        let Value::Object(operations) = item else {
            continue;
        };
        for operation in operations.values_mut() {
            complete_operation(path, operation);
        }
    }
}

/// Adds what the handler's types don't describe: the error response, and the parameters in `path` and in headers.
fn complete_operation(path: &str, operation: &mut Value) {
    operation["responses"]["default"] = json!({ "$ref": "#/components/responses/Problem" });

    let parameter_names = path.split('/').filter_map(|segment| segment.strip_circumfix('{', '}'));
    let mut parameters: Vec<Value> = parameter_names.map(describe_path_parameter).collect();
    if IDEMPOTENT_OPERATION_IDS
        .iter()
        .any(|id| operation["operationId"] == *id)
    {
        parameters.push(json!({
            "name": "Idempotency-Key",
            "in": "header",
            "schema": { "type": "string", "maxLength": 500 },
        }));
    }
    if let Some(query_parameters) = operation["parameters"].as_array() {
        parameters.extend_from_slice(query_parameters);
    }
    operation["parameters"] = parameters.into();
}

fn describe_path_parameter(name: &str) -> Value {
    let schema = match name {
        "id" => json!({ "type": "string", "format": "uuid" }),
        "endorsement" | "token" => json!({ "type": "integer" }),
        "section" => json!({ "$ref": "#/components/schemas/Section" }),
        _ => json!({ "type": "string", "minLength": 1 }),
    };
    json!({ "name": name, "in": "path", "required": true, "schema": schema })
}
