//! Verifying PostgreSQL's certificate.

use std::fs;

use super::postgres_cluster::PostgresCluster;
use crate::support::{CliRunner, PASSWORD};

#[test]
fn verifies_certificate_when_sslmode_require_has_root_certificate() {
    let cluster = PostgresCluster::start();
    let trusted_ca = cluster.get_path("ca.pem").display().to_string();
    let untrusted_ca = cluster.get_path("other-ca.pem").display().to_string();
    let home = cluster.get_path("home");
    fs::create_dir_all(home.join(".postgresql")).unwrap();
    fs::copy(&untrusted_ca, home.join(".postgresql/root.crt")).unwrap();
    let home = home.display().to_string();

    let build_cli = |query: &str, variables: &[(&'static str, &str)]| {
        let mut cli = CliRunner::new(vec![(
            "DATABASE_URL",
            format!("{}?{query}", cluster.get_url("postgres")),
        )]);
        cli.variables
            .push(("HOME", cluster.get_path("empty-home").display().to_string()));
        for (name, value) in variables {
            cli.variables.push((name, (*value).to_owned()));
        }
        cli
    };
    // The URL's host is an address that the certificate doesn't name, which `require` allows.
    build_cli(&format!("sslmode=require&sslrootcert={trusted_ca}"), &[]).create_account("sam", "Sam Okafor", "agent");
    build_cli(&format!("sslmode=require&sslrootcert={trusted_ca}"), &[("HOME", &home)]).create_token("sam");
    build_cli("sslmode=require", &[]).create_token("sam");

    for cli in [
        build_cli(&format!("sslmode=require&sslrootcert={untrusted_ca}"), &[]),
        build_cli(&format!("ssl-mode=require&ssl-ca={untrusted_ca}"), &[]),
        build_cli(&format!("sslrootcert={untrusted_ca}"), &[("PGSSLMODE", "require")]),
        build_cli("sslmode=require", &[("PGSSLROOTCERT", &untrusted_ca)]),
        build_cli("sslmode=require", &[("HOME", &home)]),
        build_cli("sslrootcert=system", &[]),
    ] {
        let error = cli.run_expecting_failure(&["user", "add", "lina", "--role=agent", "--password-stdin"], PASSWORD);
        assert!(
            error.contains("invalid peer certificate") && !error.contains("s3cret"),
            "{error}"
        );
    }
}
