//! JSON values in this tab's `sessionStorage`, which survives a reload. Writes are best effort: the storage may be
//! disabled or full.

use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};
use web_sys::Storage;

fn get_session_storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

/// Returns the value under `key`, or `None` if it is missing or does not deserialize as a `T`.
pub fn load_item<T: DeserializeOwned>(key: &str) -> Option<T> {
    let json = get_session_storage()?.get_item(key).ok()??;
    serde_json::from_str(&json).ok()
}

/// Stores `value` under `key`, or removes `key` if `value` is `None`.
pub fn store_item<T: Serialize>(key: &str, value: Option<&T>) {
    let Some(json) = value.and_then(|value| serde_json::to_string(value).ok()) else {
        remove_item(key);
        return;
    };
    if let Some(storage) = get_session_storage() {
        _ = storage.set_item(key, &json);
    }
}

/// Removes `key`, if it is present.
pub fn remove_item(key: &str) {
    if let Some(storage) = get_session_storage() {
        _ = storage.remove_item(key);
    }
}

/// Removes every key.
pub fn clear_items() {
    if let Some(storage) = get_session_storage() {
        _ = storage.clear();
    }
}
