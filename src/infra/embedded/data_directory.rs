//! One store's directory, shared by every process that uses the store. The first process starts the store, and the
//! last one stops it. Each holds a shared file lock as its reference, so a killed process leaves no stale count.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use anyhow::Context;
use tempfile::TempDir;

/// The longest directory path, in bytes, that leaves a socket's whole path within the limit of about 100.
const MAX_PATH_LENGTH: usize = 75;
const OWNER_ONLY_MODE: u32 = 0o700;
const LINK_NAME: &str = "store";

/// An open reference to a store's directory.
pub(super) struct DataDirectory {
    path: PathBuf,
    /// Holds a symbolic link to `path`, if `path` can't be used for a socket or in a URL.
    link_directory: Option<TempDir>,
    reference_lock: File,
}

impl DataDirectory {
    /// Opens `data_dir/store_name`, creating it if it is missing. Fails if it can't be restricted to its owner.
    pub fn open(data_dir: &Path, store_name: &str) -> anyhow::Result<Self> {
        let path = std::path::absolute(data_dir.join(store_name))?;
        create_private_directory(&path)
            .with_context(|| format!("the data directory {} can't be made private", path.display()))?;

        let mut link_directory = None;
        if !is_usable_for_socket(&path) {
            link_directory = Some(create_short_link(&path)?);
        }
        let reference_lock = File::create(path.join("users.lock"))?;
        reference_lock.lock_shared()?;
        Ok(Self {
            path,
            link_directory,
            reference_lock,
        })
    }

    /// Returns the directory's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns a path to the directory that is short enough for a socket, and needs no escaping in a URL.
    pub fn get_short_path(&self) -> PathBuf {
        match &self.link_directory {
            Some(link_directory) => link_directory.path().join(LINK_NAME),
            None => self.path.clone(),
        }
    }

    /// Blocks until no other process is starting or stopping the store, and excludes them until the result is dropped.
    pub fn lock_exclusive(&self) -> io::Result<File> {
        let lock_file = File::create(self.path.join("turn.lock"))?;
        lock_file.lock()?;
        Ok(lock_file)
    }

    /// Releases this process's reference, and calls `stop_store` if it was the last. A failure is logged.
    pub fn close(&self, stop_store: impl FnOnce() -> anyhow::Result<()>) {
        if let Err(error) = self.release_reference(stop_store) {
            tracing::warn!("the store in {} didn't stop: {error:#}", self.path.display());
        }
    }

    fn release_reference(&self, stop_store: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        let _exclusive = self.lock_exclusive()?;
        self.reference_lock.unlock()?;
        if self.reference_lock.try_lock().is_ok() {
            stop_store()?;
        }
        Ok(())
    }
}

fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY_MODE).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY_MODE))
}

fn is_usable_for_socket(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_url_safe = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
    bytes.len() <= MAX_PATH_LENGTH && bytes.iter().all(is_url_safe)
}

/// Returns a temporary directory with a link to `target`. It is in /tmp, since `TMPDIR` may be a long path.
fn create_short_link(target: &Path) -> io::Result<TempDir> {
    let link_directory = tempfile::Builder::new()
        .prefix("policydesk-")
        .permissions(Permissions::from_mode(OWNER_ONLY_MODE))
        .tempdir_in("/tmp")?;
    symlink(target, link_directory.path().join(LINK_NAME))?;
    Ok(link_directory)
}
