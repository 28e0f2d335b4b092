//! The count of the user's work in the navigation bar. It also refreshes the My work page.

use std::{cell::Cell, time::Duration};

use domain::i18n::Language;
use leptos::{prelude::*, task::spawn_local};
use serde_json::Value;

use crate::{
    browser::{
        activity::{add_activity_listener, notify_activity},
        api,
        dom::{add_window_listener, find_element},
        island_context::IslandProps,
    },
    widgets::{Tone, render_badge, render_reactive_view},
};

/// The interval between polls while the page is in use.
const TICK_INTERVAL: Duration = Duration::from_secs(5);
/// A page is idle after this many ticks with no input, and then polls once in as many ticks. My work reloads as often.
const IDLE_TICK_COUNT: u32 = 6;
const MAX_DISPLAYED_COUNT: u64 = 99;

thread_local! {
    static TICK_COUNT: Cell<u32> = const { Cell::new(0) };
    /// The value of `TICK_COUNT` from which the page is idle.
    static IDLE_FROM_TICK: Cell<u32> = const { Cell::new(IDLE_TICK_COUNT) };
    /// The number of requests so far. Only the latest one's response is shown.
    static REQUEST_COUNT: Cell<u32> = const { Cell::new(0) };
}

/// The latest count, or `None` before the first response.
type CountSignal = RwSignal<Option<u64>>;

/// Shows how much work waits for the user, or nothing if none does. It polls only while the tab is visible.
#[island]
pub fn WorkCount(island_props: IslandProps) -> impl IntoView {
    island_props.set_api_user();
    let language = island_props.language;
    let count: CountSignal = RwSignal::new(None);
    Effect::new(move || start_polling(count, language));
    let badge = render_reactive_view(move || {
        let text = match count.get()? {
            0 => return None,
            count @ ..=MAX_DISPLAYED_COUNT => count.to_string(),
            _ => "99+".to_owned(),
        };
        Some(render_badge(Tone::Info, text))
    });
    view! { <span class="work-count">{badge}</span> }
}

fn start_polling(count: CountSignal, language: Language) {
    request_count(count, language);
    add_activity_listener(move || request_count(count, language));
    add_window_listener(&["pointerdown", "keydown", "wheel"], || {
        IDLE_FROM_TICK.set(TICK_COUNT.get() + IDLE_TICK_COUNT);
    });
    add_window_listener(&["focus", "visibilitychange"], move || refresh_work(count, language));
    let handle_tick = move || {
        let tick_count = TICK_COUNT.get() + 1;
        TICK_COUNT.set(tick_count);
        if tick_count.is_multiple_of(IDLE_TICK_COUNT) {
            refresh_work(count, language);
        } else if tick_count < IDLE_FROM_TICK.get() {
            request_count(count, language);
        }
    };
    set_interval(handle_tick, TICK_INTERVAL);
}

/// Requests the count, and also reloads My work, whose items may change while the count stays the same.
fn refresh_work(count: CountSignal, language: Language) {
    if is_my_work_visible() {
        notify_activity();
    } else {
        request_count(count, language);
    }
}

fn is_my_work_visible() -> bool {
    !document().hidden() && find_element(".my-work").is_some()
}

/// Updates `count`, unless the tab is hidden. A failure leaves it unchanged, and makes the page idle until its next
/// input.
fn request_count(count: CountSignal, language: Language) {
    if document().hidden() {
        return;
    }
    let request_number = REQUEST_COUNT.get() + 1;
    REQUEST_COUNT.set(request_number);
    spawn_local(async move {
        let response = api::build_get("/work/count".to_owned()).fetch_text(language).await;
        let Ok(body) = response else {
            IDLE_FROM_TICK.set(0);
            return;
        };
        let new_count = serde_json::from_str::<Value>(&body).unwrap_or_default()["count"].as_u64();
        let previous_count = count.get_untracked();
        if request_number == REQUEST_COUNT.get() && new_count != previous_count {
            count.set(new_count);
            if previous_count.is_some() && is_my_work_visible() {
                notify_activity();
            }
        }
    });
}
