//! In-process notifications from lower layers to higher ones.

use std::sync::Arc;

use parking_lot::RwLock;

/// Something that happened on this server, or that another server reported through Redis.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The data or the locks of the policy with this key may have changed.
    PolicyChanged(&'a str),
    /// The account or a credential of the user with this id has changed.
    UserChanged(i32),
    /// The session with this credential hash has signed out, although PostgreSQL may still have its row.
    SessionSignedOut([u8; 32]),
}

type Subscriber = Box<dyn Fn(Event<'_>) + Send + Sync>;

/// Delivers each event to every subscriber. Clones share their subscribers.
#[derive(Clone, Default)]
pub struct EventBus {
    subscribers: Arc<RwLock<Vec<Subscriber>>>,
}

impl EventBus {
    /// Registers `subscriber` for the life of the process. It runs on the publisher's task, so it must not block,
    /// publish or subscribe.
    pub fn subscribe(&self, subscriber: impl Fn(Event<'_>) + Send + Sync + 'static) {
        self.subscribers.write().push(Box::new(subscriber));
    }

    /// Calls each subscriber with `event`, in the order of registration.
    pub fn publish(&self, event: Event<'_>) {
        for subscriber in self.subscribers.read().iter() {
            subscriber(event);
        }
    }
}
