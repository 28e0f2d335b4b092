//! The source of wall-clock time. Services receive a [`Clock`], so that tests can move it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

/// A wall clock. Clones of a manual clock share its time.
#[derive(Clone, Debug, Default)]
pub enum Clock {
    /// The operating system's clock.
    #[default]
    System,
    /// A clock that stands still until a test calls `advance`.
    #[cfg_attr(not(test), expect(dead_code, reason = "only tests construct a manual clock"))]
    Manual(Arc<Mutex<DateTime<Utc>>>),
}

impl Clock {
    /// Returns the current time.
    pub fn now(&self) -> DateTime<Utc> {
        match self {
            Self::System => Utc::now(),
            Self::Manual(time) => *time.lock(),
        }
    }
}

#[cfg(test)]
impl Clock {
    /// Returns a manual clock that shows `time`.
    pub fn from_time(time: DateTime<Utc>) -> Self {
        Self::Manual(Arc::new(Mutex::new(time)))
    }

    /// Moves a manual clock by `delta`, which may be negative. Panics on the system clock.
    pub fn advance(&self, delta: chrono::TimeDelta) {
        let Self::Manual(time) = self else {
            panic!("the system clock can't be moved");
        };
        *time.lock() += delta;
    }
}
