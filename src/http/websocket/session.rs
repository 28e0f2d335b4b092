//! The state of one socket or poll, and how it handles each client message.

use std::sync::Arc;

use domain::{
    api::{ClientMessage, LockId, ServerMessage},
    error::ValidationError,
    i18n::Language,
    values::PolicyNumber,
};
use uuid::Uuid;

use super::subscription::{ListFormat, PolicySubscription, Subscription};
use crate::{
    actor::Actor,
    config::to_milliseconds,
    error::{Result, ServiceError},
    http::{AppState, BUILD, error::ApiError, extract::parse_json},
    locks::RenewalPriority,
    search::LIST_PAGE_SIZE,
};

/// How a session's messages are carried.
#[derive(Clone, Copy)]
pub(super) enum Transport {
    WebSocket,
    /// Each request of the page has its own session.
    Polling {
        page_id: Uuid,
    },
}

pub(super) struct SocketSession {
    transport: Transport,
    pub state: Arc<AppState>,
    pub actor: Arc<Actor>,
    pub language: Language,
    pub subscription: Subscription,
    /// `Batched` for the first renewal after a heartbeat request, on which no user is waiting.
    pub next_renewal_priority: RenewalPriority,
}

impl SocketSession {
    pub fn new(state: Arc<AppState>, actor: Arc<Actor>, language: Language, transport: Transport) -> Self {
        Self {
            transport,
            state,
            actor,
            language,
            subscription: Subscription::None,
            next_renewal_priority: RenewalPriority::Immediate,
        }
    }

    /// Returns the first message of a connection.
    pub fn build_welcome_message(&self) -> ServerMessage {
        let config = &self.state.config;
        ServerMessage::Welcome {
            user: self.actor.user.name.clone(),
            build: BUILD.to_owned(),
            now: self.state.clock.now(),
            heartbeat_ms: to_milliseconds(config.heartbeat),
            idle_limit_ms: to_milliseconds(config.lock_idle),
            untouched_limit_ms: to_milliseconds(config.get_untouched_lock_timeout()),
        }
    }

    /// Returns the message that requests a routine heartbeat.
    pub fn request_heartbeat(&mut self) -> ServerMessage {
        self.next_renewal_priority = RenewalPriority::Batched;
        ServerMessage::HeartbeatRequest
    }

    /// Returns the message that reports `error`, and logs it if it is a server-side failure.
    pub fn build_problem_message(&self, error: ServiceError) -> ServerMessage {
        ServerMessage::Problem(Box::new(ApiError::from(error).to_problem(self.language)))
    }

    /// Handles a text frame, and returns the response or the problem, if there is one.
    pub async fn handle_text(&mut self, text: &str) -> Option<ServerMessage> {
        match parse_json(text.as_bytes()) {
            Ok(message) => self.handle_message(message).await,
            Err(error) => Some(self.build_problem_message(error)),
        }
    }

    /// Handles `message`, and returns the response or the problem, if there is one.
    pub async fn handle_message(&mut self, message: ClientMessage) -> Option<ServerMessage> {
        let result = self.apply_message(message).await;
        result.unwrap_or_else(|error| Some(self.build_problem_message(error)))
    }

    /// Waits until [`Self::build_update`] may return a message. It is cancellation safe.
    pub async fn wait_for_update(&mut self) {
        self.subscription.wait_for_update().await;
    }

    /// Returns the new state of what the socket watches, or the problem, if there is one.
    pub async fn build_update(&mut self) -> Option<ServerMessage> {
        let result = self.subscription.build_update(&self.state.live, &self.actor).await;
        result.unwrap_or_else(|error| Some(self.build_problem_message(error)))
    }

    /// Ends the subscription, and shortens the page's leases, because the page has closed or signed out. This is not
    /// called if the connection only drops: its locks and waiters then last until they expire.
    pub async fn handle_page_close(&mut self) {
        let Subscription::Policy(policy) = std::mem::replace(&mut self.subscription, Subscription::None) else {
            return;
        };
        shorten_leases(&self.state, &self.actor, &policy.number, &policy.held_ids).await;
    }

    async fn apply_message(&mut self, message: ClientMessage) -> Result<Option<ServerMessage>> {
        match message {
            ClientMessage::Heartbeat(heartbeats) => return self.handle_heartbeats(&heartbeats).await,
            ClientMessage::Presence { had_input } => {
                if had_input {
                    self.state.live.record_socket_input(&self.actor);
                }
                if let Subscription::Policy(policy) = &self.subscription {
                    policy.presence.renew_lease(&self.actor, RenewalPriority::Batched).await;
                }
            }
            ClientMessage::WatchPolicy(number) => self.watch_policy(number).await,
            ClientMessage::WatchList(numbers) => self.watch_list(&numbers, ListFormat::Locks)?,
            ClientMessage::WatchListState(numbers) => self.watch_list(&numbers, ListFormat::State)?,
            ClientMessage::WatchBoard(filter) => {
                self.subscription = Subscription::Board {
                    filter,
                    watcher: self.state.live.watch_board(&self.actor)?,
                    last_sent: None,
                };
            }
        }
        Ok(None)
    }

    async fn watch_policy(&mut self, number: PolicyNumber) {
        // The presence comes first, so that the state that the watcher requests includes this viewer.
        let locks = &self.state.locks;
        let presence = match self.transport {
            Transport::WebSocket => locks.register_presence(&self.actor, &number).await,
            Transport::Polling { page_id } => locks.resume_presence(&self.actor, &number, page_id).await,
        };
        self.subscription = Subscription::Policy(PolicySubscription {
            watcher: self.state.live.watch_policy(&number),
            number,
            presence,
            held_ids: Vec::new(),
        });
    }

    fn watch_list(&mut self, numbers: &[PolicyNumber], format: ListFormat) -> Result<()> {
        if numbers.len() > LIST_PAGE_SIZE {
            let error = ValidationError::TooMany { limit: LIST_PAGE_SIZE };
            return Err(ServiceError::invalid_field(format.get_watch_message_name(), error));
        }
        let live = &self.state.live;
        self.subscription = Subscription::List {
            format,
            numbers: numbers.to_vec(),
            watchers: numbers.iter().map(|number| live.watch_policy(number)).collect(),
            last_sent: None,
        };
        Ok(())
    }
}

/// Shortens the actor's locks and waiters `ids` on the policy `number`, because their page has closed or signed out.
pub(super) async fn shorten_leases(state: &AppState, actor: &Actor, number: &PolicyNumber, ids: &[LockId]) {
    for &id in ids {
        Box::pin(state.locks.shorten_lease_on_close(actor, number, id)).await;
    }
}
