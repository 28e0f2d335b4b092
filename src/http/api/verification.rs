//! The handler of caller verification.

use axum::Json;
use domain::{
    api::{VerificationRequest, VerificationResult},
    values::PolicyNumber,
};

use crate::http::{
    State,
    error::ApiResult,
    extract::{ActiveCaller, JsonBody, Path, RequestLanguage},
};

/// Responds with whether a caller's answer matches the policy.
pub(super) async fn verify_caller(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    JsonBody(request): JsonBody<VerificationRequest>,
) -> ApiResult<Json<VerificationResult>> {
    let verification = &state.verification;
    Ok(Json(
        verification.verify_caller(&actor, &number, &request, language).await?,
    ))
}
