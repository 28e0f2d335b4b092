//! Parses `REDIS_URL`, which names the topology and its nodes.

use anyhow::{Context, bail, ensure};
use redis::{
    Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisResult, TlsMode,
    cluster::ClusterClient,
    io::tcp::TcpSettings,
    sentinel::{Sentinel, SentinelNodeConnectionInfo},
};
use tokio::sync::Mutex;

use super::{
    COMMAND_TIMEOUT,
    endpoint::{RedisEndpoint, get_address},
};

const DEFAULT_SENTINEL_PORT: u16 = 26379;
const QUORUM_SIZES: [usize; 2] = [3, 5];
const CLUSTER_RETRY_COUNT: u32 = 4;
const CLUSTER_MIN_RETRY_DELAY_MS: u64 = 5;
const CLUSTER_MAX_RETRY_DELAY_MS: u64 = 25;

impl RedisEndpoint {
    /// Returns the nodes that `url` names, without connecting. Fails if `url` has none of the forms in docs/redis.md.
    /// No error quotes `url`, which may contain a password.
    pub fn parse_url(url: &str) -> anyhow::Result<Vec<Self>> {
        parse_endpoints(url.trim()).context("the Redis URL can't be read")
    }
}

/// `<protocol>+<topology>://<login><hosts>/<path>?<query>`. A URL library would reject the list of hosts.
struct UrlParts<'a> {
    /// `redis` or `rediss`.
    protocol: String,
    /// `None` for a single server.
    topology: Option<String>,
    /// Empty, or with its trailing `@`.
    login: &'a str,
    hosts: Vec<&'a str>,
    path: &'a str,
    query: &'a str,
}

impl<'a> UrlParts<'a> {
    fn from_url(url: &'a str) -> Self {
        let (scheme, after_scheme) = url.split_once("://").unwrap_or_default();
        let (before_query, query) = after_scheme.split_once('?').unwrap_or((after_scheme, ""));
        let (authority, path) = before_query.split_once('/').unwrap_or((before_query, ""));
        let hosts_start = authority.rfind('@').map_or(0, |index| index + 1);
        let (login, hosts) = authority.split_at(hosts_start);

        let scheme = scheme.to_ascii_lowercase();
        let (protocol, topology) = match scheme.split_once('+') {
            Some((protocol, topology)) if topology != "unix" => (protocol.to_owned(), Some(topology.to_owned())),
            _ => (scheme, None),
        };
        Self {
            protocol,
            topology,
            login,
            hosts: hosts.split(',').map(str::trim).collect(),
            path,
            query,
        }
    }

    fn build_connection_info(&self, login: &str, host: &str, database: &str) -> RedisResult<ConnectionInfo> {
        format!("{}://{login}{host}/{database}", self.protocol).into_connection_info()
    }

    /// Returns a client for each host.
    fn build_clients(&self) -> RedisResult<Vec<Client>> {
        let mut clients = Vec::new();
        for host in &self.hosts {
            clients.push(build_client(self.build_connection_info(self.login, host, self.path)?)?);
        }
        Ok(clients)
    }
}

fn parse_endpoints(url: &str) -> anyhow::Result<Vec<RedisEndpoint>> {
    let parts = UrlParts::from_url(url);
    let Some(topology) = parts.topology.as_deref() else {
        ensure!(
            parts.hosts.len() == 1,
            "several hosts need redis+sentinel://, redis+cluster:// or redis+quorum://"
        );
        return Ok(vec![RedisEndpoint::Server(build_client(url)?)]);
    };
    ensure!(
        parts.query.is_empty() || topology == "sentinel",
        "only redis+sentinel:// takes options after a ?"
    );
    match topology {
        "quorum" => build_quorum_endpoints(&parts),
        "cluster" => Ok(vec![build_cluster_endpoint(&parts)?]),
        "sentinel" => Ok(vec![build_sentinel_endpoint(&parts)?]),
        _ => bail!("after redis+ comes sentinel, cluster, quorum or unix"),
    }
}

fn build_quorum_endpoints(parts: &UrlParts<'_>) -> anyhow::Result<Vec<RedisEndpoint>> {
    let clients = parts.build_clients()?;
    ensure!(QUORUM_SIZES.contains(&clients.len()), "a quorum has 3 or 5 nodes");
    let addresses: Vec<&ConnectionAddr> = clients.iter().map(get_address).collect();
    for (index, address) in addresses.iter().enumerate() {
        ensure!(
            !addresses[..index].contains(address),
            "a quorum's nodes must all differ"
        );
    }
    Ok(clients.into_iter().map(RedisEndpoint::Server).collect())
}

