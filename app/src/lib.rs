//! Policydesk's user interface. The server renders pages from data. The browser hydrates the islands in them, which
//! call the same JSON API as any other client.
//!
//! Each module imports only from those after it: `pages`, `islands`, `components`, `widgets`, `browser`.

mod browser;
mod components;
mod islands;
#[cfg(feature = "ssr")]
pub mod pages;
mod widgets;

/// Initializes the Leptos runtime in the browser. `public/start.js` calls it before it hydrates each island.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
