//! Streams an attachment out of PostgreSQL, after auditing that.

use domain::{
    api::{Attachment, AuditEvent, DownloadOptions},
    i18n::Language,
};
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use uuid::Uuid;

use super::{chunks::ChunkStore, service::AttachmentService};
use crate::{
    actor::Actor,
    audit,
    error::{Result, ServiceError},
};

const WITHDRAWN: ServiceError = ServiceError::NotFound(Language::attachment_is_withdrawn);

/// An attachment, and its content.
pub struct AttachmentDownload {
    pub attachment: Attachment,
    /// Reads each chunk when it is polled. It yields an error if the attachment is withdrawn meanwhile.
    pub chunks: BoxStream<'static, Result<Vec<u8>>>,
}

impl AttachmentService {
    /// Returns the attachment `attachment_id`. Fails with `NotFound` if it is unknown or withdrawn. It returns nothing
    /// unless the audit record is stored.
    pub async fn download_attachment(
        &self,
        actor: &Actor,
        attachment_id: Uuid,
        options: &DownloadOptions,
    ) -> Result<AttachmentDownload> {
        let attachment = self.load_attachment(attachment_id).await?;
        if attachment.withdrawal.is_some() {
            return Err(WITHDRAWN);
        }
        let event = AuditEvent::AttachmentDownload {
            attachment: attachment.id,
            name: attachment.name.clone(),
            preview: options.preview,
        };
        audit::record_event(&self.database, actor.id, Some(&attachment.policy), &event).await?;
        let chunks = stream_chunks(self.chunks.clone(), attachment.id, attachment.size);
        Ok(AttachmentDownload { attachment, chunks })
    }
}

/// Reads chunks until they total `size`, so it doesn't depend on the chunk size with which they were stored.
fn stream_chunks(store: ChunkStore, attachment_id: Uuid, size: usize) -> BoxStream<'static, Result<Vec<u8>>> {
    let initial_state: (ChunkStore, i32, usize) = (store, 0, 0);
    let chunks = stream::try_unfold(initial_state, move |(store, chunk_index, sent_bytes)| async move {
        if sent_bytes >= size {
            return Ok(None);
        }
        let chunk = store.select_chunk(attachment_id, chunk_index).await?.ok_or(WITHDRAWN)?;
        let next_state = (store, chunk_index + 1, sent_bytes + chunk.len());
        Ok(Some((chunk, next_state)))
    });
    chunks.boxed()
}
