//! Recognition of host names that refer to this computer.

use std::net::IpAddr;

/// Returns whether `host` is `localhost` or a loopback address. An IPv6 address may be in brackets.
pub fn is_loopback_host(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_only_localhost_and_loopback_addresses() {
        for host in ["localhost", "127.0.0.1", "127.8.9.10", "[::1]"] {
            assert!(is_loopback_host(host), "{host}");
        }
        for host in [
            "",
            "localhost.example.com",
            "127.0.0.1.example.com",
            "192.0.2.1",
            "[::]",
        ] {
            assert!(!is_loopback_host(host), "{host}");
        }
    }
}
