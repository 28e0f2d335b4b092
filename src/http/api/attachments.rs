//! The handlers of attachments, and the headers with which a file is served.

use aide::{OperationInput, OperationOutput, generate::GenContext, openapi};
use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderName, header},
    response::{IntoResponse, Response},
};
use domain::{
    api::{
        Attachment, AttachmentFilter, AttachmentLinkRequest, AttachmentList, AttachmentOptions,
        AttachmentWithdrawalRequest, DownloadOptions,
    },
    values::PolicyNumber,
};
use futures_util::TryStreamExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use uuid::Uuid;

use super::{
    responses::{Created, FileDownload},
    uncancellable::run_uncancellable,
};
use crate::{
    attachments::AttachmentDownload,
    http::{
        State,
        error::ApiResult,
        extract::{ActiveCaller, AttachmentUpload, Caller, JsonBody, Path, Query, TransferPermit},
    },
    infra::error::format_error_chain,
};

/// The file gets an opaque origin, and can load and run nothing. A browser styles its own image viewer inline.
const SANDBOX_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
const CROSS_ORIGIN_RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");
const ENCODED_NAME_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// The content of an attachment.
pub(super) struct AttachmentResponse {
    download: AttachmentDownload,
    options: DownloadOptions,
    permit: TransferPermit,
}

/// Stores the request's body as an attachment.
pub(super) async fn upload_attachment(
    state: State,
    Path(number): Path<PolicyNumber>,
    Query(options): Query<AttachmentOptions>,
    upload: AttachmentUpload,
) -> ApiResult<Created<Attachment>> {
    let AttachmentUpload { actor, permit, file } = upload;
    // After a disconnect, the use case reads an error from the body, and deletes the chunks that it has stored.
    let use_case = async move {
        let _permit = permit;
        let attachments = &state.attachments;
        attachments.upload_attachment(&actor, &number, &options, file).await
    };
    Ok(Created(run_uncancellable(use_case).await?))
}

/// Responds with the descriptions of a policy's attachments.
pub(super) async fn list_attachments(
    state: State,
    _: Caller,
    Path(number): Path<PolicyNumber>,
    Query(filter): Query<AttachmentFilter>,
) -> ApiResult<Json<AttachmentList>> {
    let attachments = state.attachments.list_attachments(&number, &filter).await?;
    Ok(Json(AttachmentList { attachments }))
}

/// Streams an attachment.
pub(super) async fn download_attachment(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    permit: TransferPermit,
    Path(id): Path<Uuid>,
    Query(options): Query<DownloadOptions>,
) -> ApiResult<AttachmentResponse> {
    let download = state.attachments.download_attachment(&actor, id, &options).await?;
    Ok(AttachmentResponse {
        download,
        options,
        permit,
    })
}

/// Links an attachment to an open request of its policy.
pub(super) async fn link_attachment(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(id): Path<Uuid>,
    JsonBody(body): JsonBody<AttachmentLinkRequest>,
) -> ApiResult<Json<Attachment>> {
    let use_case = async move { state.attachments.link_attachment(&actor, id, body.request).await };
    Ok(Json(run_uncancellable(use_case).await?))
}

/// Withdraws an attachment.
pub(super) async fn withdraw_attachment(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(id): Path<Uuid>,
    JsonBody(body): JsonBody<AttachmentWithdrawalRequest>,
) -> ApiResult<Json<Attachment>> {
    let use_case = async move { state.attachments.withdraw_attachment(&actor, id, &body.reason).await };
    Ok(Json(run_uncancellable(use_case).await?))
}

impl IntoResponse for AttachmentResponse {
    fn into_response(self) -> Response {
        let AttachmentDownload { attachment, chunks } = self.download;
        let disposition_type = if self.options.preview { "inline" } else { "attachment" };
        let disposition = format_content_disposition(disposition_type, &attachment.name);
        let headers = [
            (header::CONTENT_TYPE, attachment.format.code().to_owned()),
            (header::CONTENT_LENGTH, attachment.size.to_string()),
            (header::CONTENT_DISPOSITION, disposition),
            (header::CONTENT_SECURITY_POLICY, SANDBOX_POLICY.to_owned()),
            (header::CACHE_CONTROL, "private, no-store".to_owned()),
            (CROSS_ORIGIN_RESOURCE_POLICY, "same-origin".to_owned()),
        ];

        // An error after the response has begun only aborts the connection, so it is logged here. The closure owns the
        // permit, so that the permit lasts as long as the body.
        let permit = self.permit;
        let id = attachment.id;
        let chunks = chunks.inspect_err(move |error| {
            let _permit = &permit;
            let cause = format_error_chain(error);
            tracing::warn!("the download of attachment {id} was aborted: {cause}");
        });
        (headers, Body::from_stream(chunks)).into_response()
    }
}

/// Returns a `Content-Disposition` (RFC 6266) with `file_name` percent-encoded, and with an ASCII approximation of it
/// for clients that read only `filename`.
fn format_content_disposition(disposition_type: &str, file_name: &str) -> String {
    let is_unsafe = |character: char| !character.is_ascii_alphanumeric() && !" .-_()".contains(character);
    let ascii_name = file_name.replace(is_unsafe, "_");
    let encoded_name = utf8_percent_encode(file_name, ENCODED_NAME_CHARACTERS);
    format!("{disposition_type}; filename=\"{ascii_name}\"; filename*=UTF-8''{encoded_name}")
}

impl OperationInput for TransferPermit {}

impl OperationInput for AttachmentUpload {
    fn operation_input(context: &mut GenContext, operation: &mut openapi::Operation) {
        Bytes::operation_input(context, operation);
    }
}

impl OperationOutput for AttachmentResponse {
    type Inner = ();

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut openapi::Operation,
    ) -> Vec<(Option<u16>, openapi::Response)> {
        FileDownload::inferred_responses(context, operation)
    }
}
