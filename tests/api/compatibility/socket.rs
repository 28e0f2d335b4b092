//! Socket messages of the release remain, with their fields, in both directions.

use std::{collections::BTreeMap, time::Duration};

use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;

use super::{
    comparison::find_mismatches,
    deployment::Deployment,
    recording::{Exchange, read_json},
};
use crate::support::Socket;

const RECEIVE_TIMEOUT: Duration = Duration::from_secs(30);

/// One step of the transcript. Each credential has one socket.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Open(String),
    Send { credential: String, message: Value },
    Receive { credential: String, message: Value },
    Request(Exchange),
    DisconnectDatabase,
}

#[tokio::test]
async fn preserves_released_socket_messages() {
    let deployment = Deployment::upgrade_database().await;
    let mut sockets = BTreeMap::new();
    for step in read_json::<Vec<Step>>("public-names/socket.json") {
        match step {
            Step::Open(credential) => {
                let socket = Socket::connect(&deployment.create_client(&credential)).await.unwrap();
                sockets.insert(credential, socket);
            }
            Step::Send { credential, message } => sockets.get_mut(&credential).unwrap().send_message(&message).await,
            Step::Receive { credential, message } => {
                wait_for_message(sockets.get_mut(&credential).unwrap(), &message).await;
            }
            Step::Request(exchange) => deployment.replay_exchanges(&[exchange]).await,
            Step::DisconnectDatabase => deployment.database.reject_connections(),
        }
    }
}

/// Discards messages until one matches `expected`. An `invalid` problem means that a sent message was rejected.
async fn wait_for_message(socket: &mut Socket, expected: &Value) {
    let deadline = tokio::time::Instant::now() + RECEIVE_TIMEOUT;
    let mut discarded = Vec::new();
    while let Ok(Some(Ok(frame))) = tokio::time::timeout_at(deadline, socket.stream.next()).await {
        let message: Value = serde_json::from_slice(&frame.into_data()).unwrap_or_default();
        if find_mismatches("", expected, &message).is_empty() {
            return;
        }
        assert!(
            message["problem"]["code"] != "invalid",
            "expected {expected}, got {message}"
        );
        if message != "challenge" {
            discarded.push(message.to_string());
        }
    }
    panic!(
        "expected {expected} within {RECEIVE_TIMEOUT:?}, got only:\n{}",
        discarded.join("\n")
    );
}
