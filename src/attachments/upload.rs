//! Streams an upload into PostgreSQL, and attaches it once it is complete.

use std::time::Duration;

use axum::body::Bytes;
use domain::{
    api::{Attachment, AttachmentFormat, AttachmentKind, AttachmentOptions, MAX_ATTACHMENT_BYTES},
    error::ValidationError,
    values::{ParseInput, PolicyNumber},
};
use futures_util::{StreamExt, stream::BoxStream};
use sha2::{Digest, Sha256};
use tokio::time::timeout;
use uuid::Uuid;

use super::{
    chunks::CHUNK_BYTES,
    error::UploadError,
    file_name::build_file_name,
    format::detect_format,
    repository::{self, AttachmentTarget, CompleteUpload},
    service::AttachmentService,
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError, parse_optional},
    infra::error::format_error_chain,
};

/// The largest file takes this long at 12 KB/s.
const UPLOAD_DEADLINE: Duration = Duration::from_mins(30);
const MAX_NAME_LENGTH: usize = 255;
const MAX_KIND_LENGTH: usize = 60;

/// A file as a client sends it.
pub struct UploadedFile {
    /// `None` if the client doesn't declare the size.
    pub declared_size: Option<usize>,
    /// The content, in frames of any size.
    pub frames: BoxStream<'static, Result<Bytes>>,
}

/// Regroups the frames of an upload into chunks, and checks its size.
struct ChunkReader {
    file: UploadedFile,
    /// The part of the latest frame that is in no chunk yet.
    remainder: Bytes,
    received_bytes: usize,
    is_finished: bool,
}

impl AttachmentService {
    /// Attaches `file` to the policy `number`, and returns the attachment. If `actor` has attached the same content
    /// under the same name and kind, returns that attachment instead, so a retry is safe.
    ///
    /// Fails if an option is invalid, the policy is unknown, the request is not an open one of the policy, or the file
    /// is too large, incomplete or of another format. If the future is dropped, its chunks remain for an hour.
    pub async fn upload_attachment(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        options: &AttachmentOptions,
        file: UploadedFile,
    ) -> Result<Attachment, UploadError> {
        if file.declared_size.is_some_and(|size| size > MAX_ATTACHMENT_BYTES) {
            return Err(UploadError::TooLarge);
        }
        let name = parse_text("name", &options.name, MAX_NAME_LENGTH)?;
        let kind = normalize_kind(parse_text("kind", &options.kind, MAX_KIND_LENGTH)?);
        let target = AttachmentTarget {
            policy: number,
            request_id: options.request,
        };
        repository::check_target(&self.database, target).await?;

        let upload_id = Uuid::new_v4();
        let result = async {
            let storing = timeout(UPLOAD_DEADLINE, self.store_chunks(upload_id, &name, kind, file));
            let upload = storing.await.map_err(|_| ServiceError::RequestTimeout)??;
            Ok::<Uuid, UploadError>(repository::complete_upload(&self.database, actor.id, target, &upload).await?)
        }
        .await;
        if !result.as_ref().is_ok_and(|attachment_id| *attachment_id == upload_id) {
            self.discard_upload(upload_id).await;
        }
        let attachment_id = result?;
        self.locks.publish_policy_changed(number).await;
        Ok(self.load_attachment(attachment_id).await?)
    }

    /// Stores nothing if the first chunk of `file` is not of an accepted format.
    async fn store_chunks(
        &self,
        upload_id: Uuid,
        name: &str,
        kind: String,
        file: UploadedFile,
    ) -> Result<CompleteUpload, UploadError> {
        let mut reader = ChunkReader::new(file);
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        reader.read_chunk(&mut chunk).await?;
        let format = require_format(&chunk)?;

        self.chunks.insert_upload(upload_id).await?;
        let mut hasher = Sha256::new();
        let mut chunk_index = 0;
        while !chunk.is_empty() {
            self.chunks
                .insert_chunk(upload_id, chunk_index, &chunk, &mut hasher)
                .await?;
            chunk_index += 1;
            reader.read_chunk(&mut chunk).await?;
        }
        Ok(CompleteUpload {
            id: upload_id,
            name: build_file_name(name, format),
            kind,
            format,
            size: reader.received_bytes,
            sha256: hasher.finalize().to_vec(),
        })
    }

