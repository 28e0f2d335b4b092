//! Live fragments: parts of a page that the server renders again when their data changes.
//!
//! A reload patches the DOM in place, and finds a list's rows by their `id`. It hydrates nothing, so a fragment
//! contains no island.

use chrono::{DateTime, Utc};
use domain::i18n::Language;
use leptos::prelude::*;

use crate::islands::fragments::FragmentLoader;

/// Renders `contents`, which reload from `url` on each `notify_activity`. `url` returns a [`render_fragment`].
pub(super) fn render_live_fragment(url: String, contents: AnyView) -> AnyView {
    view! { <div data-fragment=url>{contents}</div><FragmentLoader /> }.into_any()
}

/// Returns the HTML of a fragment's contents.
pub(super) fn render_fragment(render_contents: impl FnOnce() -> AnyView) -> String {
    let owner = Owner::new();
    let html = owner.with(|| render_contents().to_html());
    owner.unset_with_forced_cleanup();
    html
}

/// Renders `time` for a page that has a live fragment: in the user's time zone, or in UTC before hydration.
pub(super) fn render_fragment_time(time: DateTime<Utc>, language: Language) -> AnyView {
    let text = language.format_date_time(time.naive_utc()) + " UTC";
    view! { <time data-time=time.timestamp_millis()>{text}</time> }.into_any()
}
