//! Finding PostgreSQL's programs. Debian and Homebrew keep each major version in a directory that is not on the PATH.

use std::{ops::Range, path::PathBuf};

use anyhow::Context;

const MAJOR_VERSIONS: Range<u32> = 14..30;

/// What precedes `{major}/bin` in the directories of Debian, Red Hat and Homebrew.
const DIRECTORY_PREFIXES: [&str; 4] = [
    "/usr/lib/postgresql/",
    "/usr/pgsql-",
    "/opt/homebrew/opt/postgresql@",
    "/usr/local/opt/postgresql@",
];

/// Returns the directory that has `initdb`. It prefers `cluster_major`, since a cluster opens only with the version
/// that created it, then the PATH, then the newest version. Fails if PostgreSQL is not installed.
pub(super) fn find_program_directory(cluster_major: Option<&str>) -> anyhow::Result<PathBuf> {
    let mut candidates = Vec::new();
    if let Some(major) = cluster_major {
        candidates.extend(list_version_directories(major));
    }
    candidates.extend(find_directory_on_path());
    candidates.extend(list_program_directories());

    let found = candidates
        .into_iter()
        .find(|directory| directory.join("initdb").exists());
    found.context(
        "PostgreSQL isn't installed. Install it (apt install postgresql, or brew install postgresql@17) \
         or give --database-url",
    )
}

/// Returns the directories in which package managers install PostgreSQL's programs, newest version first.
pub(crate) fn list_program_directories() -> impl Iterator<Item = PathBuf> {
    MAJOR_VERSIONS
        .rev()
        .flat_map(|major: u32| list_version_directories(&major.to_string()))
}

fn list_version_directories(major: &str) -> [PathBuf; 4] {
    DIRECTORY_PREFIXES.map(|prefix| PathBuf::from(format!("{prefix}{major}/bin")))
}

fn find_directory_on_path() -> Option<PathBuf> {
    let pg_ctl = which::which("pg_ctl").ok()?.canonicalize().ok()?;
    Some(pg_ctl.parent()?.to_owned())
}
