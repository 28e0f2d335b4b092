//! The page's single connection to the server: a WebSocket, or HTTP polls while it has none. Both carry the same
//! messages, so an island can't tell them apart.
//!
//! Browsers throttle a hidden tab's timers, but not its socket, fetch and worker callbacks. So every step here runs in
//! one of those.

mod polling;
mod websocket;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use domain::api::{ClientMessage, DatabaseStatus, LockId, ServerMessage};
use leptos::prelude::*;

use self::{polling::PollState, websocket::SocketState};
use super::{
    dom::add_window_listener,
    island_context::{ConnectionState, IslandContext},
    storage,
    timers::start_timer_worker,
    web_locks::{WebLock, WebLockMode},
};

/// The heartbeat interval that is assumed until `Welcome` gives the configured one.
const DEFAULT_HEARTBEAT_INTERVAL_MS: f64 = 3000.0;
/// Chromium does not freeze a page that holds a Web Lock. A frozen page would send no heartbeat.
const FREEZE_GUARD_NAME: &str = "policydesk-lease";

struct Connection {
    context: IslandContext,
    on_message: Box<dyn Fn(ServerMessage)>,
    socket: RefCell<SocketState>,
    polls: RefCell<PollState>,
    heartbeat_interval_ms: Cell<f64>,
    /// The latest `Watch*` message.
    watch: RefCell<Option<ClientMessage>>,
    /// The locks and waiters in the latest heartbeat.
    lease_ids: RefCell<Vec<LockId>>,
    /// Held while the page has a lease.
    freeze_guard: RefCell<Option<WebLock>>,
    /// Whether the user has typed or clicked since the last `Presence` message.
    had_input: Cell<bool>,
}

thread_local! {
    static CONNECTION: RefCell<Option<Rc<Connection>>> = const { RefCell::new(None) };
}

/// Connects, and keeps reconnecting for the lifetime of the page. `on_message` receives a `Welcome` after each
/// connection, and must then send its subscription again.
pub fn open_socket(context: IslandContext, on_message: impl Fn(ServerMessage) + 'static) {
    let connection = Rc::new(Connection {
        context,
        on_message: Box::new(on_message),
        socket: RefCell::default(),
        polls: RefCell::new(PollState::new()),
        heartbeat_interval_ms: Cell::new(DEFAULT_HEARTBEAT_INTERVAL_MS),
        watch: RefCell::default(),
        lease_ids: RefCell::default(),
        freeze_guard: RefCell::default(),
        had_input: Cell::default(),
    });
    CONNECTION.set(Some(connection.clone()));
    start_timer_worker(&context.build.get_value());
    connection.connect_socket();
    connection.add_window_listeners();
}

/// Sends `message` if the page is connected, and otherwise drops it.
pub fn send_message(message: &ClientMessage) {
    if let Some(connection) = CONNECTION.with_borrow(Clone::clone) {
        connection.send_message(message);
    }
}

impl Connection {
    fn add_window_listeners(self: &Rc<Self>) {
        let add_listener = |event_types: &[&str], handler: fn(&Rc<Self>)| {
            let connection = self.clone();
            add_window_listener(event_types, move || handler(&connection));
        };
        add_listener(&["pagehide"], |connection| connection.handle_page_hide());
        add_listener(&["offline"], Self::handle_socket_failure);
        add_listener(&["online"], |connection| {
            connection.reset_socket_backoff();
            connection.reconnect_if_stale();
        });
        add_listener(&["pageshow", "focus"], Self::reconnect_if_stale);
        add_listener(&["visibilitychange"], |connection| {
            if !document().hidden() {
                connection.reconnect_if_stale();
            }
        });
        add_listener(&["input", "pointerdown", "keydown"], |connection| {
            connection.had_input.set(true);
        });
    }

    fn send_message(self: &Rc<Self>, message: &ClientMessage) {
        match message {
            ClientMessage::Heartbeat(heartbeats) => {
                self.lease_ids
                    .replace(heartbeats.iter().map(|heartbeat| heartbeat.lock).collect());
                self.update_freeze_guard();
            }
            ClientMessage::Presence { .. } => {}
            ClientMessage::WatchPolicy(_)
            | ClientMessage::WatchList(_)
            | ClientMessage::WatchListState(_)
            | ClientMessage::WatchBoard(_) => {
                self.watch.replace(Some(message.clone()));
            }
        }
        if self.is_socket_active() {
            self.send_on_socket(message);
        } else {
            self.enqueue_for_poll(message);
        }
    }

    fn handle_message(self: &Rc<Self>, message: ServerMessage) {
        let context = self.context;
        if let Some(status) = DatabaseStatus::from_message(&message) {
            context.database_status.set(status);
        }
        match &message {
            // Another account has signed in on this browser since the page was rendered.
            ServerMessage::Welcome { user, .. } if !context.is_current_user(user) => {
                self.handle_sign_out();
                return;
            }
            ServerMessage::Welcome {
                now,
                heartbeat_ms,
                build,
                ..
            } => {
                context.is_outdated.set(*build != context.build.get_value());
                context.database_status.set(DatabaseStatus::Writable);
                self.heartbeat_interval_ms.set(f64::from(*heartbeat_ms));
                context.clock.set_server_time(*now);
                context.connection.set(ConnectionState::Connected);
            }
            ServerMessage::SignedOut { is_explicit } => {
                self.handle_sign_out();
                if *is_explicit {
                    storage::clear_items();
                }
            }
            ServerMessage::HeartbeatRequest => {
                // A page with no lease to renew also responds, so that the server keeps its presence.
                let had_input = self.had_input.take();
                self.send_message(&ClientMessage::Presence { had_input });
                // `on_message` responds with the leases that the page still has.
                self.lease_ids.take();
            }
            _ => {}
        }
        (self.on_message)(message);
        self.update_freeze_guard();
    }

    fn has_leases(&self) -> bool {
        !self.lease_ids.borrow().is_empty()
    }

    fn update_freeze_guard(&self) {
        let mut freeze_guard = self.freeze_guard.borrow_mut();
        if self.has_leases() {
            freeze_guard.get_or_insert_with(|| WebLock::request(FREEZE_GUARD_NAME, WebLockMode::Shared));
        } else {
            *freeze_guard = None;
        }
    }

    /// Tells the server that the page is unloading, so that it shortens the page's leases.
    fn handle_page_hide(&self) {
        if !self.is_socket_active() && (self.is_polling() || self.has_leases()) {
            self.send_closing_poll(self.lease_ids.take());
        }
        self.close_socket_on_unload();
        self.stop_polling();
        self.freeze_guard.take();
        self.context.connection.set(ConnectionState::Connecting);
    }

    /// Checks the connection at once, as is needed after a suspend or a restore from the back/forward cache.
    fn reconnect_if_stale(self: &Rc<Self>) {
        if self.is_polling() {
            self.end_poll_delay();
        } else if !self.has_socket() {
            self.connect_socket();
        } else if self.is_socket_timed_out() {
            self.handle_socket_failure();
        }
    }

    /// Shows that the session has ended, and polls until the same user has signed in again in another tab.
    fn handle_sign_out(self: &Rc<Self>) {
        self.close_socket();
        self.lease_ids.take();
        self.freeze_guard.take();
        self.context.connection.set(ConnectionState::SignedOut);
        self.poll_for_sign_in();
    }
}

/// Returns a random delay from half of `delay_ms` to all of it, so that pages don't all retry at the same time.
fn add_jitter(delay_ms: f64) -> f64 {
    delay_ms * (0.5 + js_sys::Math::random() / 2.0)
}
