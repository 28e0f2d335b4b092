//! What a socket watches, and the message that reports each change to it.

use std::future::pending;

use domain::{
    api::{Board, BoardFilter, LockId, PolicyListState, ServerMessage},
    values::PolicyNumber,
};
use futures_util::future::select_all;

use crate::{
    actor::Actor,
    error::Result,
    live::{BoardWatcher, LiveService, PolicyWatcher},
    locks::Presence,
};

pub(super) enum Subscription {
    None,
    Policy(PolicySubscription),
    List {
        format: ListFormat,
        numbers: Vec<PolicyNumber>,
        /// One for each of `numbers`.
        watchers: Vec<PolicyWatcher>,
        last_sent: Option<PolicyListState>,
    },
    Board {
        filter: BoardFilter,
        watcher: BoardWatcher,
        last_sent: Option<Board>,
    },
}

/// Which message reports a change to a list. A client receives only the one that it requested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListFormat {
    /// `list`, which has only the locks.
    Locks,
    /// `list_state`, which also has the counts of open requests.
    State,
}

impl ListFormat {
    /// Returns the name of the client message that selects this format.
    pub fn get_watch_message_name(self) -> &'static str {
        match self {
            Self::Locks => "watch_list",
            Self::State => "watch_list_state",
        }
    }

    fn build_message(self, state: PolicyListState) -> ServerMessage {
        match self {
            Self::Locks => ServerMessage::List(state.locks),
            Self::State => ServerMessage::ListState(state),
        }
    }
}

/// A policy that is open in the page.
pub(super) struct PolicySubscription {
    pub number: PolicyNumber,
    pub watcher: PolicyWatcher,
    pub presence: Presence,
    /// The locks and waiters that the last heartbeat reported as held.
    pub held_ids: Vec<LockId>,
}

impl Subscription {
    /// Waits until [`Self::build_update`] may return a message. It is cancellation safe.
    pub async fn wait_for_update(&mut self) {
        let has_changed = match self {
            Self::Policy(policy) => policy.watcher.changed().await.is_ok(),
            Self::Board { watcher, .. } => watcher.changed().await.is_ok(),
            Self::List { watchers, .. } if !watchers.is_empty() => {
                let changes = watchers.iter_mut().map(|watcher| Box::pin(watcher.changed()));
                let (result, _, _) = select_all(changes).await;
                result.is_ok()
            }
            Self::List { .. } | Self::None => false,
        };
        if !has_changed {
            pending::<()>().await;
        }
    }

    /// Returns false while any part of the watched state has not been loaded.
    pub fn is_loaded(&self) -> bool {
        match self {
            Self::None => true,
            Self::Policy(policy) => policy.watcher.borrow().is_some(),
            Self::List { watchers, .. } => watchers.iter().all(|watcher| watcher.borrow().is_some()),
            Self::Board { watcher, .. } => watcher.borrow().is_some(),
        }
    }

    /// Returns the current state, or `None` if it is not loaded yet or was already sent. Fails if a page of the board
    /// cannot be built.
    pub async fn build_update(&mut self, live: &LiveService, actor: &Actor) -> Result<Option<ServerMessage>> {
        match self {
            Self::None => Ok(None),
            Self::Policy(policy) => {
                let state = policy.watcher.borrow_and_update().clone();
                Ok(state.map(|state| ServerMessage::Policy(state.filter_for_user(&actor.user.name))))
            }
            Self::List {
                format,
                numbers,
                watchers,
                last_sent,
            } => {
                let Some(state) = collect_list_state(*format, numbers, watchers) else {
                    return Ok(None);
                };
                Ok(replace_if_changed(last_sent, state).map(|state| format.build_message(state)))
            }
            Self::Board {
                filter,
                watcher,
                last_sent,
            } => {
                let Some(snapshot) = watcher.borrow_and_update().clone() else {
                    return Ok(None);
                };
                let board = Box::pin(live.get_board_page(actor, &snapshot, filter)).await?;
                Ok(replace_if_changed(last_sent, board).map(ServerMessage::Board))
            }
        }
    }
}

/// Returns what `format` reports of the policies that are loaded, or `None` if none is. It marks every watcher as seen.
fn collect_list_state(
    format: ListFormat,
    numbers: &[PolicyNumber],
    watchers: &mut [PolicyWatcher],
) -> Option<PolicyListState> {
    let mut collected: Option<PolicyListState> = None;
    for (number, watcher) in numbers.iter().zip(watchers) {
        let Some(state) = &*watcher.borrow_and_update() else {
            continue;
        };
        let list_state = collected.get_or_insert_default();
        list_state.locks.extend_from_slice(&state.locks);
        if format == ListFormat::State {
            let open_request_count = state.requests.len() as u32;
            list_state
                .open_request_counts
                .push((number.clone(), open_request_count));
        }
    }
    collected
}

/// Stores `value` in `last_sent` and returns it, or returns `None` if they are already equal.
fn replace_if_changed<T: Clone + PartialEq>(last_sent: &mut Option<T>, value: T) -> Option<T> {
    if last_sent.as_ref() == Some(&value) {
        return None;
    }
    *last_sent = Some(value.clone());
    Some(value)
}
