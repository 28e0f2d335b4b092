//! A PostgreSQL cluster for one test, on a loopback port, with password authentication and TLS.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{PermissionsExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use nix::unistd::{Uid, User};
use tempfile::TempDir;

use crate::{
    support::{find_free_port, run_to_success},
    test_app::get_default_program_directory,
};

/// The superuser's password, and its percent-encoded form.
const PASSWORD: &str = "s3cret word";
pub const ENCODED_PASSWORD: &str = "s3cret%20word";

/// A running cluster, which is stopped and deleted on drop.
pub struct PostgresCluster {
    pub port: u16,
    program_directory: PathBuf,
    directory: TempDir,
}

impl PostgresCluster {
    /// Starts the version that the other tests use.
    pub fn start() -> Self {
        Self::start_with(get_default_program_directory())
    }

    /// Starts the version whose programs are in `program_directory`.
    pub fn start_with(program_directory: PathBuf) -> Self {
        let cluster = Self {
            port: find_free_port(),
            program_directory,
            directory: create_directory(),
        };
        cluster.create_certificates();
        fs::write(cluster.get_path("password"), PASSWORD).unwrap();
        let options =
            "--username=policydesk --auth=scram-sha-256 --pwfile=password --encoding=UTF8 --no-locale --no-sync";
        run_to_success(cluster.build_server_command("initdb").args(options.split(' ')));
        let settings = format!(
            "-c listen_addresses=127.0.0.1 -c port={} -c unix_socket_directories= \
             -c ssl=on -c ssl_cert_file=../server.pem -c ssl_key_file=../server.key",
            cluster.port
        );
        run_to_success(
            cluster
                .build_server_command("pg_ctl")
                .args(["start", "--wait", "--log=log", "-o", &settings]),
        );
        cluster
    }

    /// The server's certificate is for `localhost`, and is signed by `ca.pem` but not by `other-ca.pem`.
    fn create_certificates(&self) {
        for arguments in [
            "-keyout ca.key -out ca.pem -subj /CN=ca",
            "-keyout other-ca.key -out other-ca.pem -subj /CN=other-ca",
            "-keyout server.key -out server.pem -subj /CN=localhost -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE",
        ] {
            let mut openssl = Command::new("openssl");
            openssl.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes".split(' '));
            run_to_success(
                openssl
                    .args(arguments.split_whitespace())
                    .current_dir(self.directory.path()),
            );
        }
        chown_to_server_account(&self.get_path("server.key"));
    }

    /// Returns the path of a file in the cluster's temporary directory.
    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns the URL of `database`, with the superuser's password.
    pub fn get_url(&self, database: &str) -> String {
        format!(
            "postgres://policydesk:{ENCODED_PASSWORD}@127.0.0.1:{}/{database}",
            self.port
        )
    }

    /// Creates an empty database, and returns its URL.
    pub fn create_database(&self, name: &str) -> String {
        let mut psql = Command::new(self.program_directory.join("psql"));
        run_to_success(psql.args([
            "--command",
            &format!("create database {name}"),
            &self.get_url("postgres"),
        ]));
        self.get_url(name)
    }

    fn build_server_command(&self, program: &str) -> Command {
        let mut command = Command::new(self.program_directory.join(program));
        command
            .current_dir(self.directory.path())
            .env("PGDATA", self.get_path("data"))
            .env("LC_ALL", "C");
        if let Some(account) = find_server_account() {
            command.uid(account.uid.as_raw()).gid(account.gid.as_raw());
        }
        command
    }
}

impl Drop for PostgresCluster {
    fn drop(&mut self) {
        _ = self
            .build_server_command("pg_ctl")
            .args(["stop", "--wait", "--mode=immediate"])
            .output();
    }
}

/// PostgreSQL does not run as root.
fn find_server_account() -> Option<User> {
    if Uid::effective().is_root() {
        User::from_name("nobody").unwrap()
    } else {
        None
    }
}

fn chown_to_server_account(path: &Path) {
    if let Some(account) = find_server_account() {
        chown(path, Some(account.uid.as_raw()), Some(account.gid.as_raw())).unwrap();
    }
}

fn create_directory() -> TempDir {
    let directory = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in("/tmp")
        .unwrap();
    chown_to_server_account(directory.path());
    directory
}
