//! The island that keeps the page's server-rendered fragments current.
//!
//! | Attribute | Meaning |
//! | --- | --- |
//! | `data-fragment` | The URL from which the element's contents reload on each `notify_activity` |
//! | `data-suggestions` | The URL from which a `<datalist>` loads when the input before it gets the focus |
//! | `data-time` | A Unix time in milliseconds, which the element shows in the user's time zone |

mod refresh;
mod times;

use std::sync::Once;

use leptos::prelude::*;

use self::{refresh::request_refresh, times::localize_times};
use super::api_form::query_controls;
use crate::browser::{
    activity::add_activity_listener,
    dom::{add_window_listener, find_element},
};

/// Handles every fragment of the page, so only the first instance has an effect. It renders nothing.
#[island]
pub fn FragmentLoader() -> impl IntoView {
    static START: Once = Once::new();
    Effect::new(|| START.call_once(start_loader));
}

fn start_loader() {
    let Some(body) = find_element("body") else {
        return;
    };
    localize_times(&body);
    add_activity_listener(move || {
        for fragment in query_controls(&body, "[data-fragment]") {
            request_refresh(fragment.into(), "data-fragment");
        }
    });
    add_window_listener(&["focusin"], || {
        if let Some(list) = find_element("input:focus + [data-suggestions]:not(:has(option))") {
            request_refresh(list, "data-suggestions");
        }
    });
}