    /// Only logs a failure, since the retention task repeats the deletion.
    async fn discard_upload(&self, upload_id: Uuid) {
        if let Err(error) = self.chunks.discard_upload(upload_id).await {
            tracing::warn!("discarding upload {upload_id} failed: {}", format_error_chain(&error));
        }
    }
}

impl ChunkReader {
    fn new(file: UploadedFile) -> Self {
        Self {
            file,
            remainder: Bytes::new(),
            received_bytes: 0,
            is_finished: false,
        }
    }

    /// Replaces the content of `chunk` with the next [`CHUNK_BYTES`] of the file, or with as many as remain.
    async fn read_chunk(&mut self, chunk: &mut Vec<u8>) -> Result<(), UploadError> {
        chunk.clear();
        while chunk.len() < CHUNK_BYTES && !self.is_finished {
            if self.remainder.is_empty() {
                self.read_frame().await?;
            }
            let byte_count = self.remainder.len().min(CHUNK_BYTES - chunk.len());
            chunk.extend_from_slice(&self.remainder.split_to(byte_count));
        }
        Ok(())
    }

    async fn read_frame(&mut self) -> Result<(), UploadError> {
        let Some(frame) = self.file.frames.next().await else {
            self.is_finished = true;
            if self.file.declared_size.is_some_and(|size| size != self.received_bytes) {
                return Err(ServiceError::malformed_field("file", "its size differs from Content-Length").into());
            }
            return Ok(());
        };
        self.remainder = frame?;
        self.received_bytes += self.remainder.len();
        if self.received_bytes > MAX_ATTACHMENT_BYTES {
            return Err(UploadError::TooLarge);
        }
        Ok(())
    }
}

fn require_format(first_chunk: &[u8]) -> Result<AttachmentFormat> {
    if first_chunk.is_empty() {
        return Err(ServiceError::invalid_field("file", ValidationError::EmptyFile));
    }
    detect_format(first_chunk).ok_or_else(|| ServiceError::invalid_field("file", ValidationError::UnsupportedFileType))
}

/// Returns `text` as it is stored, which may be empty. Fails with an error at `path` if it is invalid.
fn parse_text(path: &str, text: &str, max_length: usize) -> Result<String> {
    if text.chars().count() > max_length {
        let error = ValidationError::TooLong { limit: max_length };
        return Err(ServiceError::invalid_field(path, error));
    }
    Ok(parse_optional(path, text)?.unwrap_or_default())
}

/// Returns the code of a standard kind in any of its spellings, and any other text unchanged.
fn normalize_kind(kind: String) -> String {
    match AttachmentKind::parse(&kind) {
        Ok(standard_kind) => standard_kind.code().to_owned(),
        Err(_) if kind.is_empty() => AttachmentKind::Other.code().to_owned(),
        Err(_) => kind,
    }
}

#[cfg(test)]
mod tests {
    use futures_util::stream;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn build_reader(frames: Vec<Vec<u8>>, declared_size: Option<usize>) -> ChunkReader {
        let frames = stream::iter(frames).map(|frame| Ok(Bytes::from(frame))).boxed();
        ChunkReader::new(UploadedFile { declared_size, frames })
    }

    #[tokio::test]
    async fn regroups_frames_of_any_size_into_whole_chunks() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..50 {
            let sizes = [0, 1, 1000, CHUNK_BYTES - 1, CHUNK_BYTES, 2 * CHUNK_BYTES + 1];
            let frames: Vec<Vec<u8>> = (0..random.random_range(0..6_u8))
                .map(|frame_index| vec![frame_index; sizes[random.random_range(0..sizes.len())]])
                .collect();
            let content = frames.concat();
            let mut reader = build_reader(frames, Some(content.len()));
            let mut chunk = Vec::new();
            for expected in content.chunks(CHUNK_BYTES).chain([[].as_slice()]) {
                reader.read_chunk(&mut chunk).await.unwrap();
                assert!(chunk == expected);
            }
        }
    }

    #[tokio::test]
    async fn rejects_a_file_that_ends_before_its_declared_size() {
        let mut reader = build_reader(vec![b"%PDF-1.7".to_vec()], Some(9));
        assert!(reader.read_chunk(&mut Vec::new()).await.is_err());
    }
}
