//! The files that commands are given to read and write.

use std::{
    fs::{File, Permissions},
    io::{self, Seek},
    os::{fd::AsRawFd, unix::fs::PermissionsExt},
    path::{Path, PathBuf},
};

use anyhow::Context;
use nix::{
    fcntl::{AT_FDCWD, AtFlags},
    unistd::linkat,
};
use tempfile::{NamedTempFile, TempPath};

/// An output file that has no name until it is complete and on the disk, so a killed process leaves nothing behind.
/// Only its owner can read it.
pub struct PartialFile<'a> {
    path: &'a Path,
    directory: PathBuf,
    file: File,
}

impl<'a> PartialFile<'a> {
    /// Creates the unnamed file in the directory of `path`. Fails if that directory is not writable.
    pub fn create(path: &'a Path) -> anyhow::Result<Self> {
        let mut directory = std::path::absolute(path).with_context(|| describe_file_error("write", path))?;
        directory.pop();
        let file = tempfile::tempfile_in(&directory).with_context(|| describe_file_error("write", path))?;
        Ok(Self { path, directory, file })
    }

    /// Returns a second handle to the file, for a writer or a child process.
    pub fn try_clone_file(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Syncs the file and gives it its name, replacing any file that has it. Fails on an I/O error.
    pub fn commit(mut self) -> anyhow::Result<()> {
        self.persist_file()
            .with_context(|| describe_file_error("write", self.path))
    }

    /// A link can't replace an existing file, so the file gets a temporary name and is then renamed.
    fn persist_file(&mut self) -> io::Result<()> {
        let temporary_path = match self.link_to_temporary_path() {
            Ok(path) => path,
            // Only Linux can link an unnamed file, and not on every file system.
            Err(_) => self.copy_to_temporary_path()?,
        };
        temporary_path.persist(self.path)?;
        Ok(())
    }

    fn link_to_temporary_path(&self) -> io::Result<TempPath> {
        self.file.set_permissions(Permissions::from_mode(0o600))?;
        self.file.sync_all()?;
        let source = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let link = tempfile::Builder::new().make_in(&self.directory, |path| {
            Ok(linkat(
                AT_FDCWD,
                source.as_str(),
                AT_FDCWD,
                path,
                AtFlags::AT_SYMLINK_FOLLOW,
            )?)
        })?;
        Ok(link.into_temp_path())
    }

    fn copy_to_temporary_path(&mut self) -> io::Result<TempPath> {
        let mut copy = NamedTempFile::new_in(&self.directory)?;
        self.file.rewind()?;
        io::copy(&mut self.file, copy.as_file_mut())?;
        copy.as_file().sync_all()?;
        Ok(copy.into_temp_path())
    }
}

/// Returns the context of an I/O error, such as "can't read policies.csv".
pub fn describe_file_error(verb: &str, path: &Path) -> String {
    format!("can't {verb} {}", path.display())
}
