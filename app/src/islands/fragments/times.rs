//! Shows the times in server-rendered HTML in the user's time zone, which only the browser knows.

use chrono::{DateTime, NaiveDateTime};
use domain::i18n::Language;
use web_sys::Element;

use crate::{
    browser::{
        clock::{convert_to_local_time, get_client_time_ms},
        dom::find_element,
    },
    islands::api_form::query_controls,
};

/// Sets the text of each descendant of `parent` that has `data-time`.
pub(super) fn localize_times(parent: &Element) {
    let language = find_element("html").and_then(|root| Language::from_tag(&root.lang()));
    let today = convert_timestamp(get_client_time_ms() as i64).date();
    for element in query_controls(parent, "[data-time]") {
        if let Some(timestamp_ms) = element.get_attribute("data-time").and_then(|text| text.parse().ok()) {
            let time = convert_timestamp(timestamp_ms);
            let text = language.unwrap_or_default().format_local_timestamp(time, today);
            element.set_text_content(Some(&text));
        }
    }
}

fn convert_timestamp(timestamp_ms: i64) -> NaiveDateTime {
    convert_to_local_time(DateTime::from_timestamp_millis(timestamp_ms).unwrap_or_default())
}
