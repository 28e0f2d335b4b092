//! etcd's lease keep-alive, as a baseline for heartbeats.

use std::process::{Command, Stdio};

use axum::body::Bytes;
use h2::{RecvStream, SendStream};
use hyper::Request;
use tokio::net::TcpStream;

use crate::{
    load::{Measurements, Plan},
    support::{ChildGuard, find_free_port, wait_until_blocking},
};

const STREAM_COUNT: u8 = 16;
const LEASE_TTL_SECONDS: u8 = 120;

// A gRPC message is a compression flag, a 4-byte length, and then protobuf field tags and values.
fn encode_grant(lease: u8) -> Vec<u8> {
    vec![0, 0, 0, 0, 4, 0x08, LEASE_TTL_SECONDS, 0x10, lease]
}

fn encode_keep_alive(lease: u8) -> Vec<u8> {
    vec![0, 0, 0, 0, 2, 0x08, lease]
}

/// Measures keep-alives on 16 streams of one connection, with `in_flight` outstanding in total. Returns `None` if etcd
/// is not installed.
pub async fn measure_keep_alives(plan: &Plan, in_flight: usize) -> Option<Measurements> {
    let directory = tempfile::tempdir().unwrap();
    let address = format!("127.0.0.1:{}", find_free_port());
    let client_url = format!("http://{address}");
    let peer_url = format!("http://127.0.0.1:{}", find_free_port());
    let mut command = Command::new("etcd");
    command.args([
        "--listen-client-urls",
        &client_url,
        "--advertise-client-urls",
        &client_url,
        "--listen-peer-urls",
        &peer_url,
    ]);
    command.args([
        "--initial-advertise-peer-urls",
        &peer_url,
        "--initial-cluster",
        &format!("default={peer_url}"),
    ]);
    let _etcd = ChildGuard(command.current_dir(&directory).stderr(Stdio::null()).spawn().ok()?);
    wait_until_blocking(|| std::net::TcpStream::connect(&address).is_ok());

    let socket = TcpStream::connect(&address).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let (grpc, connection) = h2::client::Builder::new()
        .initial_window_size(1 << 20)
        .initial_connection_window_size(1 << 24)
        .handshake(socket)
        .await
        .unwrap();
    tokio::spawn(connection);
    let open_stream = async |method: &str, lease: u8, message: Vec<u8>| {
        let request = Request::post(format!("{client_url}/etcdserverpb.Lease/{method}"));
        let request = request.header("content-type", "application/grpc").body(()).unwrap();
        let (response, mut requests) = grpc
            .clone()
            .ready()
            .await
            .unwrap()
            .send_request(request, false)
            .unwrap();
        requests.send_data(message.into(), method == "LeaseGrant").unwrap();
        let mut responses = response.await.unwrap().into_body();
        read_responses(&mut responses, lease, 1).await;
        (lease, requests, responses)
    };
    let mut streams = Vec::new();
    let pipeline_depth = in_flight / usize::from(STREAM_COUNT);
    for lease in 1..=STREAM_COUNT {
        _ = open_stream("LeaseGrant", lease, encode_grant(lease)).await;
        streams.push(open_stream("LeaseKeepAlive", lease, encode_keep_alive(lease)).await);
    }
    let send_round = async |(lease, requests, responses): &mut (u8, SendStream<Bytes>, RecvStream)| {
        requests
            .send_data(encode_keep_alive(*lease).repeat(pipeline_depth).into(), false)
            .unwrap();
        read_responses(responses, *lease, pipeline_depth).await;
    };
    let rounds = plan.measure_operation(&mut streams, send_round).await;
    Some(Measurements {
        per_second: rounds.per_second * pipeline_depth as f64,
        cpu: rounds.cpu.map(|cpu| cpu / pipeline_depth as u32),
        ..rounds
    })
}

async fn read_responses(responses: &mut RecvStream, lease: u8, count: usize) {
    let mut bytes = Vec::new();
    for _ in 0..count {
        while bytes
            .get(4)
            .is_none_or(|length: &u8| bytes.len() < 5 + usize::from(*length))
        {
            let chunk = responses.data().await.unwrap().unwrap();
            responses.flow_control().release_capacity(chunk.len()).unwrap();
            bytes.extend(chunk);
        }
        let end = 5 + usize::from(bytes[4]);
        assert!(
            bytes
                .drain(..end)
                .as_slice()
                .ends_with(&[0x10, lease, 0x18, LEASE_TTL_SECONDS])
        );
    }
}
