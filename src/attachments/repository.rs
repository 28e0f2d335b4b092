//! The SQL of attachments, apart from their chunks.

use domain::{
    api::{Attachment, AttachmentFormat, AttachmentWithdrawal, RequestReference, UserSummary},
    error::ValidationError,
    i18n::Language,
    values::PolicyNumber,
};
use uuid::Uuid;

use crate::{
    error::{Result, ServiceError},
    infra::postgres::{Database, parse_column},
};

/// The limit on one policy's attachments that are not withdrawn.
const MAX_ATTACHMENTS_PER_POLICY: u16 = 500;

/// What an upload is attached to.
#[derive(Clone, Copy)]
pub(super) struct AttachmentTarget<'a> {
    pub policy: &'a PolicyNumber,
    pub request_id: Option<Uuid>,
}

/// An upload whose chunks are all stored.
pub(super) struct CompleteUpload {
    pub id: Uuid,
    pub name: String,
    pub kind: String,
    pub format: AttachmentFormat,
    pub size: usize,
    pub sha256: Vec<u8>,
}

/// Fails if the policy of `target` doesn't exist, or its request is not an open request of that policy.
pub(super) async fn check_target(database: &Database, target: AttachmentTarget<'_>) -> Result<()> {
    let query = sqlx::query_scalar!(
        r#"select coalesce(find_attachment_obstacle($1, $2), 'attached') as "outcome!""#,
        target.policy.to_key(),
        target.request_id,
    );
    check_outcome(&query.fetch_one(database).await?)
}

/// Attaches `upload`, and returns its id, or that of an identical attachment by the same user. Fails as
/// [`check_target`] does, and if the user is disabled, the policy is at its limit, or the upload was discarded.
pub(super) async fn complete_upload(
    database: &Database,
    user_id: i32,
    target: AttachmentTarget<'_>,
    upload: &CompleteUpload,
) -> Result<Uuid> {
    let query = sqlx::query!(
        r#"select outcome as "outcome!", stored_id
           from complete_attachment_upload($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)"#,
        upload.id,
        target.policy.to_key(),
        target.request_id,
        upload.name,
        upload.kind,
        upload.format.code(),
        i32::try_from(upload.size).map_err(ServiceError::internal)?,
        upload.sha256,
        user_id,
        i32::from(MAX_ATTACHMENTS_PER_POLICY),
    );
    let row = query.fetch_one(database).await?;
    check_outcome(&row.outcome)?;
    row.stored_id
        .ok_or_else(|| ServiceError::internal("complete_attachment_upload returned no id"))
}

/// Links `attachment` to a request. Fails as [`check_target`] does, and if it is withdrawn.
pub(super) async fn insert_link(
    database: &Database,
    user_id: i32,
    attachment: &Attachment,
    request_id: Uuid,
) -> Result<()> {
    let query = sqlx::query_scalar!(
        r#"select link_attachment($1, $2, $3, $4) as "outcome!""#,
        attachment.id,
        attachment.policy.to_key(),
        request_id,
        user_id,
    );
    check_outcome(&query.fetch_one(database).await?)
}

/// Withdraws `attachment` and audits that, unless it is withdrawn already.
pub(super) async fn withdraw_attachment(
    database: &Database,
    user_id: i32,
    attachment: &Attachment,
    reason: &str,
) -> sqlx::Result<()> {
    let statement = sqlx::query!(
        "select from withdraw_attachment($1, $2, $3, $4)",
        attachment.id,
        attachment.policy.to_key(),
        user_id,
        reason,
    );
    statement.execute(database).await?;
    Ok(())
}

/// Converts the outcome of a SQL function to its error.
fn check_outcome(outcome: &str) -> Result<()> {
    let error = match outcome {
        "attached" => return Ok(()),
        "no_such_policy" => ServiceError::POLICY_NOT_FOUND,
        "no_such_request" => ServiceError::invalid_field("request", ValidationError::AttachmentRequestUnknown),
        "request_closed" => ServiceError::invalid_field("request", ValidationError::AttachmentRequestClosed),
        "too_many" => {
            let limit = MAX_ATTACHMENTS_PER_POLICY.into();
            ServiceError::invalid_field("file", ValidationError::TooManyAttachments { limit })
        }
        "withdrawn" => ServiceError::NotFound(Language::attachment_is_withdrawn),
        "user_disabled" => ServiceError::UNAUTHENTICATED,
        "expired" => ServiceError::RequestTimeout,
        _ => ServiceError::internal(format!("unknown attachment outcome {outcome}")),
    };
    Err(error)
}

/// Returns the attachment `attachment_id`, or all those of the policy `policy_key`, newest first.
pub(super) async fn select_attachments(
    database: &Database,
    attachment_id: Option<Uuid>,
    policy_key: Option<&str>,
) -> Result<Vec<Attachment>> {
    let query = sqlx::query!(
        r#"select attachments.id as "id!", policies.number as "policy_number!", attachments.name as "name!",
               kind as "kind!", media_type as "media_type!", size as "size!", encode(sha256, 'hex') as "sha256!",
               attachments.created_at as "created_at!", withdrawn_at as "withdrawn_at?",
               withdrawal_reason as "withdrawal_reason?",
               uploader.name as "uploader!", uploader.full_name as "uploader_name!",
               withdrawer.name as "withdrawer?", withdrawer.full_name as "withdrawer_name?",
               coalesce(links.ids, '{}') as "request_ids!", coalesce(links.numbers, '{}') as "request_numbers!"
           from attachments
           join policies on policies.key = attachments.policy
           join users uploader on uploader.id = uploaded_by
           left join users withdrawer on withdrawer.id = withdrawn_by
           cross join lateral (
               select array_agg(requests.id order by requests.number) as ids,
                   array_agg(requests.number order by requests.number) as numbers
               from attachment_links join change_requests requests on requests.id = attachment_links.request_id
               where attachment_id = attachments.id) links
           where attachments.id = $1 or attachments.policy = $2
           order by attachments.created_at desc, attachments.id desc"#,
        attachment_id,
        policy_key,
    );

    let mut attachments = Vec::new();
    for row in query.fetch_all(database).await? {
        let withdrawal = row.withdrawn_at.map(|created_at| AttachmentWithdrawal {
            user: UserSummary {
                name: row.withdrawer.unwrap_or_default(),
                full_name: row.withdrawer_name.unwrap_or_default(),
            },
            reason: row.withdrawal_reason.unwrap_or_default(),
            created_at,
        });
        let requests = row.request_ids.into_iter().zip(row.request_numbers);
        attachments.push(Attachment {
            id: row.id,
            policy: parse_column(&row.policy_number)?,
            name: row.name,
            kind: row.kind,
            format: parse_column(&row.media_type)?,
            size: usize::try_from(row.size).map_err(ServiceError::internal)?,
            sha256: row.sha256,
            requests: requests.map(|(id, number)| RequestReference { id, number }).collect(),
            uploaded_by: UserSummary {
                name: row.uploader,
                full_name: row.uploader_name,
            },
            created_at: row.created_at,
            withdrawal,
        });
    }
    Ok(attachments)
}

/// Returns the open requests of the policy `policy_key`, oldest first.
pub(super) async fn select_open_requests(database: &Database, policy_key: &str) -> sqlx::Result<Vec<RequestReference>> {
    let query = sqlx::query_as!(
        RequestReference,
        "select id, number from change_requests where policy = $1 and is_open order by number",
        policy_key,
    );
    query.fetch_all(database).await
}
