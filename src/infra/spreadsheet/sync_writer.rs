//! Flushes a large file to the disk while it is written.
//!
//! The kernel would otherwise write back hundreds of megabytes at once, and a database on the same disk could not
//! commit until it had finished.

use std::{
    fs::File,
    io::{Result, Write},
};

const SYNC_INTERVAL_BYTES: usize = 2 << 20;

/// A writer that syncs its file after about every 2 MiB.
pub struct PeriodicSyncWriter<'a> {
    file: &'a File,
    unsynced_bytes: usize,
}

impl<'a> PeriodicSyncWriter<'a> {
    /// Returns a writer that writes at the current position of `file`.
    pub fn new(file: &'a File) -> Self {
        Self {
            file,
            unsynced_bytes: 0,
        }
    }
}

impl Write for PeriodicSyncWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        if self.unsynced_bytes > SYNC_INTERVAL_BYTES {
            self.file.sync_data()?;
            self.unsynced_bytes = 0;
        }
        let written_bytes = self.file.write(bytes)?;
        self.unsynced_bytes += written_bytes;
        Ok(written_bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.file.flush()
    }
}
