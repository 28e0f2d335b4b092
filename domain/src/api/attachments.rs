//! Attachments: scans and photos that support a policy or its change requests.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::UserSummary;
use crate::{
    i18n::Language,
    values::{ParseInput, PolicyNumber, choices},
};

/// The size limit of an attachment, in units of 1024 × 1024 bytes.
pub const MAX_ATTACHMENT_MEGABYTES: usize = 20;
/// The size limit of an attachment.
pub const MAX_ATTACHMENT_BYTES: usize = MAX_ATTACHMENT_MEGABYTES << 20;

choices!(
    /// The kinds of document that the pages offer, and show in the user's language.
    AttachmentKind {
        SignedForm = "signed_form" document_signed_form,
        IdentityDocument = "identity_document" document_identity,
        Consent = "consent" document_consent,
        Correspondence = "correspondence" document_correspondence,
        Other = "other" document_other,
    }
);

choices!(
    /// The format of an attachment, as recognized from its content.
    AttachmentFormat {
        Pdf = "application/pdf" pdf_format,
        Jpeg = "image/jpeg" jpeg_format,
        Png = "image/png" png_format,
    }
);

/// The description of an attached file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Attachment {
    pub id: Uuid,
    pub policy: PolicyNumber,
    pub name: String,
    /// `signed_form`, `identity_document`, `consent`, `correspondence`, `other`, or the uploader's own text.
    pub kind: String,
    #[serde(rename = "media_type")]
    pub format: AttachmentFormat,
    /// In bytes.
    pub size: usize,
    /// The SHA-256 hash of the file, in hexadecimal.
    pub sha256: String,
    /// The change requests that it supports, oldest first.
    pub requests: Vec<RequestReference>,
    pub uploaded_by: UserSummary,
    pub created_at: DateTime<Utc>,
    /// Null unless it is withdrawn.
    pub withdrawal: Option<AttachmentWithdrawal>,
}

impl Attachment {
    /// Returns the label of a standard `kind` in `language`, and any other `kind` as it is.
    pub fn format_kind(&self, language: Language) -> String {
        match AttachmentKind::parse(&self.kind) {
            Ok(kind) => kind.label(language).to_owned(),
            Err(_) => self.kind.clone(),
        }
    }

    /// Whether it is linked to the request `request_id`.
    pub fn supports_request(&self, request_id: Uuid) -> bool {
        self.requests.iter().any(|request| request.id == request_id)
    }
}

/// Identifies a change request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RequestReference {
    pub id: Uuid,
    /// The number by which people refer to it.
    pub number: i64,
}

/// Who withdrew an attachment, when and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AttachmentWithdrawal {
    pub user: UserSummary,
    pub reason: String,
    pub created_at: DateTime<Utc>,
}

/// A policy's attachments, newest first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AttachmentList {
    pub attachments: Vec<Attachment>,
}

/// Selects a policy's attachments.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AttachmentFilter {
    /// Selects those that support this change request.
    pub request: Option<Uuid>,
}

/// Describes the file in the body of an upload.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AttachmentOptions {
    /// The file's name. Defaults to `attachment`, with the extension of its format.
    pub name: String,
    /// `signed_form`, `identity_document`, `consent`, `correspondence`, `other` (the default), or any short text.
    pub kind: String,
    /// An open change request of the policy, which the file supports.
    pub request: Option<Uuid>,
}

/// How an attachment is served.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DownloadOptions {
    /// Whether a browser is to show the file. Otherwise it saves it.
    pub preview: bool,
}

/// Links an attachment to a change request.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AttachmentLinkRequest {
    /// An open change request of the attachment's policy.
    pub request: Uuid,
}

/// Withdraws an attachment that was added in error.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AttachmentWithdrawalRequest {
    /// Required.
    pub reason: String,
}

/// What the attachments panel of a policy or of a change request shows.
#[derive(Clone, Debug)]
pub struct AttachmentPanel {
    pub policy: PolicyNumber,
    /// The request that the panel is about, to which it links each upload. `None` for the whole policy.
    pub request: Option<Uuid>,
    /// All of the policy's attachments, newest first.
    pub attachments: Vec<Attachment>,
    /// The policy's open requests, oldest first.
    pub open_requests: Vec<RequestReference>,
}

impl AttachmentPanel {
    /// Returns the panel of a policy that has never had a request or an attachment.
    pub fn new_empty(policy: PolicyNumber) -> Self {
        Self {
            policy,
            request: None,
            attachments: Vec::new(),
            open_requests: Vec::new(),
        }
    }

    /// Returns false if the panel is about a request that is closed.
    pub fn accepts_uploads(&self) -> bool {
        self.request
            .is_none_or(|request_id| self.open_requests.iter().any(|request| request.id == request_id))
    }
}
