//! Embedded stores in a temporary directory.

use policydesk::infra::embedded::{EmbeddedPostgres, EmbeddedRedis};
use tempfile::TempDir;

use crate::support::CliRunner;

/// A running PostgreSQL and Redis, which are stopped and deleted on drop.
pub struct Stores {
    pub postgres: EmbeddedPostgres,
    pub redis: EmbeddedRedis,
    _directory: TempDir,
}

impl Stores {
    /// Starts empty stores. Fails if either does not start.
    pub fn open() -> anyhow::Result<Self> {
        let directory = create_temp_directory()?;
        Ok(Self {
            postgres: EmbeddedPostgres::open(directory.path())?,
            redis: EmbeddedRedis::open(directory.path())?,
            _directory: directory,
        })
    }

    /// Returns a runner that uses these stores.
    pub fn create_cli(&self) -> CliRunner {
        CliRunner::with_stores(&self.postgres.get_url("postgres"), &self.redis.get_url())
    }
}

/// Creates a directory under Cargo's target directory, so that it is on a real disk.
pub fn create_temp_directory() -> std::io::Result<TempDir> {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))
}
