//! Small islands for the parts of a server-rendered page that need a browser API.

use chrono::{DateTime, Utc};
use domain::i18n::Language;
use leptos::{html, prelude::*};

use crate::{
    browser::{clock::convert_to_local_time, storage},
    widgets::{render_button, render_reactive_text},
};

/// Shows `time` in the user's time zone, or in UTC before hydration.
#[island]
pub fn LocalTime(time: DateTime<Utc>, language: Language) -> impl IntoView {
    let text = RwSignal::new(language.format_date_time(time.naive_utc()) + " UTC");
    Effect::new(move || text.set(language.format_date_time(convert_to_local_time(time))));
    view! { <time>{render_reactive_text(move || text.get())}</time> }
}

/// A hidden form field named `zone`, whose value is the IANA name of the user's time zone.
#[island]
pub fn TimeZoneField() -> impl IntoView {
    let input_ref = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if let Some(input) = input_ref.get()
            && let Some(time_zone) = get_time_zone_name()
        {
            input.set_value(&time_zone);
        }
    });
    view! { <input type="hidden" name="zone" node_ref=input_ref /> }
}

fn get_time_zone_name() -> Option<String> {
    let options = js_sys::Intl::DateTimeFormat::default().resolved_options();
    js_sys::Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
}

/// A button that opens the browser's print dialog.
#[island]
pub fn PrintButton(language: Language) -> impl IntoView {
    render_button("primary", language.print(), || _ = window().print())
}

/// Clears this tab's `sessionStorage`, which holds unsaved drafts. The page after a sign-out includes it.
#[island]
pub fn SessionStorageCleaner() -> impl IntoView {
    Effect::new(storage::clear_items);
}
