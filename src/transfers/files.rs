//! Stores a transfer's files in PostgreSQL, in parts small enough to hold in memory.

use std::{
    fs::File,
    io::{Read, Write},
    pin::pin,
};

use futures_util::{Stream, StreamExt, stream};
use tempfile::NamedTempFile;
use tokio::task::block_in_place;
use uuid::Uuid;

use crate::{
    error::{Result, ServiceError},
    infra::postgres::Database,
};

const PART_BYTES: u64 = 1 << 20;

/// Which of a transfer's files is meant.
#[derive(Clone, Copy)]
pub(super) enum FileKind {
    /// The file to import.
    Upload,
    /// An import's report, or the exported file.
    Result,
}

impl FileKind {
    /// Returns its value in `transfer_files.name`.
    fn as_str(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Result => "result",
        }
    }
}

/// Returns a file that is deleted when it is dropped, and a second handle for writing it.
pub(super) fn create_temp_file() -> Result<(NamedTempFile, File)> {
    let temp_file = NamedTempFile::new().map_err(ServiceError::internal)?;
    let handle = temp_file.reopen().map_err(ServiceError::internal)?;
    Ok((temp_file, handle))
}

/// Stores `temp_file`, in place of any earlier file of this `kind`. Fails if the disk or PostgreSQL does.
pub(super) async fn store_file(
    database: &Database,
    transfer_id: Uuid,
    kind: FileKind,
    temp_file: &NamedTempFile,
) -> Result<()> {
    let mut file = temp_file.reopen().map_err(ServiceError::internal)?;
    let deletion = sqlx::query!(
        "delete from transfer_files where transfer = $1 and name = $2",
        transfer_id,
        kind.as_str(),
    );
    deletion.execute(&database.with_bulk_timeout()).await?;
    for part_index in 0.. {
        let mut bytes = Vec::new();
        block_in_place(|| (&mut file).take(PART_BYTES).read_to_end(&mut bytes)).map_err(ServiceError::internal)?;
        if bytes.is_empty() {
            break;
        }
        let insertion = sqlx::query!(
            "insert into transfer_files values ($1, $2, $3, $4)",
            transfer_id,
            kind.as_str(),
            part_index,
            bytes,
        );
        insertion.execute(database).await?;
    }
    Ok(())
}

/// Returns the parts of a stored file in order. The stream yields an error if the file is replaced or deleted
/// meanwhile.
pub(super) async fn stream_file(
    database: Database,
    transfer_id: Uuid,
    kind: FileKind,
) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let query = sqlx::query_scalar!(
        "select id from transfer_files where transfer = $1 and name = $2 order by part",
        transfer_id,
        kind.as_str(),
    );
    let part_ids = query.fetch_all(&database).await?;
    Ok(stream::iter(part_ids).then(move |part_id| fetch_part(database.clone(), part_id)))
}

/// Copies a stored file to a temporary one. Fails if the disk or PostgreSQL does, or the file is deleted meanwhile.
pub(super) async fn fetch_file(database: &Database, transfer_id: Uuid, kind: FileKind) -> Result<NamedTempFile> {
    let (temp_file, mut handle) = create_temp_file()?;
    let mut parts = pin!(stream_file(database.clone(), transfer_id, kind).await?);
    while let Some(part) = parts.next().await {
        let bytes = part?;
        block_in_place(|| handle.write_all(&bytes)).map_err(ServiceError::internal)?;
    }
    Ok(temp_file)
}

async fn fetch_part(database: Database, part_id: i64) -> Result<Vec<u8>> {
    let query = sqlx::query_scalar!("select bytes from transfer_files where id = $1", part_id);
    query
        .fetch_optional(&database)
        .await?
        .ok_or(ServiceError::TRANSFER_NOT_FOUND)
}
