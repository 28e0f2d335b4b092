//! Attachments. They are streamed to and from PostgreSQL in chunks, so no file is held in memory, and no connection is
//! held while a client sends or receives.

mod chunks;
mod cleanup;
mod download;
mod error;
mod file_name;
mod format;
mod repository;
mod service;
mod upload;

pub use self::{
    cleanup::discard_abandoned_uploads, download::AttachmentDownload, service::AttachmentService, upload::UploadedFile,
};
