//! A WebSocket client of `/api/v1/live`.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Error, Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

use super::Client;

const RECEIVE_TIMEOUT: Duration = Duration::from_secs(15);

/// An open socket. It sends no heartbeat by itself.
pub struct Socket {
    pub stream: WebSocketStream<TcpStream>,
}

impl Socket {
    /// Opens a socket with the headers of `client`. Fails with the HTTP status if the handshake is rejected.
    pub async fn connect(client: &Client) -> Result<Self, u16> {
        let mut request = format!("ws://{}/api/v1/live", client.address)
            .into_client_request()
            .unwrap();
        for (name, value) in &client.headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let connection = TcpStream::connect(&client.address).await.unwrap();
        connection.set_nodelay(true).unwrap();
        let config = WebSocketConfig::default().read_buffer_size(4096);
        match tokio_tungstenite::client_async_with_config(request, connection, Some(config)).await {
            Ok((stream, _)) => Ok(Self { stream }),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("the WebSocket handshake failed: {error}"),
        }
    }

    /// Opens a socket that watches the policy `number`, and waits for its first state.
    pub async fn watch_policy(client: &Client, number: &str) -> Self {
        let mut socket = Self::connect(client).await.unwrap();
        socket.send_message(&json!({ "watch_policy": number })).await;
        socket.receive_message("policy").await;
        socket
    }

    /// Sends `message` as text. Panics if the socket is closed.
    pub async fn send_message(&mut self, message: &Value) {
        self.stream.send(Message::text(message.to_string())).await.unwrap();
    }

    /// Sends a heartbeat for `lock_id`, and returns its outcome.
    pub async fn send_heartbeat(&mut self, lock_id: &str, idle_ms: u32) -> Value {
        self.send_message(&json!({ "heartbeat": [{ "lock": lock_id, "idle_ms": idle_ms }] }))
            .await;
        self.receive_message("renewed").await[0]["outcome"].take()
    }

    /// Returns the payload of the next message of `kind`. Panics after 15 s, or if the socket closes.
    pub async fn receive_message(&mut self, kind: &str) -> Value {
        self.wait_for_message(kind, |_| true).await
    }

    /// Returns the first payload of `kind` that satisfies `predicate`. Panics after 15 s, or if the socket closes.
    pub async fn wait_for_message(&mut self, kind: &str, predicate: impl Fn(&Value) -> bool) -> Value {
        match timeout(RECEIVE_TIMEOUT, self.find_message(kind, predicate)).await {
            Ok(Some(payload)) => payload,
            Ok(None) => panic!("the socket closed before a matching `{kind}` message"),
            Err(_) => panic!("no matching `{kind}` message within {RECEIVE_TIMEOUT:?}"),
        }
    }

    async fn find_message(&mut self, kind: &str, predicate: impl Fn(&Value) -> bool) -> Option<Value> {
        while let Some(Ok(frame)) = self.stream.next().await {
            let message: Value = serde_json::from_slice(&frame.into_data()).unwrap_or_default();
            // A message with no payload is a bare string.
            let payload = if message == kind {
                Some(&message)
            } else {
                message.get(kind)
            };
            if let Some(payload) = payload
                && predicate(payload)
            {
                return Some(payload.clone());
            }
        }
        None
    }
}
