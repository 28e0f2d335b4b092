//! Receives events from Redis, and reloads everything that is watched whenever some may have been lost.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use tokio::time::{sleep, timeout};

use super::LiveService;
use crate::{
    infra::redis::{COMMAND_TIMEOUT, RedisNode},
    locks::RedisEvent,
};

/// The idle time after which a subscription must answer a ping. That distinguishes it from a half-open connection.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const RESUBSCRIBE_DELAY: Duration = Duration::from_millis(250);

impl LiveService {
    /// Stays subscribed to the server `server_index` of `node`. It never returns.
    pub(super) async fn run_redis_subscriber(self: Arc<Self>, node: Arc<RedisNode>, server_index: usize) {
        loop {
            tokio::select! {
                result = self.receive_redis_events(&node, server_index) => {
                    // This repeats throughout an outage, which the node has already logged as a warning.
                    if let Err(error) = result {
                        tracing::debug!("a subscription to {} failed: {error}", node.endpoint().format_name());
                    }
                    sleep(RESUBSCRIBE_DELAY).await;
                }
                // The master may have a new address.
                () = node.wait_for_connection_change() => {}
            }
        }
    }

    /// Reloads everything that is watched when an outage starts or ends. It never returns.
    pub(super) async fn run_outage_monitor(self: Arc<Self>) {
        loop {
            self.redis.wait_for_availability_change().await;
            self.invalidate_all_policies();
        }
    }

    /// Subscribes, and handles events until the connection closes or fails.
    async fn receive_redis_events(&self, node: &RedisNode, server_index: usize) -> anyhow::Result<()> {
        let channel = self.locks.event_channel();
        let subscription = node.endpoint().subscribe(channel, server_index).await?;
        let (mut commands, mut messages) = subscription.split();
        // Any event before the subscription was lost.
        self.locks.wake_all_waiters();
        self.invalidate_all_policies();
        loop {
            match timeout(PING_INTERVAL, messages.next()).await {
                Ok(Some(message)) => self.handle_redis_payload(&message.get_payload::<String>()?),
                Ok(None) => return Ok(()),
                Err(_) => timeout(COMMAND_TIMEOUT, commands.ping::<()>()).await??,
            }
        }
    }

    fn handle_redis_payload(&self, payload: &str) {
        match RedisEvent::from_payload(payload) {
            Some(RedisEvent::PolicyChanged {
                policy_key,
                first_waiters,
            }) => {
                self.invalidate_policy(policy_key);
                for waiter_id in first_waiters {
                    self.locks.wake_waiter(waiter_id);
                }
            }
            Some(RedisEvent::UserChanged(user_id)) => {
                self.sessions.invalidate_cache();
                self.sockets.schedule_user_check(user_id);
            }
            Some(RedisEvent::SignOutPending(credential)) => self.sessions.defer_sign_out(credential),
            None => {}
        }
    }
}
