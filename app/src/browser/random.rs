//! Random identifiers.

use leptos::prelude::window;
use uuid::Uuid;

/// Returns a version 4 UUID. Unlike `crypto.randomUUID`, it does not require a secure context.
pub fn generate_uuid() -> Uuid {
    let mut bytes = [0; 16];
    if let Ok(crypto) = window().crypto() {
        _ = crypto.get_random_values_with_u8_array(&mut bytes);
    }
    uuid::Builder::from_random_bytes(bytes).into_uuid()
}
