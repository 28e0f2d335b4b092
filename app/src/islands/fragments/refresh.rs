//! Reloads one fragment. It has at most one request in flight, so no response can replace a newer one.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use web_sys::HtmlElement;

use super::times::localize_times;
use crate::{
    browser::{
        api::{HtmlResponse, fetch_html},
        dom::is_focus_lost,
        patch::patch_children,
    },
    islands::api_form::enable_submit_buttons,
};

/// Present on a fragment while its request is in flight.
const LOADING_ATTRIBUTE: &str = "data-loading";
/// Present on a fragment that has had a notification since its latest request began.
const STALE_ATTRIBUTE: &str = "data-stale";

/// The delay before a retry doubles with each failure, up to the maximum.
const MIN_RETRY_DELAY_MS: u64 = 2_000;
const MAX_RETRY_DELAY_MS: u64 = 60_000;

/// Reloads `fragment` from the URL in its attribute `url_attribute`: now, or after the request that is in flight.
pub(super) fn request_refresh(fragment: HtmlElement, url_attribute: &'static str) {
    _ = fragment.set_attribute(STALE_ATTRIBUTE, "");
    refresh_if_stale(fragment, url_attribute, MIN_RETRY_DELAY_MS);
}

fn refresh_if_stale(fragment: HtmlElement, url_attribute: &'static str, retry_delay_ms: u64) {
    if fragment.has_attribute(LOADING_ATTRIBUTE) || !fragment.has_attribute(STALE_ATTRIBUTE) {
        return;
    }
    _ = fragment.remove_attribute(STALE_ATTRIBUTE);
    _ = fragment.set_attribute(LOADING_ATTRIBUTE, "");
    spawn_local(async move {
        let response = fetch_html(fragment.get_attribute(url_attribute).unwrap_or_default()).await;
        _ = fragment.remove_attribute(LOADING_ATTRIBUTE);
        match response {
            HtmlResponse::Loaded(html) => apply_html(&fragment, &html),
            HtmlResponse::Rejected => {}
            HtmlResponse::Unavailable => {
                _ = fragment.set_attribute(STALE_ATTRIBUTE, "");
                let next_delay_ms = MAX_RETRY_DELAY_MS.min(2 * retry_delay_ms);
                let retry = move || refresh_if_stale(fragment, url_attribute, next_delay_ms);
                set_timeout(retry, Duration::from_millis(retry_delay_ms));
                return;
            }
        }
        refresh_if_stale(fragment, url_attribute, MIN_RETRY_DELAY_MS);
    });
}

/// Makes `html` the contents of `fragment`. If that removes the focused control, `fragment` gets the focus, so that
/// the Tab key continues from there.
fn apply_html(fragment: &HtmlElement, html: &str) {
    let Ok(source) = document().create_element("div") else {
        return;
    };
    source.set_inner_html(html);
    localize_times(&source);
    enable_submit_buttons(&source);

    let had_focus = !is_focus_lost();
    patch_children(fragment, &source);
    if had_focus && is_focus_lost() {
        fragment.set_tab_index(-1);
        _ = fragment.focus();
    }
}
