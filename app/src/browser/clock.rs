//! The server's time as a signal, so that displayed durations are correct even if the client's clock is wrong.

use std::{
    sync::atomic::{AtomicI32, Ordering},
    time::Duration,
};

use chrono::{DateTime, FixedOffset, NaiveDateTime, Offset, Utc};
use domain::api::UTC_OFFSET_COOKIE;
use leptos::prelude::*;

/// An estimate of the server's time, updated once a second after hydration.
#[derive(Clone, Copy)]
pub struct Clock {
    now: RwSignal<DateTime<Utc>>,
    /// The server's time minus the client's. `None` on the server and before hydration.
    skew_ms: RwSignal<Option<f64>>,
}

impl Clock {
    /// Returns a clock that reads `server_time`, and starts when the island is hydrated.
    pub(super) fn new(server_time: DateTime<Utc>) -> Self {
        let clock = Self {
            now: RwSignal::new(server_time),
            skew_ms: RwSignal::new(None),
        };
        Effect::new(move || {
            clock.set_server_time(server_time);
            set_interval(move || clock.update_time(), Duration::from_secs(1));
        });
        clock
    }

    /// Synchronizes the clock with `server_time`.
    pub(super) fn set_server_time(self, server_time: DateTime<Utc>) {
        let skew_ms = server_time.timestamp_millis() as f64 - get_client_time_ms();
        self.skew_ms.set(Some(skew_ms));
        self.now.set(server_time);
    }

    fn update_time(self) {
        let now_ms = get_client_time_ms() + self.skew_ms.get_untracked().unwrap_or_default();
        let now = DateTime::from_timestamp_millis(now_ms as i64).unwrap_or_default();
        self.now.set(now);
    }

    /// Returns true once the island is hydrated. Its event handlers are not attached before then.
    pub fn is_running(self) -> bool {
        self.skew_ms.get().is_some()
    }

    /// Returns the server's time, and subscribes the caller to each tick.
    pub fn now(self) -> DateTime<Utc> {
        self.now.get()
    }

    /// Subscribes the caller to each tick.
    pub fn track_ticks(self) {
        self.now.track();
    }

    /// Returns the time in the user's time zone, or in UTC before hydration.
    pub fn get_local_now(self) -> DateTime<FixedOffset> {
        let now = self.now();
        if self.is_running() {
            now.with_timezone(&get_utc_offset(now))
        } else {
            now.fixed_offset()
        }
    }

    /// Returns the number of whole seconds from `time` to now.
    pub fn get_seconds_since(self, time: DateTime<Utc>) -> i64 {
        (self.now() - time).num_seconds()
    }

    /// Returns `time` in the user's time zone, or `None` before hydration, since only the browser knows that zone.
    pub fn to_local_time(self, time: DateTime<Utc>) -> Option<NaiveDateTime> {
        self.is_running().then(|| convert_to_local_time(time))
    }
}

/// Returns the client's own Unix time in milliseconds. Use it only to measure durations.
pub fn get_client_time_ms() -> f64 {
    js_sys::Date::now()
}

/// Returns `time` in the browser's time zone.
pub fn convert_to_local_time(time: DateTime<Utc>) -> NaiveDateTime {
    time.with_timezone(&get_utc_offset(time)).naive_local()
}

/// Stores the browser's UTC offset in a cookie. The server derives the date from it for a policy with no time zone.
pub(super) fn store_utc_offset() {
    static STORED_OFFSET_MINUTES: AtomicI32 = AtomicI32::new(i32::MIN);
    let offset_minutes = -js_sys::Date::new_0().get_timezone_offset() as i32;
    let previous_minutes = STORED_OFFSET_MINUTES.swap(offset_minutes, Ordering::Relaxed);
    if previous_minutes != offset_minutes {
        let cookie = format!("{UTC_OFFSET_COOKIE}={offset_minutes}; Path=/; Max-Age=31536000; SameSite=Lax");
        _ = js_sys::Reflect::set(&document(), &"cookie".into(), &cookie.into());
    }
}

fn get_utc_offset(time: DateTime<Utc>) -> FixedOffset {
    let date = js_sys::Date::new(&(time.timestamp_millis() as f64).into());
    let seconds_behind_utc = date.get_timezone_offset() * 60.0;
    FixedOffset::west_opt(seconds_behind_utc as i32).unwrap_or(Utc.fix())
}