fn build_cluster_endpoint(parts: &UrlParts<'_>) -> RedisResult<RedisEndpoint> {
    let seeds = parts.build_clients()?;
    let client = ClusterClient::builder(seeds.iter().map(|seed| seed.get_connection_info().clone()))
        .tcp_settings(build_tcp_settings())
        .connection_timeout(COMMAND_TIMEOUT)
        .response_timeout(COMMAND_TIMEOUT)
        .retries(CLUSTER_RETRY_COUNT)
        .min_retry_wait(CLUSTER_MIN_RETRY_DELAY_MS)
        .max_retry_wait(CLUSTER_MAX_RETRY_DELAY_MS)
        .build()?;
    Ok(RedisEndpoint::Cluster {
        client: Box::new(client),
        seeds,
    })
}

fn build_sentinel_endpoint(parts: &UrlParts<'_>) -> anyhow::Result<RedisEndpoint> {
    let (master_name, database) = parts.path.split_once('/').unwrap_or((parts.path, ""));
    ensure!(
        !master_name.is_empty(),
        "give the master's name, as in redis+sentinel://host:26379/name"
    );

    let sentinel_login = parse_sentinel_login(parts.query)?;
    let mut sentinel_infos = Vec::new();
    for host in &parts.hosts {
        sentinel_infos.push(parts.build_connection_info(&sentinel_login, &add_default_sentinel_port(host), "")?);
    }
    let sentinels = Sentinel::build(sentinel_infos)?;

    // Only the login, the database and the TLS mode are taken from this. The Sentinels supply the address.
    let master_template = parts.build_connection_info(parts.login, parts.hosts[0], database)?;
    let mut master_settings = SentinelNodeConnectionInfo::default()
        .set_tcp_settings(build_tcp_settings())
        .set_redis_connection_info(master_template.redis_settings().clone());
    if matches!(master_template.addr(), ConnectionAddr::TcpTls { .. }) {
        master_settings = master_settings.set_tls_mode(TlsMode::Secure);
    }
    Ok(RedisEndpoint::Sentinel {
        sentinels: Mutex::new(sentinels),
        master_name: master_name.to_owned(),
        master_settings,
    })
}

/// Returns the login in `query` with a trailing `@`, or an empty string if `query` is empty.
fn parse_sentinel_login(query: &str) -> anyhow::Result<String> {
    if query.is_empty() {
        return Ok(String::new());
    }
    let Some(login) = query.strip_prefix("sentinel_login=") else {
        bail!("the one option is ?sentinel_login=USER:PASSWORD");
    };
    Ok(format!("{login}@"))
}

fn add_default_sentinel_port(host: &str) -> String {
    // The colons inside the brackets of an IPv6 address do not start a port.
    let after_brackets = host.rsplit_once(']').map_or(host, |(_, suffix)| suffix);
    if after_brackets.contains(':') {
        host.to_owned()
    } else {
        format!("{host}:{DEFAULT_SENTINEL_PORT}")
    }
}

fn build_client(address: impl IntoConnectionInfo) -> RedisResult<Client> {
    Client::open(address.into_connection_info()?.set_tcp_settings(build_tcp_settings()))
}

/// Sets `TCP_NODELAY`. Without it, a command would wait until the previous one is acknowledged.
fn build_tcp_settings() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_names(url: &str) -> Vec<String> {
        let endpoints = RedisEndpoint::parse_url(url).unwrap();
        endpoints.iter().map(RedisEndpoint::format_name).collect()
    }

    #[test]
    fn parses_one_endpoint_for_each_voting_node() {
        assert_eq!(parse_names(" redis://:secret@a/1 "), ["Redis at a:6379"]);
        assert_eq!(parse_names("redis+sentinel://a,b/main/0"), ["Redis master main"]);
        assert_eq!(parse_names("redis+cluster://a,b"), ["Redis Cluster"]);
        assert_eq!(
            parse_names("REDIS+QUORUM://user:secret@a:1, b:2,c/0"),
            ["Redis at a:1", "Redis at b:2", "Redis at c:6379"]
        );
    }

    #[test]
    fn adds_the_sentinel_port_only_if_it_is_missing() {
        assert_eq!(add_default_sentinel_port("a"), "a:26379");
        assert_eq!(add_default_sentinel_port("a:1"), "a:1");
        assert_eq!(add_default_sentinel_port("[::1]"), "[::1]:26379");
        assert_eq!(add_default_sentinel_port("[::1]:1"), "[::1]:1");
    }
}
