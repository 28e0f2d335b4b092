//! Finding PostgreSQL's client programs, and pointing them at the database.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Context;
use sqlx::PgConnection;

use crate::infra::{
    embedded::{EmbeddedPostgres, list_program_directories},
    postgres::to_libpq_target,
};

/// One installation of pg_dump, pg_restore and psql.
pub struct PostgresClient {
    directory: PathBuf,
    major: u32,
}

impl PostgresClient {
    /// Returns an installation of the server's major version. An older pg_dump rejects the server, and a newer one
    /// writes an archive that the server's own pg_restore can't read.
    pub fn find_matching(server_major: u32, embedded: Option<&EmbeddedPostgres>) -> anyhow::Result<Self> {
        let client = list_clients(embedded).find(|client| client.major == server_major);
        client.with_context(|| {
            format!(
                "a backup of PostgreSQL {server_major} needs pg_dump {server_major}, which isn't installed; \
                 install it (apt install postgresql-client-{server_major}, or brew install postgresql@{server_major}) \
                 or put it on the PATH"
            )
        })
    }

    /// Returns the newest installation, whose pg_restore reads the archives of all the others.
    pub fn find_newest(embedded: Option<&EmbeddedPostgres>) -> anyhow::Result<Self> {
        list_clients(embedded).max_by_key(|client| client.major).context(
            "pg_restore isn't installed; install it (apt install postgresql-client, or brew install postgresql@17)",
        )
    }

    /// Returns the path of `program` in this installation.
    pub fn get_program_path(&self, program: &str) -> PathBuf {
        self.directory.join(program)
    }

    /// Returns a command that connects `program` to `url`. Any user can read arguments, so the password is not one.
    pub fn build_command(&self, program: &str, url: &str) -> anyhow::Result<Command> {
        let target = to_libpq_target(url)?;
        let mut command = Command::new(self.get_program_path(program));
        command.args(["--no-password", "--dbname", &target.url]);
        if let Some(password) = target.password {
            command.env("PGPASSWORD", password);
        }
        Ok(command)
    }
}

/// Returns the major version of the server that `connection` is connected to.
pub fn get_server_major(connection: &PgConnection) -> anyhow::Result<u32> {
    let version = connection.server_version_num();
    Ok(version.context("PostgreSQL didn't report its version")? / 10_000)
}

/// Lists the embedded store's installation, then those on the PATH, then those in the package managers' directories.
fn list_clients(embedded: Option<&EmbeddedPostgres>) -> impl Iterator<Item = PostgresClient> {
    let of_embedded = embedded.map(|embedded| embedded.get_program_path("pg_dump"));
    let on_path = which::which_all("pg_dump").into_iter().flatten();
    let installed = list_program_directories().map(|directory| directory.join("pg_dump"));
    of_embedded
        .into_iter()
        .chain(on_path)
        .chain(installed)
        .filter_map(|pg_dump| inspect_client(&pg_dump))
}

/// Returns `None` if `pg_dump` can't be run. It prints a line such as `pg_dump (PostgreSQL) 15.18 (Debian 15.18-0)`.
fn inspect_client(pg_dump: &Path) -> Option<PostgresClient> {
    let output = Command::new(pg_dump).arg("--version").output().ok()?;
    let line = String::from_utf8(output.stdout).ok()?;
    let version = line.split_whitespace().nth(2)?;
    let major = version
        .split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()?;
    Some(PostgresClient {
        directory: pg_dump.parent()?.to_owned(),
        major,
    })
}
