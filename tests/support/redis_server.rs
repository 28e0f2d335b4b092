//! One Redis process. Policydesk uses its TCP port, and the tests use its Unix socket.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use nix::sys::signal::Signal;
use redis::{FromRedisValue, RedisResult};
use tempfile::TempDir;

use super::{ChildGuard, find_free_port, send_signal, wait_until_blocking};

const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// A Redis, Valkey or Sentinel process, which is killed on drop.
pub struct RedisServer {
    pub port: u16,
    executable: &'static str,
    /// The arguments that follow the configuration file.
    pub flags: Vec<String>,
    /// Declared before `directory`, so the process is killed before its files are deleted.
    child: Option<ChildGuard>,
    directory: TempDir,
}

impl RedisServer {
    /// Writes the configuration file, with each `PORT` in `settings` replaced by the port. Starts no process.
    pub fn new(executable: &'static str, settings: &str) -> Self {
        let server = Self {
            port: find_free_port(),
            executable,
            flags: Vec::new(),
            child: None,
            directory: tempfile::tempdir().unwrap(),
        };
        let port = server.port;
        let socket_path = server.get_socket_path();
        let configuration = format!(
            "bind 127.0.0.1\nport {port}\nunixsocket {}\nlogfile server.log\n{}",
            socket_path.display(),
            settings.replace("PORT", &port.to_string())
        );
        std::fs::write(server.directory.path().join("redis.conf"), configuration).unwrap();
        server
    }

    /// Returns the path of the Unix socket.
    pub fn get_socket_path(&self) -> PathBuf {
        self.directory.path().join("redis.sock")
    }

    /// Returns the TCP address as `host:port`.
    pub fn get_address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Returns whether the process has been started and not killed.
    pub fn is_running(&self) -> bool {
        self.child.is_some()
    }

    /// Starts the process unless it is running, and waits until it responds to `PING`.
    pub fn start(&mut self) {
        if self.child.is_none() {
            let child = Command::new(self.executable)
                .arg(self.directory.path().join("redis.conf"))
                .args(&self.flags)
                .current_dir(self.directory.path())
                .stdin(Stdio::null())
                .spawn();
            self.child = Some(ChildGuard(child.unwrap()));
        }
        wait_until_blocking(|| self.try_run_command::<()>(&["PING"]).is_ok());
    }

    /// Kills the process and deletes any snapshot from replication, so that it restarts empty.
    pub fn kill(&mut self) {
        self.child = None;
        _ = std::fs::remove_file(self.directory.path().join("dump.rdb"));
    }

    /// Sends `signal` to the process, if it is running.
    pub fn send_signal(&self, signal: Signal) {
        if let Some(ChildGuard(child)) = &self.child {
            send_signal(child.id(), signal);
        }
    }

    /// Runs `command` on a new connection. Fails on an error reply, a failed connection, or no reply within 10 s.
    pub fn try_run_command<T: FromRedisValue>(&self, command: &[&str]) -> RedisResult<T> {
        let url = format!("redis+unix://{}", self.get_socket_path().display());
        let mut connection = redis::Client::open(url)?.get_connection()?;
        connection.set_read_timeout(Some(READ_TIMEOUT))?;
        redis::cmd(command[0]).arg(&command[1..]).query(&mut connection)
    }

    /// Runs `command`, and returns its reply. Panics if it fails.
    #[track_caller]
    pub fn run_command<T: FromRedisValue>(&self, command: &[&str]) -> T {
        self.try_run_command(command).unwrap()
    }

    /// Returns whether `command` succeeds with a reply that contains `text`.
    pub fn has_text_in_reply(&self, command: &[&str], text: &str) -> bool {
        self.try_run_command::<String>(command)
            .is_ok_and(|reply| reply.contains(text))
    }

    /// Returns whether the process is running and has the role of master.
    pub fn is_master(&self) -> bool {
        self.has_text_in_reply(&["INFO", "replication"], "role:master")
    }
}
