//! A TCP proxy between a server and one of its stores, which injects network faults on demand.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use tokio::sync::oneshot;

const SUBSCRIBE_PREFIX: &[u8] = b"*2\r\n$9\r\nSUBSCRIBE";

/// Forwards TCP connections to a store's Unix sockets.
pub struct Proxy {
    /// One address for each of the store's servers.
    pub addresses: Vec<SocketAddr>,
    state: Arc<Mutex<ProxyState>>,
}

/// Whether a Redis connection has sent `SUBSCRIBE`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConnectionKind {
    Command,
    Subscription,
}

/// Blocks the request that reaches its breakpoint, until this is dropped.
pub struct BreakpointGuard {
    reached: oneshot::Receiver<()>,
    _resume: mpsc::Sender<()>,
}

#[derive(Default)]
struct ProxyState {
    faults: ActiveFaults,
    connections: Vec<Arc<Connection>>,
    breakpoint: Option<Breakpoint>,
}

#[derive(Default)]
struct ActiveFaults {
    rejects_connections: bool,
    drops_subscription_traffic: bool,
    drops_all_traffic: bool,
    request_delay: Duration,
}

struct Connection {
    client: TcpStream,
    store: UnixStream,
    is_subscribed: AtomicBool,
    /// The connection stays open, and its bytes are discarded in both directions.
    is_half_open: AtomicBool,
}

struct Breakpoint {
    pattern: Vec<u8>,
    reached: oneshot::Sender<()>,
    resume: mpsc::Receiver<()>,
}

impl BreakpointGuard {
    /// Waits until a request is blocked at the breakpoint.
    pub async fn wait_until_reached(&mut self) {
        (&mut self.reached).await.unwrap();
    }
}

impl Proxy {
    /// Listens on one loopback port for each of `socket_paths`.
    pub fn new(socket_paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut proxy = Self {
            addresses: Vec::new(),
            state: Arc::default(),
        };
        for socket_path in socket_paths {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            proxy.addresses.push(listener.local_addr().unwrap());
            let state = proxy.state.clone();
            thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    // If the store is down, dropping `client` closes its connection.
                    _ = accept_connection(client, &socket_path, &state);
                }
            });
        }
        proxy
    }

    /// Blocks the next request that contains `pattern`, until the returned guard is dropped.
    pub fn set_breakpoint(&self, pattern: &[u8]) -> BreakpointGuard {
        let (reached_sender, reached_receiver) = oneshot::channel();
        let (resume_sender, resume_receiver) = mpsc::channel();
        self.state.lock().unwrap().breakpoint = Some(Breakpoint {
            pattern: pattern.to_vec(),
            reached: reached_sender,
            resume: resume_receiver,
        });
        BreakpointGuard {
            reached: reached_receiver,
            _resume: resume_sender,
        }
    }

    /// Closes every connection, and closes new ones on accept.
    pub fn disconnect(&self) {
        let mut state = self.state.lock().unwrap();
        state.faults.rejects_connections = true;
        for connection in state.connections.drain(..) {
            _ = connection.client.shutdown(Shutdown::Both);
        }
    }

    /// Makes existing and new connections half-open. They stay so after [`Self::clear_faults`].
    pub fn drop_all_traffic(&self) {
        let mut state = self.state.lock().unwrap();
        state.faults.drops_all_traffic = true;
        for connection in &state.connections {
            connection.is_half_open.store(true, Ordering::SeqCst);
        }
    }

    /// Makes existing and new subscriptions half-open.
    pub fn drop_subscription_traffic(&self) {
        self.state.lock().unwrap().faults.drops_subscription_traffic = true;
        self.make_half_open(ConnectionKind::Subscription);
    }

    /// Makes the existing connections of `kind` half-open, and returns their count.
    pub fn make_half_open(&self, kind: ConnectionKind) -> usize {
        let mut connection_count = 0;
        for connection in &self.state.lock().unwrap().connections {
            if connection.get_kind() == kind {
                connection.is_half_open.store(true, Ordering::SeqCst);
                connection_count += 1;
            }
        }
        connection_count
    }

    /// Delays each request by `delay`.
    pub fn set_delay(&self, delay: Duration) {
        self.state.lock().unwrap().faults.request_delay = delay;
    }

    /// Removes the delay, and forwards new connections normally.
    pub fn clear_faults(&self) {
        self.state.lock().unwrap().faults = ActiveFaults::default();
    }
}

impl Connection {
    fn get_kind(&self) -> ConnectionKind {
        if self.is_subscribed.load(Ordering::SeqCst) {
            ConnectionKind::Subscription
        } else {
            ConnectionKind::Command
        }
    }

    /// Copies bytes until either side closes. Calls `intercept` with each chunk before it is forwarded.
    fn forward_bytes(&self, mut source: impl Read, mut target: impl Write, intercept: impl Fn(&[u8])) {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = source.read(&mut buffer) {
            let chunk = &buffer[..length];
            intercept(chunk);
            if self.is_half_open.load(Ordering::SeqCst) {
                continue;
            }
            if target.write_all(chunk).is_err() {
                break;
            }
        }
    }
}

impl Breakpoint {
    fn matches_request(&self, request: &[u8]) -> bool {
        request.windows(self.pattern.len()).any(|window| window == self.pattern)
    }
}

/// Connects `client` to the store, with one thread for each direction. Fails if the store is down.
fn accept_connection(client: TcpStream, socket_path: &Path, state: &Arc<Mutex<ProxyState>>) -> io::Result<()> {
    if state.lock().unwrap().faults.rejects_connections {
        return Ok(());
    }
    client.set_nodelay(true)?;
    let store = UnixStream::connect(socket_path)?;
    let connection = register_connection(client, store, &mut state.lock().unwrap());

    let response_connection = connection.clone();
    thread::spawn(move || {
        let connection = response_connection;
        connection.forward_bytes(&connection.store, &connection.client, |_| ());
        _ = connection.client.shutdown(Shutdown::Both);
    });
    let state = state.clone();
    thread::spawn(move || {
        connection.forward_bytes(&connection.client, &connection.store, |request| {
            intercept_request(request, &connection, &state);
        });
        _ = connection.store.shutdown(Shutdown::Both);
    });
    Ok(())
}

fn register_connection(client: TcpStream, store: UnixStream, state: &mut ProxyState) -> Arc<Connection> {
    let connection = Arc::new(Connection {
        client,
        store,
        is_subscribed: AtomicBool::new(false),
        is_half_open: AtomicBool::new(state.faults.drops_all_traffic),
    });
    // A connection with no other reference has no forwarding thread left.
    state.connections.retain(|existing| Arc::strong_count(existing) > 1);
    state.connections.push(connection.clone());
    connection
}

/// Applies the active faults and the breakpoint to `request`. Blocks for the delay, and at the breakpoint.
fn intercept_request(request: &[u8], connection: &Connection, state: &Mutex<ProxyState>) {
    let mut state = state.lock().unwrap();
    if request.starts_with(SUBSCRIBE_PREFIX) {
        connection.is_subscribed.store(true, Ordering::SeqCst);
        if state.faults.drops_subscription_traffic {
            connection.is_half_open.store(true, Ordering::SeqCst);
        }
    }
    let breakpoint = state
        .breakpoint
        .take_if(|breakpoint| breakpoint.matches_request(request));
    let delay = state.faults.request_delay;
    drop(state);

    thread::sleep(delay);
    if let Some(breakpoint) = breakpoint {
        _ = breakpoint.reached.send(());
        // This returns when the guard is dropped.
        _ = breakpoint.resume.recv();
    }
}
