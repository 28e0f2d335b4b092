//! Element lookup, focus, navigation and window-level event listeners.

use leptos::{
    ev::KeyboardEvent,
    prelude::{document, window},
};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{Element, Event, HtmlElement, HtmlFormElement};

/// The `keyCode` of a key that an input method editor (IME) processes. Safari ends a composition before it dispatches
/// the composition's last key, so `isComposing` is false and only this code identifies that key.
const IME_KEY_CODE: u32 = 229;

/// Calls `handler` for each event of `event_types` on the window, for the lifetime of the page.
pub fn add_window_listener(event_types: &[&str], handler: impl Fn() + 'static) {
    let listener = Closure::<dyn Fn()>::new(handler).into_js_value();
    for event_type in event_types {
        _ = window().add_event_listener_with_callback(event_type, listener.unchecked_ref());
    }
}

/// Calls `handler` for each `keydown` that can be a shortcut, for the lifetime of the page.
pub fn add_shortcut_listener(handler: impl Fn(&KeyboardEvent) + 'static) {
    let listener = move |event: Event| {
        // Autofill dispatches a `keydown` that is not a `KeyboardEvent`.
        if let Some(event) = event.dyn_ref::<KeyboardEvent>()
            && can_be_shortcut(event)
        {
            handler(event);
        }
    };
    let listener = Closure::<dyn Fn(Event)>::new(listener).into_js_value();
    _ = window().add_event_listener_with_callback("keydown", listener.unchecked_ref());
}

/// Returns false if an IME or another listener has handled `event`, or if a dialog is open.
fn can_be_shortcut(event: &KeyboardEvent) -> bool {
    let is_ime_key = event.is_composing() || event.key_code() == IME_KEY_CODE;
    !is_ime_key && !event.default_prevented() && find_element("dialog[open]").is_none()
}

/// Returns true if `event` is Ctrl+S or Cmd+S.
pub fn is_save_shortcut(event: &KeyboardEvent) -> bool {
    (event.ctrl_key() || event.meta_key()) && event.key().eq_ignore_ascii_case("s")
}

/// Returns the first element that matches `selector`, or `None` if none does or `selector` is invalid.
pub fn find_element(selector: &str) -> Option<HtmlElement> {
    let element = document().query_selector(selector).ok()??;
    Some(element.unchecked_into())
}

/// Focuses the first descendant of `parent` that matches `selector`, if there is one.
pub fn focus_first_match(parent: &Element, selector: &str) {
    if let Ok(Some(element)) = parent.query_selector(selector) {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// Returns true if no element has the focus, as after the focused element is removed.
pub fn is_focus_lost() -> bool {
    document()
        .active_element()
        .is_none_or(|element| element.tag_name() == "BODY")
}

/// Returns true if an `<input>`, a `<select>` or a `<textarea>` has the focus.
pub fn is_input_focused() -> bool {
    document()
        .active_element()
        .is_some_and(|element| matches!(element.tag_name().as_str(), "INPUT" | "SELECT" | "TEXTAREA"))
}

/// Submits the form with the id `form_id` as a click on its submit button does, so its `submit` handler validates it.
pub fn submit_form(form_id: &str) {
    if let Some(form) = find_element(&format!("#{form_id}")) {
        _ = form.unchecked_into::<HtmlFormElement>().request_submit();
    }
}

/// Loads `url` in this tab, and adds a history entry.
pub fn navigate_to(url: &str) {
    _ = window().location().assign(url);
}

/// Shows `url` in the address bar, and neither loads it nor adds a history entry.
pub fn replace_url(url: &str) {
    if let Ok(history) = window().history() {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(url));
    }
}

/// Reloads the current page.
pub fn reload_page() {
    _ = window().location().reload();
}
