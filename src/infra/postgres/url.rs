//! Parses a database URL so that sqlx and libpq, which pg_dump and psql use, treat it alike.

use std::{env, path::PathBuf};

use anyhow::Context;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

const INVALID_URL_MESSAGE: &str = "the database URL can't be read";

/// A database URL in the form that libpq reads.
pub struct LibpqTarget {
    /// Has no secret, so it can be a program's argument.
    pub url: String,
    /// The value for `PGPASSWORD`, if the URL had a password.
    pub password: Option<String>,
}

/// Parses `url`, with libpq's rules for the root certificate.
///
/// Under `sslmode=require`, sqlx accepts any certificate, whereas libpq verifies it if there is a root certificate.
pub(super) fn parse_connect_options(url: &str) -> anyhow::Result<PgConnectOptions> {
    let url = Url::parse(url).context(INVALID_URL_MESSAGE)?;
    let options = PgConnectOptions::from_url(&url).context(INVALID_URL_MESSAGE)?;
    let Some(root_certificate) = find_root_certificate(&url) else {
        return Ok(options);
    };
    if root_certificate.as_os_str() == "system" {
        // sqlx always trusts the system's roots. Those sign anyone's certificate, so the host name must match too.
        return Ok(options
            .ssl_root_cert_from_pem(Vec::new())
            .ssl_mode(PgSslMode::VerifyFull));
    }
    let mode = match options.get_ssl_mode() {
        PgSslMode::Disable | PgSslMode::Allow | PgSslMode::Prefer => return Ok(options),
        PgSslMode::Require | PgSslMode::VerifyCa => PgSslMode::VerifyCa,
        PgSslMode::VerifyFull => PgSslMode::VerifyFull,
    };
    Ok(options.ssl_root_cert(root_certificate).ssl_mode(mode))
}

/// Returns `sslrootcert`, or else `PGSSLROOTCERT`, or else libpq's default file if it exists.
fn find_root_certificate(url: &Url) -> Option<PathBuf> {
    let mut configured = env::var_os("PGSSLROOTCERT").map(PathBuf::from);
    for (name, value) in url.query_pairs() {
        if to_libpq_name(&name) == "sslrootcert" {
            configured = Some(PathBuf::from(&*value));
        }
    }
    if let Some(path) = configured.filter(|path| !path.as_os_str().is_empty()) {
        return Some(path);
    }
    Some(env::home_dir()?.join(".postgresql/root.crt")).filter(|path| path.exists())
}

/// Returns `url` without its password, wherever that is, and with the parameters that only sqlx knows translated.
/// Fails if `url` is invalid.
pub fn to_libpq_target(url: &str) -> anyhow::Result<LibpqTarget> {
    let mut url = Url::parse(url).context(INVALID_URL_MESSAGE)?;
    let options = PgConnectOptions::from_url(&url).context(INVALID_URL_MESSAGE)?;
    let mut password = url
        .password()
        .map(|password| percent_decode_str(password).decode_utf8_lossy().into_owned());
    let mut parameters = Vec::new();
    for (name, value) in url.query_pairs() {
        match to_libpq_name(&name) {
            "password" => password = Some(value.into_owned()),
            // sqlx reads no encrypted key, so a URL that it can connect with does not need `sslpassword`.
            "sslpassword" | "statement-cache-capacity" | "options" => {}
            name if name.starts_with("options[") => {}
            name => parameters.push(encode_parameter(name, &value)),
        }
    }
    if let Some(server_options) = options.get_options() {
        parameters.push(encode_parameter("options", server_options));
    }

    // This fails only for a URL with no host, which has no password before the host either.
    _ = url.set_password(None);
    url.set_query(None);
    url.set_fragment(None);
    let url = if parameters.is_empty() {
        url.into()
    } else {
        format!("{url}?{}", parameters.join("&"))
    };
    Ok(LibpqTarget { url, password })
}

fn to_libpq_name(name: &str) -> &str {
    match name {
        "ssl-mode" => "sslmode",
        "ssl-root-cert" | "ssl-ca" => "sslrootcert",
        "ssl-cert" => "sslcert",
        "ssl-key" => "sslkey",
        other => other,
    }
}

/// libpq does not read `+` as a space, so form encoding would be wrong.
fn encode_parameter(name: &str, value: &str) -> String {
    format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libpq_target_has_no_password_in_its_url() {
        for (url, expected_url) in [
            ("postgres://sam:s3%20cret@db/policies", "postgres://sam@db/policies"),
            (
                "postgres://sam@db/policies?password=s3+cret#fragment",
                "postgres://sam@db/policies",
            ),
            (
                "postgres://sam:old@db/policies?pass%77ord=s3%20cret&sslpassword=key",
                "postgres://sam@db/policies",
            ),
            (
                "postgres:///policies?host=/run&password=s3%20cret",
                "postgres:///policies?host=%2Frun",
            ),
        ] {
            let target = to_libpq_target(url).unwrap();
            assert_eq!(target.url, expected_url);
            assert_eq!(target.password.as_deref(), Some("s3 cret"));
        }
    }

    #[test]
    fn libpq_target_translates_the_parameters_of_sqlx() {
        let target = to_libpq_target("postgres://db/x?ssl-ca=a+b&statement-cache-capacity=9&options[jit]=off").unwrap();
        assert_eq!(target.url, "postgres://db/x?sslrootcert=a%20b&options=%2Dc%20jit%3Doff");
    }
}
