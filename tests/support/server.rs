//! A running `policydesk` server process.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command},
};

use nix::sys::signal::Signal;
use tempfile::NamedTempFile;

use super::send_signal;

/// A server process. Dropping it sends SIGTERM and waits for the exit.
pub struct Server {
    pub address: String,
    /// Its standard output, up to and including the line with its address.
    pub startup_output: String,
    child: Child,
    log_file: NamedTempFile,
}

impl Server {
    /// Spawns `command`, whose standard output must be piped, and waits until it prints its address.
    pub(super) fn start(mut command: Command) -> Self {
        let log_file = NamedTempFile::new().unwrap();
        command
            .env("POLICYDESK_LISTEN", "127.0.0.1:0")
            .stderr(log_file.reopen().unwrap());
        let mut server = Self {
            address: String::new(),
            startup_output: String::new(),
            child: command.spawn().unwrap(),
            log_file,
        };
        let stdout = BufReader::new(server.child.stdout.take().unwrap());
        for line in stdout.lines().map_while(Result::ok) {
            server.startup_output += &format!("{line}\n");
            if let Some((_, address)) = line.split_once("http://") {
                server.address = address.to_owned();
                return server;
            }
        }
        panic!("the server exited before printing its address: {}", server.read_log());
    }

    /// Returns what the server has written to standard error.
    pub fn read_log(&self) -> String {
        std::fs::read_to_string(self.log_file.path()).unwrap()
    }

    /// Returns the address of the metrics listener. Panics if the server has no `--metrics-listen`.
    pub fn get_metrics_address(&self) -> &str {
        self.startup_output
            .lines()
            .find_map(|line| line.strip_prefix("Metrics are on "))
            .unwrap()
    }

    /// Returns the process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends `signal`, resumes the process if it is paused, and waits for its exit. Does nothing if it has exited.
    pub fn stop_with_signal(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            send_signal(self.pid(), signal);
            send_signal(self.pid(), Signal::SIGCONT);
            self.child.wait().unwrap();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop_with_signal(Signal::SIGTERM);
        if std::thread::panicking() {
            eprintln!("log of the server at {}:\n{}", self.address, self.read_log());
        }
    }
}
