//! The island that uploads and previews the files of a server-rendered attachments panel.

mod preview;
mod upload;

use domain::i18n::Language;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, HtmlElement, HtmlInputElement};

use self::upload::{enqueue_files, is_uploading};
use crate::browser::{dom::find_element, island_context::IslandProps};

/// Handles the panel's file input and preview links, and files that are dropped or pasted anywhere on the page. It
/// renders nothing.
#[island]
pub fn AttachmentControls(island_props: IslandProps) -> impl IntoView {
    island_props.set_api_user();
    let language = island_props.language;
    Effect::new(move || {
        preview::add_preview_listener();
        // The panel of a closed request has no uploader.
        if let Some(uploader) = find_element("[data-upload]") {
            let event_types = ["change", "paste", "dragover", "dragleave", "drop", "beforeunload"];
            let handler = move |event: Event| handle_file_event(&event, &uploader, language);
            add_event_listener(&event_types, Box::new(handler));
        }
    });
}

/// Calls `handler` for each event of `event_types` that reaches the window, for the lifetime of the page.
fn add_event_listener(event_types: &[&str], handler: Box<dyn Fn(Event)>) {
    let listener = Closure::wrap(handler).into_js_value();
    for event_type in event_types {
        _ = window().add_event_listener_with_callback(event_type, listener.unchecked_ref());
    }
}

fn handle_file_event(event: &Event, uploader: &HtmlElement, language: Language) {
    let event_type = event.type_();
    if event_type == "beforeunload" {
        // Leaving would abort the uploads, so the browser asks first.
        if is_uploading() {
            event.prevent_default();
        }
        return;
    }
    if event_type == "change" {
        let input: HtmlInputElement = event_target(event);
        if input.has_attribute("data-upload-input") {
            enqueue_files(input.files(), uploader, language);
            // So that choosing the same file again is a change.
            input.set_value("");
        }
        return;
    }

    let transfer = match event_type.as_str() {
        "paste" => event
            .unchecked_ref::<ClipboardEvent>()
            .clipboard_data()
            .filter(is_file_paste),
        _ => event.unchecked_ref::<DragEvent>().data_transfer(),
    };
    let Some(transfer) = transfer.filter(has_files) else {
        return;
    };
    // Otherwise the browser would leave the page to show a dropped file.
    event.prevent_default();
    _ = uploader.toggle_attribute_with_force("data-dragging", event_type == "dragover");
    if !event_type.starts_with("drag") {
        enqueue_files(transfer.files(), uploader, language);
    }
}

fn has_files(transfer: &DataTransfer) -> bool {
    transfer.types().includes(&JsValue::from_str("Files"), 0)
}

/// Returns false in a text field, where the user doesn't mean to attach what the clipboard has. Also returns false for
/// text, since a spreadsheet or a word processor copies an image of it too.
fn is_file_paste(transfer: &DataTransfer) -> bool {
    let is_in_text_field = find_element(":focus:is(textarea, input:not([type=file]))").is_some();
    !is_in_text_field && transfer.get_data("text/plain").unwrap_or_default().is_empty()
}

/// Returns the first descendant of `parent` that matches `selector`, cast unchecked.
fn find_child<T: JsCast>(parent: &Element, selector: &str) -> Option<T> {
    Some(parent.query_selector(selector).ok()??.unchecked_into())
}
