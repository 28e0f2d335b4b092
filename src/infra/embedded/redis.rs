//! The embedded Redis. It persists nothing, since Redis holds only what may be lost.

use std::{
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};

use super::{
    data_directory::DataDirectory,
    process::{read_log_tail, run_command},
};

/// How long Redis may take to start, to stop, or to reply.
const TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A reference to a running Redis. The last reference of any process stops it when dropped.
pub struct EmbeddedRedis {
    directory: DataDirectory,
}

impl EmbeddedRedis {
    /// Starts a Redis under `data_dir`, or joins the running one. Fails if Redis is not installed or doesn't start.
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let redis = Self {
            directory: DataDirectory::open(data_dir, "redis")?,
        };
        redis.ensure_running()?;
        Ok(redis)
    }

    /// Returns whether a Redis has ever run under `data_dir`. Creates nothing.
    pub fn exists(data_dir: &Path) -> std::io::Result<bool> {
        data_dir.join("redis").try_exists()
    }

    /// Returns the URL of the server's socket.
    pub fn get_url(&self) -> String {
        format!("redis+unix://{}", self.get_socket_path().display())
    }

    /// Returns the path of the server's socket.
    pub fn get_socket_path(&self) -> PathBuf {
        self.directory.get_short_path().join("redis.sock")
    }

    /// Starts the server unless it is running. Fails with the end of its log if it doesn't start within 5 s.
    pub fn ensure_running(&self) -> anyhow::Result<()> {
        let _exclusive = self.directory.lock_exclusive()?;
        if self.is_running() {
            return Ok(());
        }
        let program = which::which("redis-server").or_else(|_| which::which("valkey-server"));
        let program = program.context(
            "Redis isn't installed. Install it (apt install redis-server, or brew install redis) or give --redis-url",
        )?;
        let mut command = Command::new(program);
        command.current_dir(self.directory.path());
        command.args(["--port", "0"]);
        command.args(["--unixsocket", "redis.sock", "--unixsocketperm", "700"]);
        command.args(["--save", ""]);
        command.args(["--daemonize", "yes", "--pidfile", "redis.pid"]);
        command.args(["--logfile", "server.log"]);
        run_command(&mut command)?;

        wait_until(|| self.is_running(), "Redis didn't start")
            .with_context(|| read_log_tail(&self.directory.path().join("server.log")))
    }

    /// Stops the server, whoever else uses it. Fails if it is still running after 5 s.
    pub fn stop(&self) -> anyhow::Result<()> {
        if self.is_running() {
            let mut connection = redis::Client::open(self.get_url())?.get_connection_with_timeout(TIMEOUT)?;
            connection.set_read_timeout(Some(TIMEOUT))?;
            // Redis closes the connection in place of a reply, which the client reports as an error.
            _ = redis::cmd("SHUTDOWN").arg("NOSAVE").exec(&mut connection);
        }
        wait_until(|| !self.is_running(), "Redis didn't stop")
    }

    fn is_running(&self) -> bool {
        UnixStream::connect(self.get_socket_path()).is_ok()
    }
}

impl Drop for EmbeddedRedis {
    fn drop(&mut self) {
        self.directory.close(|| self.stop());
    }
}

fn wait_until(condition: impl Fn() -> bool, failure_message: &str) -> anyhow::Result<()> {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        ensure!(Instant::now() < deadline, "{failure_message} within {TIMEOUT:?}");
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
