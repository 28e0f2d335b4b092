//! The responses other than axum's `Json`. Each also describes itself in the OpenAPI document.

use aide::{OperationOutput, generate::GenContext, openapi};
use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::api::{API_PREFIX, ChangeRequest, Endorsement, HeldChange, Mapping, MaskedPolicy, SaveResult};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{changes::ChangeOutcome, error::ServiceError, http::error::ApiError};

/// Enough for the JSON of a policy with a few beneficiaries and riders.
const POLICY_BUFFER_BYTES: usize = 4096;

/// JSON with status 201.
pub struct Created<T>(pub T);

/// A policy, with status 200. It is serialized into one buffer, where `Json` would grow a small one many times.
pub struct PolicyResponse(pub MaskedPolicy);

/// A new policy, with status 201 and its URL in `Location`.
pub struct PolicyCreated(pub MaskedPolicy);

/// The outcome of a save, with status 201 if it made an endorsement, 200 if it changed nothing, and 202 if it is held.
pub struct SaveResponse(pub ChangeOutcome<SaveResult>);

/// The outcome of a change of status, with status 201 if it made an endorsement and 202 if it is held.
pub struct StatusResponse(pub ChangeOutcome<Endorsement>);

/// A mapping as indented JSON, which the browser saves as a file.
pub struct MappingFile(pub Mapping);

/// A file that the browser saves.
pub struct FileDownload {
    /// It is not escaped in the header, so it must be a name that this program generated.
    pub file_name: String,
    pub body: Body,
}

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

impl IntoResponse for PolicyResponse {
    fn into_response(self) -> Response {
        let mut json = Vec::with_capacity(POLICY_BUFFER_BYTES);
        match serde_json::to_writer(&mut json, &self.0) {
            Ok(()) => (
                [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))],
                json,
            )
                .into_response(),
            Err(error) => ApiError::from(ServiceError::from(error)).into_response(),
        }
    }
}

impl IntoResponse for PolicyCreated {
    fn into_response(self) -> Response {
        let location = [API_PREFIX, &self.0.number.to_url_path()].concat();
        ([(header::LOCATION, location)], Created(self.0)).into_response()
    }
}

impl IntoResponse for SaveResponse {
    fn into_response(self) -> Response {
        match self.0 {
            ChangeOutcome::Committed(result) if result.number.is_none() => Json(result).into_response(),
            ChangeOutcome::Committed(result) => Created(result).into_response(),
            ChangeOutcome::Held(request) => build_held_response(*request),
        }
    }
}

impl IntoResponse for StatusResponse {
    fn into_response(self) -> Response {
        match self.0 {
            ChangeOutcome::Committed(endorsement) => Created(endorsement).into_response(),
            ChangeOutcome::Held(request) => build_held_response(*request),
        }
    }
}

/// Returns `request` with status 202 and its URL in `Location`.
fn build_held_response(request: ChangeRequest) -> Response {
    let headers = [(header::LOCATION, format!("{API_PREFIX}/change-requests/{}", request.id))];
    (StatusCode::ACCEPTED, headers, Json(HeldChange { request })).into_response()
}

impl IntoResponse for MappingFile {
    fn into_response(self) -> Response {
        let headers = [
            (header::CONTENT_TYPE, "application/json"),
            (header::CONTENT_DISPOSITION, "attachment; filename=\"mapping.json\""),
        ];
        match serde_json::to_vec_pretty(&self.0) {
            Ok(json) => (headers, json).into_response(),
            Err(error) => ApiError::from(ServiceError::from(error)).into_response(),
        }
    }
}

impl IntoResponse for FileDownload {
    fn into_response(self) -> Response {
        let disposition = format!("attachment; filename=\"{}\"", self.file_name);
        let headers = [
            (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
            (header::CONTENT_DISPOSITION, disposition),
        ];
        (headers, self.body).into_response()
    }
}

/// Implements `OperationOutput` for each line of the form `RESPONSE => BODY, STATUSES;`, which may repeat
/// `=> BODY, STATUSES`.
macro_rules! document_responses {
    ($($response:ty $(where $generic:ident)? => $($body:ty, $statuses:expr)=>+;)+) => {$(
        impl$(<$generic: JsonSchema>)? OperationOutput for $response {
            type Inner = ();

            fn inferred_responses(
                context: &mut GenContext,
                operation: &mut openapi::Operation,
            ) -> Vec<(Option<u16>, openapi::Response)> {
                let mut responses = Vec::new();
                $(
                    let body = <$body>::operation_response(context, operation).unwrap_or_default();
                    responses.extend($statuses.into_iter().map(|status: u16| (Some(status), body.clone())));
                )+
                responses
            }
        }
    )+};
}

document_responses! {
    Created<T> where T => Json<T>, [201];
    PolicyResponse => Json<MaskedPolicy>, [200];
    PolicyCreated => Json<MaskedPolicy>, [201];
    SaveResponse => Json<SaveResult>, [200, 201] => Json<HeldChange>, [202];
    StatusResponse => Json<Endorsement>, [201] => Json<HeldChange>, [202];
    MappingFile => Json<Mapping>, [200];
    FileDownload => Bytes, [200];
    // Errors are documented as every operation's default response.
    ApiError => (), [];
}
