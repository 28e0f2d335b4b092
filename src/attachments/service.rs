//! The service, and its use cases that move no file: listing, linking and withdrawal.

use std::sync::Arc;

use domain::{
    api::{Attachment, AttachmentFilter, AttachmentPanel, Permission},
    i18n::Language,
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{
    chunks::ChunkStore,
    repository::{self, AttachmentTarget},
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError, parse_required},
    infra::postgres::Database,
    locks::LockService,
};

/// Stores and serves attachments. Any signed-in user may add, link and download them, as any may read a policy.
pub struct AttachmentService {
    pub(super) database: Database,
    pub(super) locks: Arc<LockService>,
    pub(super) chunks: ChunkStore,
}

impl AttachmentService {
    /// Returns the service. It notifies open pages through `locks`.
    pub fn new(database: Database, locks: Arc<LockService>) -> Self {
        Self {
            chunks: ChunkStore::new(database.clone()),
            database,
            locks,
        }
    }

    /// Returns the description of an attachment, even a withdrawn one. Fails with `NotFound` if there is none.
    pub async fn load_attachment(&self, attachment_id: Uuid) -> Result<Attachment> {
        let mut attachments = repository::select_attachments(&self.database, Some(attachment_id), None).await?;
        attachments
            .pop()
            .ok_or(ServiceError::NotFound(Language::no_such_attachment))
    }

    /// Returns the attachments of the policy `number` that match `filter`, newest first, including withdrawn ones.
    /// Fails with `NotFound` if there is no such policy.
    pub async fn list_attachments(&self, number: &PolicyNumber, filter: &AttachmentFilter) -> Result<Vec<Attachment>> {
        let mut attachments = repository::select_attachments(&self.database, None, Some(&number.to_key())).await?;
        if attachments.is_empty() {
            let target = AttachmentTarget {
                policy: number,
                request_id: None,
            };
            repository::check_target(&self.database, target).await?;
        }
        if let Some(request_id) = filter.request {
            attachments.retain(|attachment| attachment.supports_request(request_id));
        }
        Ok(attachments)
    }

    /// Returns the data of the panel of the policy `number`, or of its request `request_id`. Fails if PostgreSQL does.
    pub async fn load_panel(&self, number: &PolicyNumber, request_id: Option<Uuid>) -> Result<AttachmentPanel> {
        let policy_key = number.to_key();
        Ok(AttachmentPanel {
            policy: number.clone(),
            request: request_id,
            attachments: repository::select_attachments(&self.database, None, Some(&policy_key)).await?,
            open_requests: repository::select_open_requests(&self.database, &policy_key).await?,
        })
    }

    /// Makes an attachment support the request `request_id` too, and returns it. Repeating that changes nothing. Fails
    /// if it is unknown or withdrawn, or the request is not an open one of its policy.
    pub async fn link_attachment(&self, actor: &Actor, attachment_id: Uuid, request_id: Uuid) -> Result<Attachment> {
        let attachment = self.load_attachment(attachment_id).await?;
        repository::insert_link(&self.database, actor.id, &attachment, request_id).await?;
        self.locks.publish_policy_changed(&attachment.policy).await;
        self.load_attachment(attachment_id).await
    }

    /// Withdraws an attachment, and returns it. A second withdrawal changes nothing. Fails if `actor` lacks
    /// [`Permission::WithdrawAttachments`], `reason` is blank or invalid, or the attachment is unknown.
    pub async fn withdraw_attachment(&self, actor: &Actor, attachment_id: Uuid, reason: &str) -> Result<Attachment> {
        actor.require(Permission::WithdrawAttachments)?;
        let reason: String = parse_required("reason", reason)?;
        let attachment = self.load_attachment(attachment_id).await?;
        repository::withdraw_attachment(&self.database, actor.id, &attachment, &reason).await?;
        self.locks.publish_policy_changed(&attachment.policy).await;
        self.load_attachment(attachment_id).await
    }
}
