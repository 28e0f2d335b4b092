//! Allocates loopback ports that stay free while their server is stopped.
//!
//! The ports are below the ephemeral range, so no outgoing connection takes one. Each process reserves its own block,
//! so concurrent test processes do not take each other's.

use std::{
    net::TcpListener,
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

const FIRST_PORT: u16 = 12_000;
const BLOCK_SIZE: u16 = 500;
/// A Redis Cluster node also listens on its port plus this offset.
const CLUSTER_BUS_OFFSET: u16 = 10_000;

/// A listener on the first port of this process's block. It reserves the block until the process exits.
static RESERVATION: LazyLock<TcpListener> = LazyLock::new(|| {
    (FIRST_PORT..FIRST_PORT + CLUSTER_BUS_OFFSET)
        .step_by(BLOCK_SIZE.into())
        .find_map(|port| TcpListener::bind(("127.0.0.1", port)).ok())
        .expect("every port block is reserved by another process")
});
static ALLOCATION_COUNT: AtomicU16 = AtomicU16::new(0);

/// Returns a free port whose Cluster bus port is also free. Panics if the block has none.
pub fn find_free_port() -> u16 {
    let block_start = RESERVATION.local_addr().unwrap().port();
    for _ in 0..BLOCK_SIZE {
        let port = block_start + ALLOCATION_COUNT.fetch_add(1, Ordering::SeqCst) % BLOCK_SIZE;
        if is_free(port) && is_free(port + CLUSTER_BUS_OFFSET) {
            return port;
        }
    }
    panic!("none of the {BLOCK_SIZE} ports from {block_start} is free");
}

/// Probes by connecting. A probing listener would be inherited, until `exec`, by a child that another thread spawns.
fn is_free(port: u16) -> bool {
    std::net::TcpStream::connect(("127.0.0.1", port)).is_err()
}
