//! The keyboard shortcuts of server-rendered pages.

use std::cell::Cell;

use leptos::ev::KeyboardEvent;
use wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlInputElement};

use super::controls::query_controls;
use crate::browser::dom::find_element;

const FOCUSED_TEXT_FIELD_SELECTOR: &str = ":focus:is(textarea, select, input:not([type=checkbox], [type=radio]))";
/// A printable key that follows another within this interval is part of typed text.
const TYPING_INTERVAL_MS: f64 = 1000.0;

thread_local! {
    /// The `timeStamp` of the latest printable key.
    static LAST_PRINTABLE_KEY_TIME: Cell<f64> = const { Cell::new(f64::NEG_INFINITY) };
}

/// Whether a key may check a checkbox that has `data-isolated`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keystroke {
    Isolated,
    Typing,
}

/// Submits the form of the focused `<textarea>` on Ctrl+Enter or Cmd+Enter. Outside text fields, a key with no
/// modifier clicks the first rendered element whose `data-shortcut` it is.
pub(super) fn handle_shortcut(event: &KeyboardEvent) {
    if event.repeat() || event.alt_key() {
        return;
    }
    if event.ctrl_key() || event.meta_key() {
        if event.key() == "Enter"
            && let Some(form) = find_element("form[data-call]:has(textarea:focus)")
        {
            event.prevent_default();
            _ = form.unchecked_into::<HtmlFormElement>().request_submit();
        }
    } else if event.key().chars().count() == 1 {
        let keystroke = record_printable_key(event);
        if find_element(FOCUSED_TEXT_FIELD_SELECTOR).is_none() {
            click_shortcut_target(event, keystroke);
        }
    }
}

/// Records the time of `event`, and unchecks and blurs a checked `data-isolated` checkbox, so that Enter after typed
/// text submits nothing. Returns `Typing` if it did, or if `event` is within `TYPING_INTERVAL_MS` of the previous key.
fn record_printable_key(event: &KeyboardEvent) -> Keystroke {
    let elapsed_ms = event.time_stamp() - LAST_PRINTABLE_KEY_TIME.replace(event.time_stamp());
    if let Some(checkbox) = find_element("[data-isolated]:checked") {
        _ = checkbox.blur();
        checkbox.unchecked_into::<HtmlInputElement>().set_checked(false);
        return Keystroke::Typing;
    }
    if elapsed_ms < TYPING_INTERVAL_MS {
        Keystroke::Typing
    } else {
        Keystroke::Isolated
    }
}

fn click_shortcut_target(event: &KeyboardEvent, keystroke: Keystroke) {
    let Some(body) = find_element("body") else {
        return;
    };
    for element in query_controls(&body, "[data-shortcut]") {
        let key = element.get_attribute("data-shortcut").unwrap_or_default();
        let is_enabled = keystroke == Keystroke::Isolated || !element.has_attribute("data-isolated");
        if is_enabled && key.eq_ignore_ascii_case(&event.key()) && element.offset_width() > 0 {
            event.prevent_default();
            element.click();
            return;
        }
    }
}
