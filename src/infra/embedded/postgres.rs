//! The embedded PostgreSQL.

use std::{
    fs::{self, File},
    os::{
        fd::AsRawFd,
        unix::{fs::chown, net::UnixStream, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::Context;
use nix::{
    fcntl::{FcntlArg, FdFlag, fcntl},
    unistd::{Uid, User},
};

use super::{
    data_directory::DataDirectory,
    process::{read_log_tail, run_command},
    programs::find_program_directory,
};

/// - `unix_socket_directories=.` puts the socket in the cluster's directory, PostgreSQL's working directory.
/// - `shared_buffers` holds the summaries of a million policies, and takes memory only as it fills.
/// - `wal_init_zero=off` avoids a 20 ms stall of all commits per new WAL file, twice a second during an import.
const SERVER_OPTIONS: &str = "-c listen_addresses= -c unix_socket_directories=. -c port=5432 \
    -c shared_buffers=768MB -c max_wal_size=8GB -c wal_init_zero=off";

const CLUSTER_DIRECTORY_NAME: &str = "cluster";
/// `initdb` writes here, so that a process killed halfway leaves no partial cluster under the final name.
const STAGING_DIRECTORY_NAME: &str = "unfinished";
/// How long a failed start is retried. After a crash, the old backends hold the cluster until they notice.
const START_RETRY_TIMEOUT: Duration = Duration::from_secs(10);

/// A reference to a running PostgreSQL. The last reference of any process stops it when dropped.
pub struct EmbeddedPostgres {
    directory: DataDirectory,
    program_directory: PathBuf,
    /// The account that runs PostgreSQL if this process is root's, since PostgreSQL won't run as root.
    service_account: Option<User>,
}

impl EmbeddedPostgres {
    /// Starts the cluster under `data_dir`, creating it if it is missing, or joins the running one.
    /// Fails if PostgreSQL is not installed or doesn't start.
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let mut service_account = None;
        if Uid::effective().is_root() {
            service_account = Some(find_service_account()?);
        }
        let directory = DataDirectory::open(data_dir, "postgres")?;
        let version_path = directory.path().join(CLUSTER_DIRECTORY_NAME).join("PG_VERSION");
        let cluster_major = fs::read_to_string(version_path).ok();
        let postgres = Self {
            program_directory: find_program_directory(cluster_major.as_deref().map(str::trim))?,
            directory,
            service_account,
        };
        postgres.ensure_running()?;
        Ok(postgres)
    }

    /// Returns whether `data_dir` has a cluster. Creates nothing.
    pub fn exists(data_dir: &Path) -> std::io::Result<bool> {
        data_dir.join("postgres").join(CLUSTER_DIRECTORY_NAME).try_exists()
    }

    /// Returns the URL of the database named `database_name`.
    pub fn get_url(&self, database_name: &str) -> String {
        let host = self.get_socket_directory();
        format!(
            "postgres:///{database_name}?host={}&port=5432&user=policydesk",
            host.display()
        )
    }

    /// Returns the path of the server's socket.
    pub fn get_socket_path(&self) -> PathBuf {
        self.get_socket_directory().join(".s.PGSQL.5432")
    }

    /// Returns the path of one of this installation's programs, such as `pgbench`.
    pub fn get_program_path(&self, program: &str) -> PathBuf {
        self.program_directory.join(program)
    }

    /// Creates the cluster if it is missing, and starts it unless it is running.
    /// Fails with the end of the server's log if it doesn't start.
    pub fn ensure_running(&self) -> anyhow::Result<()> {
        let _exclusive = self.directory.lock_exclusive()?;
        let cluster_path = self.directory.path().join(CLUSTER_DIRECTORY_NAME);
        if !cluster_path.exists() {
            self.create_cluster()?;
        }
        let deadline = Instant::now() + START_RETRY_TIMEOUT;
        while !self.is_running() {
            let start_result = self.start_server();
            if start_result.is_err() && Instant::now() > deadline {
                return start_result.with_context(|| read_log_tail(&cluster_path.join("server.log")));
            }
        }
        Ok(())
    }

    fn get_socket_directory(&self) -> PathBuf {
        self.directory.get_short_path().join(CLUSTER_DIRECTORY_NAME)
    }

    fn is_running(&self) -> bool {
        UnixStream::connect(self.get_socket_path()).is_ok()
    }

    fn create_cluster(&self) -> anyhow::Result<()> {
        let staging_path = self.directory.path().join(STAGING_DIRECTORY_NAME);
        if staging_path.exists() {
            fs::remove_dir_all(&staging_path)?;
        }
        fs::create_dir(&staging_path)?;
        if let Some(account) = &self.service_account {
            chown(&staging_path, Some(account.uid.as_raw()), Some(account.gid.as_raw()))?;
        }
        self.run_program("initdb", STAGING_DIRECTORY_NAME, |command, _| {
            command.args(["--username=policydesk", "--auth=trust"]);
            command.args(["--encoding=UTF8", "--no-locale"]);
        })?;
        fs::rename(staging_path, self.directory.path().join(CLUSTER_DIRECTORY_NAME))?;
        Ok(())
    }

    fn start_server(&self) -> anyhow::Result<()> {
        self.run_program("pg_ctl", CLUSTER_DIRECTORY_NAME, |command, cluster_path| {
            command.args(["start", "--wait", "--timeout=600", "-o", SERVER_OPTIONS]);
            command.arg("--log").arg(cluster_path.join("server.log"));
        })
    }

    fn stop_server(&self) -> anyhow::Result<()> {
        if !self.is_running() {
            return Ok(());
        }
        self.run_program("pg_ctl", CLUSTER_DIRECTORY_NAME, |command, _| {
            command.args(["stop", "--wait", "--mode=fast"]);
        })
    }

    /// Runs `program` on the cluster in `directory_name`. `add_arguments` receives the path by which the program
    /// reaches the cluster.
    fn run_program(
        &self,
        program: &str,
        directory_name: &str,
        add_arguments: impl FnOnce(&mut Command, &Path),
    ) -> anyhow::Result<()> {
        let mut cluster_path = self.directory.path().join(directory_name);
        let mut command = Command::new(self.get_program_path(program));
        let cluster_handle = File::open(&cluster_path)?;
        if let Some(account) = &self.service_account {
            // The account can't traverse root's directories, so it inherits an open descriptor of the cluster's.
            fcntl(&cluster_handle, FcntlArg::F_SETFD(FdFlag::empty()))?;
            cluster_path = format!("/proc/self/fd/{}", cluster_handle.as_raw_fd()).into();
            command.uid(account.uid.as_raw()).gid(account.gid.as_raw());
        }
        command.env_clear().env("LC_ALL", "C").env("PGDATA", &cluster_path);
        command.current_dir("/");
        add_arguments(&mut command, &cluster_path);
        run_command(&mut command)
    }
}

impl Drop for EmbeddedPostgres {
    fn drop(&mut self) {
        self.directory.close(|| self.stop_server());
    }
}

fn find_service_account() -> anyhow::Result<User> {
    for name in ["postgres", "nobody"] {
        if let Ok(Some(account)) = User::from_name(name) {
            return Ok(account);
        }
    }
    anyhow::bail!("PostgreSQL won't run as root, and there is no account named postgres or nobody")
}
