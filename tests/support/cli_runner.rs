//! Runs the `policydesk` command with a fixed environment.

use std::{
    env,
    io::Write,
    process::{Command, Output, Stdio},
};

use super::{Server, run_to_success};

/// The password of every account that [`CliRunner::create_account`] creates.
pub const PASSWORD: &str = "correct horse battery";

/// The environment variable that overrides the path of the binary that Cargo built.
pub const BINARY_VARIABLE: &str = "POLICYDESK";

/// Runs `policydesk` with only `PATH` and `variables` in its environment.
#[derive(Clone)]
pub struct CliRunner {
    pub variables: Vec<(&'static str, String)>,
}

impl CliRunner {
    /// Returns a runner that sets `variables`.
    pub fn new(variables: Vec<(&'static str, String)>) -> Self {
        Self { variables }
    }

    /// Returns a runner that uses the external stores at `database_url` and `redis_url`.
    pub fn with_stores(database_url: &str, redis_url: &str) -> Self {
        Self::new(vec![
            ("DATABASE_URL", database_url.to_owned()),
            ("REDIS_URL", redis_url.to_owned()),
        ])
    }

    /// Returns `BINARY_VARIABLE` from `variables`, or else from the environment, or else the binary that Cargo built.
    pub fn get_binary_path(&self) -> String {
        if let Some((_, path)) = self.variables.iter().find(|(name, _)| *name == BINARY_VARIABLE) {
            return path.clone();
        }
        env::var(BINARY_VARIABLE).unwrap_or_else(|_| env!("CARGO_BIN_EXE_policydesk").to_owned())
    }

    /// Returns a command with `arguments`, whose three standard streams are piped.
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.get_binary_path());
        command
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .envs(self.variables.clone())
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs a command with `input` as its standard input, and returns its output whatever its exit status.
    pub fn run_command(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.build_command(arguments).spawn().unwrap();
        // The write fails if the command exits without reading its input.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap()
    }

    /// Runs a command and returns its standard error. Panics if it succeeds or writes to standard output.
    #[track_caller]
    pub fn run_expecting_failure(&self, arguments: &[&str], input: &str) -> String {
        let output = self.run_command(arguments, input);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Runs `user add`, and returns a new token for the account. Panics if either command fails.
    pub fn create_account(&self, name: &str, full_name: &str, role: &str) -> String {
        let arguments = [
            "user",
            "add",
            name,
            "--role",
            role,
            "--full-name",
            full_name,
            "--password-stdin",
        ];
        let output = self.run_command(&arguments, PASSWORD);
        assert!(output.status.success(), "{output:?}");
        self.create_token(name)
    }

    /// Runs `token create` for the account `name`, and returns the token. Panics if it fails.
    pub fn create_token(&self, name: &str) -> String {
        let stdout = run_to_success(&mut self.build_command(&["token", "create", name]));
        stdout.trim_end().to_owned()
    }

    /// Starts `serve` or `demo` on a free port, and returns once it listens. Panics if it exits first.
    pub fn start_server(&self, arguments: &[&str]) -> Server {
        Server::start(self.build_command(arguments))
    }
}
