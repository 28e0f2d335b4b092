//! The PostgreSQL clusters that the tests of one process share. Each starts on first use and is deleted at exit.

use std::{
    fs::OpenOptions,
    io::Write,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use policydesk::infra::embedded::EmbeddedPostgres;

use crate::support::run_to_success;

/// With `fsync` on, creating and dropping a database takes about ten times as long.
const NON_DURABLE_SETTINGS: &str = "
    fsync = off
    full_page_writes = off
    wal_level = minimal
    max_wal_senders = 0
    max_connections = 400
";

/// Waits for the end of its standard input. Then it stops the postmaster whose pid file is `$1`, and deletes `$2`.
const CLEANUP_SCRIPT: &str = r#"
    read -r _
    if kill -QUIT "$(head -n 1 "$1")"; then
        while [ -e "$1" ]; do sleep 0.1; done
    fi
    rm -rf "$2"
"#;

static DURABLE_CLUSTER: LazyLock<SharedPostgres> = LazyLock::new(|| SharedPostgres::start(Durability::Enabled));
static NON_DURABLE_CLUSTER: LazyLock<SharedPostgres> = LazyLock::new(|| SharedPostgres::start(Durability::Disabled));

/// Whether a cluster flushes to disk. `policydesk doctor` reports a cluster that does not.
/// No test crashes a shared cluster: the tests of crash recovery start their own.
#[derive(Clone, Copy)]
pub enum Durability {
    Enabled,
    Disabled,
}

/// A running cluster in a temporary directory.
pub struct SharedPostgres {
    postgres: EmbeddedPostgres,
    /// A static is never dropped. This process's exit, however it happens, closes the pipe to the cleanup script.
    _cleanup: Child,
}

impl SharedPostgres {
    /// Returns the cluster with `durability`, and starts it on the first call.
    pub fn get_instance(durability: Durability) -> &'static Self {
        match durability {
            Durability::Enabled => &DURABLE_CLUSTER,
            Durability::Disabled => &NON_DURABLE_CLUSTER,
        }
    }

    fn start(durability: Durability) -> Self {
        // A path under /tmp is short enough for a Unix socket.
        let directory = tempfile::Builder::new()
            .prefix("policydesk-test-")
            .tempdir_in("/tmp")
            .unwrap()
            .keep();
        let mut postgres = EmbeddedPostgres::open(&directory).unwrap();
        let cleanup = spawn_cleanup_script(&postgres.get_socket_path().with_file_name("postmaster.pid"), &directory);
        if let Durability::Disabled = durability {
            let settings_path = postgres.get_socket_path().with_file_name("postgresql.auto.conf");
            let mut settings_file = OpenOptions::new().append(true).open(settings_path).unwrap();
            settings_file.write_all(NON_DURABLE_SETTINGS.as_bytes()).unwrap();
            // Some of the settings apply only after a restart.
            drop(postgres);
            postgres = EmbeddedPostgres::open(&directory).unwrap();
        }
        Self {
            postgres,
            _cleanup: cleanup,
        }
    }

    /// Returns the URL of the database `name`, over the Unix socket.
    pub fn get_url(&self, name: &str) -> String {
        self.postgres.get_url(name)
    }

    /// Returns the path of the Unix socket.
    pub fn get_socket_path(&self) -> PathBuf {
        self.postgres.get_socket_path()
    }

    /// Runs `commands` in one `psql` session, which starts in the database `name`. Panics if any fails.
    pub fn run_psql(&self, name: &str, commands: &[&str]) {
        let mut psql = Command::new(self.postgres.get_program_path("psql"));
        psql.args(["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--dbname", &self.get_url(name)]);
        for command in commands {
            psql.args(["--command", command]);
        }
        run_to_success(&mut psql);
    }
}

/// Returns the directory of the PostgreSQL programs that the shared clusters use.
pub fn get_default_program_directory() -> PathBuf {
    let initdb_path = NON_DURABLE_CLUSTER.postgres.get_program_path("initdb");
    initdb_path.parent().unwrap().to_owned()
}

fn spawn_cleanup_script(pid_file: &Path, directory: &Path) -> Child {
    Command::new("sh")
        .args(["-c", CLEANUP_SCRIPT, "cleanup"])
        .args([pid_file, directory])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // In its own process group, it survives a Ctrl-C that ends the tests.
        .process_group(0)
        .spawn()
        .unwrap()
}
