//! Reads and writes the chunks of attachments, on a bounded share of the database's connections.

use std::{sync::Arc, time::Duration};

use sha2::{Digest, Sha256};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};
use uuid::Uuid;

use crate::{
    error::Result,
    infra::{error::StoreError, postgres::Database},
};

/// The size of every chunk but a file's last. Each upload and download buffers one.
pub(super) const CHUNK_BYTES: usize = 256 << 10;
/// The main pool admits 6 writes at once, so this leaves 4 for saves however many files are in transit.
const MAX_CONCURRENT_STATEMENTS: usize = 2;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(20);

/// The `attachment_chunks` table. Clones share one queue. Each method fails if PostgreSQL does, or if it has waited in
/// that queue for [`QUEUE_TIMEOUT`].
#[derive(Clone)]
pub(super) struct ChunkStore {
    database: Database,
    permits: Arc<Semaphore>,
}

impl ChunkStore {
    /// Returns a store whose statements use the pool of `database`.
    pub(super) fn new(database: Database) -> Self {
        Self {
            database,
            permits: Arc::new(Semaphore::new(MAX_CONCURRENT_STATEMENTS)),
        }
    }

    /// Registers an upload, so that it can have chunks.
    pub(super) async fn insert_upload(&self, upload_id: Uuid) -> Result<()> {
        let _permit = self.acquire_permit().await?;
        let insertion = sqlx::query!("insert into attachment_uploads (id) values ($1)", upload_id);
        insertion.execute(&self.database).await?;
        Ok(())
    }

    /// Adds a chunk to `hasher` and stores it, unless its upload has been discarded. The completion detects that.
    pub(super) async fn insert_chunk(
        &self,
        upload_id: Uuid,
        chunk_index: i32,
        bytes: &[u8],
        hasher: &mut Sha256,
    ) -> Result<()> {
        let _permit = self.acquire_permit().await?;
        // Under the permit, so that many uploads can't fill the runtime's queue with hashing, ahead of saves.
        hasher.update(bytes);
        // The row lock makes a concurrent discard wait for this chunk, so that it leaves no orphan.
        let insertion = sqlx::query!(
            "insert into attachment_chunks (attachment_id, chunk_index, bytes)
             select id, $2, $3 from attachment_uploads where id = $1 for key share",
            upload_id,
            chunk_index,
            bytes,
        );
        insertion.execute(&self.database).await?;
        Ok(())
    }

    /// Deletes an upload and its chunks. Does nothing if it has become an attachment.
    pub(super) async fn discard_upload(&self, upload_id: Uuid) -> Result<()> {
        let _permit = self.acquire_permit().await?;
        let deletion = sqlx::query!("select from discard_attachment_uploads(array[$1::uuid])", upload_id);
        deletion.execute(&self.database).await?;
        Ok(())
    }

    /// Returns a chunk of an attachment, or `None` if there is no such chunk or the attachment is withdrawn.
    pub(super) async fn select_chunk(&self, attachment_id: Uuid, chunk_index: i32) -> Result<Option<Vec<u8>>> {
        let _permit = self.acquire_permit().await?;
        let query = sqlx::query_scalar!(
            "select bytes from attachment_chunks join attachments on attachments.id = attachment_id
             where attachment_id = $1 and chunk_index = $2 and withdrawn_at is null",
            attachment_id,
            chunk_index,
        );
        Ok(query.fetch_optional(&self.database).await?)
    }

    async fn acquire_permit(&self) -> Result<SemaphorePermit<'_>> {
        match timeout(QUEUE_TIMEOUT, self.permits.acquire()).await {
            Ok(Ok(permit)) => Ok(permit),
            Ok(Err(_)) | Err(_) => Err(StoreError::DatabaseOverloaded.into()),
        }
    }
}
