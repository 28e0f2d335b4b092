//! Wrappers of browser APIs, and the context that the components of an island share.
//!
//! Components also render on the server, so only effects and event handlers may call a function that uses a browser
//! API.

pub mod activity;
pub mod api;
pub mod clock;
pub mod dom;
pub mod island_context;
pub mod notifications;
pub mod patch;
pub mod random;
pub mod socket;
pub mod storage;
mod timers;
pub mod url;
mod web_locks;
