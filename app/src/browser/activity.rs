//! The window event by which any island tells the page's live fragments that their data may have changed.

use leptos::prelude::window;
use web_sys::Event;

use super::dom::add_window_listener;

const EVENT_TYPE: &str = "policydesk-activity";

/// Makes every live fragment of the page reload.
pub fn notify_activity() {
    if let Ok(event) = Event::new(EVENT_TYPE) {
        _ = window().dispatch_event(&event);
    }
}

/// Calls `handler` for each [`notify_activity`], for the lifetime of the page.
pub fn add_activity_listener(handler: impl Fn() + 'static) {
    add_window_listener(&[EVENT_TYPE], handler);
}
