//! Extractors, which turn a request into typed values. Each rejection is an `ApiError` that names its cause.

mod body;
mod caller;
mod file_transfer;
mod headers;
mod inputs;
mod origin;
mod queries;

pub use self::{
    caller::{ActiveCaller, Caller, get_session_credential},
    file_transfer::{AttachmentUpload, TransferPermit},
    headers::{RequestLanguage, get_header_text, has_loopback_host, negotiate_language},
    inputs::{Form, JsonBody, Path, Query, UploadRequest, parse_json},
    origin::{REQUEST_ID_HEADER, RequestOrigin},
    queries::{AsOfQuery, EndorsementPageQuery},
};
