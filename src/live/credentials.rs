//! Checks the credentials of this server's open sockets in batches, so that no socket outlives its session or keeps
//! a role that its user has lost.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use domain::api::Role;
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use super::LiveService;
use crate::{
    actor::{Actor, Credential},
    error::Result,
    infra::{
        error::format_error_chain,
        pacing::{Pacer, Pause, Scan, ScanRate},
    },
    sessions::CredentialStatus,
};

/// The number of credentials in one query. It is small, so that no request waits long behind the query.
const BATCH_SIZE: usize = 128;

/// What a socket's credential currently allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketAccess {
    /// The credential is valid, and its user has this role.
    Granted(Role),
    /// The session has timed out, or the token is suspended.
    Expired,
    /// The session has signed out, the token was revoked, or the user was disabled.
    Ended,
}

/// The credentials that have an open socket on this server.
#[derive(Default)]
pub(super) struct SocketRegistry {
    state: Mutex<RegistryState>,
    pacer: Pacer,
}

#[derive(Default)]
struct RegistryState {
    entries: HashMap<Credential, CredentialEntry>,
    /// The users whose credentials are checked next, ahead of the scan.
    changed_user_ids: HashSet<i32>,
    scan: Scan<Credential>,
    /// The number of credentials at the start of the scan's current pass.
    pass_size: usize,
}

/// Shared by every socket of one credential.
struct CredentialEntry {
    user_id: i32,
    sender: watch::Sender<SocketAccess>,
    /// Whether a socket has reported input since the last check.
    had_input: bool,
}

impl SocketRegistry {
    /// Requests an immediate check of the user's credentials.
    pub fn schedule_user_check(&self, user_id: i32) {
        self.state.lock().changed_user_ids.insert(user_id);
        self.pacer.request_step();
    }

    /// Closes the sockets of the session `credential` as signed out, without querying PostgreSQL.
    pub fn end_access(&self, credential: Credential) {
        if let Some(entry) = self.state.lock().entries.get(&credential) {
            entry.sender.send_replace(SocketAccess::Ended);
        }
    }

    fn register_socket(&self, actor: &Actor) -> watch::Receiver<SocketAccess> {
        let expected_access = SocketAccess::Granted(actor.user.role);
        let mut state = self.state.lock();
        let mut had_input = false;
        if let Some(entry) = state.entries.get(&actor.credential) {
            if *entry.sender.borrow() == expected_access {
                return entry.sender.subscribe();
            }
            had_input = entry.had_input;
            // Either `actor` or the entry is stale. Replacing the entry closes its sockets, and the check closes
            // this one if its role is the stale one.
            state.changed_user_ids.insert(actor.id);
            self.pacer.request_step();
        }
        let (sender, receiver) = watch::channel(expected_access);
        let entry = CredentialEntry {
            user_id: actor.id,
            sender,
            had_input,
        };
        state.entries.insert(actor.credential, entry);
        receiver
    }

    /// Starts a pass over the open credentials if one is due, and returns its next batch if that is due.
    fn take_scan_batch(&self, interval: Duration) -> Vec<Credential> {
        let mut state = self.state.lock();
        let now = Instant::now();
        if state.scan.is_next_pass_due(now, interval) {
            state.entries.retain(|_, entry| !entry.sender.is_closed());
            let credentials: Vec<Credential> = state.entries.keys().copied().collect();
            state.pass_size = credentials.len();
            state.scan.start_pass(now, credentials);
        }
        let rate = ScanRate {
            batch_size: BATCH_SIZE,
            keys_per_interval: state.pass_size,
            interval,
        };
        state.scan.take_due_batch(now, rate)
    }

    /// Returns the open credentials of the users who have changed since the last call.
    fn take_changed_credentials(&self) -> Vec<Credential> {
        let mut state = self.state.lock();
        let user_ids = std::mem::take(&mut state.changed_user_ids);
        let mut credentials = Vec::new();
        if user_ids.is_empty() {
            return credentials;
        }
        for (credential, entry) in &state.entries {
            if user_ids.contains(&entry.user_id) {
                credentials.push(*credential);
            }
        }
        credentials
    }

    /// Sends each credential's access to its sockets if it has changed. Returns the sessions that had input and are
    /// due for an activity update.
    fn apply_statuses(
        &self,
        credentials: &[Credential],
        statuses: &HashMap<Credential, CredentialStatus>,
    ) -> Vec<Credential> {
        let mut state = self.state.lock();
        let mut active_sessions = Vec::new();
        for credential in credentials {
            let Some(entry) = state.entries.get_mut(credential) else {
                continue;
            };
            let had_input = std::mem::take(&mut entry.had_input);
            let access = match statuses.get(credential) {
                Some(CredentialStatus::Valid(actor)) => {
                    if had_input && actor.needs_activity_update {
                        active_sessions.push(*credential);
                    }
                    SocketAccess::Granted(actor.user.role)
                }
                Some(CredentialStatus::Expired | CredentialStatus::Suspended) => SocketAccess::Expired,
                None => SocketAccess::Ended,
            };
            let has_changed = *entry.sender.borrow() != access;
            if has_changed {
                entry.sender.send_replace(access);
            }
        }
        active_sessions
    }
}

impl LiveService {
    /// Registers a socket of `actor`. The receiver changes, or closes, when the access of the actor's credential is
    /// no longer that of `actor.user.role`.
    pub fn register_socket(&self, actor: &Actor) -> watch::Receiver<SocketAccess> {
        let receiver = self.sockets.register_socket(actor);
        // A change between the lookup of `actor` and this registration found no socket to check.
        if self.sessions.was_recently_invalidated() {
            self.sockets.schedule_user_check(actor.id);
        }
        receiver
    }

    /// Records input on a socket of `actor`. The next check of its credential extends the session.
    pub fn record_socket_input(&self, actor: &Actor) {
        if let Some(entry) = self.sockets.state.lock().entries.get_mut(&actor.credential) {
            entry.had_input = true;
        }
    }

    /// Checks every open credential once per poll interval, and those of a changed user between the batches.
    pub(super) async fn run_credential_checker(self: Arc<Self>) {
        self.sockets.pacer.run_steps(|| self.check_due_credentials()).await;
    }

    async fn check_due_credentials(&self) -> Pause {
        let interval = self.get_poll_interval();
        self.check_credentials(&self.sockets.take_changed_credentials()).await;
        self.check_credentials(&self.sockets.take_scan_batch(interval)).await;
        Pause::Until(self.sockets.state.lock().scan.get_next_deadline(interval))
    }

    async fn check_credentials(&self, credentials: &[Credential]) {
        for batch in credentials.chunks(BATCH_SIZE) {
            if let Err(error) = self.check_credential_batch(batch).await {
                tracing::warn!("cannot check sockets' credentials: {}", format_error_chain(&error));
            }
        }
    }

    async fn check_credential_batch(&self, credentials: &[Credential]) -> Result<()> {
        let statuses = self.sessions.load_credential_statuses(credentials).await?;
        let active_sessions = self.sockets.apply_statuses(credentials, &statuses);
        if !active_sessions.is_empty() {
            self.sessions.touch_sessions(&active_sessions).await?;
        }
        Ok(())
    }
}
