//! Keeps the unsent text of forms with `data-persist` in this tab's `sessionStorage`, apart for each user.

use serde_json::Value;
use web_sys::{Element, HtmlInputElement};

use super::controls::query_controls;
use crate::browser::{
    api::get_user_header,
    random::generate_uuid,
    storage::{load_item, store_item},
};

/// The attribute that marks a form as idempotent, and holds its nonce. It is also the nonce's key in the stored JSON.
const NONCE_ATTRIBUTE: &str = "data-idempotent";

const TEXT_FIELD_SELECTOR: &str =
    "[name]:is(textarea, select, [type=text], [type=date], input:not([type])):not([readonly], [hidden])";

/// Returns the random value from which the form's idempotency keys derive, or `None` if it is not idempotent.
pub(super) fn get_or_create_nonce(form: &Element) -> Option<String> {
    let mut nonce = form.get_attribute(NONCE_ATTRIBUTE)?;
    if nonce.is_empty() {
        nonce = generate_uuid().to_string();
        _ = form.set_attribute(NONCE_ATTRIBUTE, &nonce);
    }
    Some(nonce)
}

/// Makes the form's next request a new one, even if it has the same content as the last.
pub(super) fn discard_nonce(form: &Element) {
    if form.has_attribute(NONCE_ATTRIBUTE) {
        _ = form.set_attribute(NONCE_ATTRIBUTE, "");
    }
}

/// Returns the form's text fields and its nonce, as a JSON object.
pub(super) fn read_form_state(form: &Element) -> Value {
    let mut state = Value::Null;
    state[NONCE_ATTRIBUTE] = get_or_create_nonce(form).into();
    for field in query_controls(form, TEXT_FIELD_SELECTOR) {
        state[field.name()] = field.value().into();
    }
    state
}

/// Stores the form's state, if it has `data-persist`.
pub(super) fn store_form_state(form: &Element) {
    if let Some(key) = get_storage_key(form) {
        store_item(&key, Some(&read_form_state(form)));
    }
}

/// Deletes the form's stored state, if there is one.
pub(super) fn delete_form_state(form: &Element) {
    if let Some(key) = get_storage_key(form) {
        store_item::<Value>(&key, None);
    }
}

/// Fills in the form from its stored state, if there is one.
pub(super) fn restore_form_state(form: &Element) {
    let Some(state) = get_storage_key(form).and_then(|key| load_item::<Value>(&key)) else {
        return;
    };
    if let Some(nonce) = state[NONCE_ATTRIBUTE].as_str() {
        _ = form.set_attribute(NONCE_ATTRIBUTE, nonce);
    }
    for field in query_controls(form, TEXT_FIELD_SELECTOR) {
        if let Some(value) = state[field.name()].as_str()
            && !value.is_empty()
            && value != field.value()
        {
            field.set_value(value);
            reveal_field(&field);
        }
    }
}

/// Opens the `<details>` that contains `field`, if there is one.
pub(super) fn reveal_field(field: &HtmlInputElement) {
    if let Ok(Some(details)) = field.closest("details") {
        _ = details.set_attribute("open", "");
    }
}

fn get_storage_key(form: &Element) -> Option<String> {
    let form_key = form.get_attribute("data-persist")?;
    Some(["form", get_user_header(), &form_key].join(":"))
}
