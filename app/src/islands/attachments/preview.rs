//! The pane that shows an attachment beside the page. Each preview is an audited download, so only a click starts one,
//! and the pane is outside the list that live updates refresh.

use leptos::prelude::*;
use web_sys::{Element, Event, HtmlElement};

use super::{add_event_listener, find_child};
use crate::browser::dom::{find_element, focus_first_match};

/// Handles each click on an element with `data-preview`. On a link, that is the tag of the element that can show its
/// file. On the pane's button it is empty, and closes the pane.
pub(super) fn add_preview_listener() {
    let Some(pane) = find_element(".attachment-preview") else {
        return;
    };
    // In its card, it would be below the page's sticky bars.
    if let Some(body) = document().body() {
        _ = body.append_child(&pane);
    }
    add_event_listener(&["click"], Box::new(move |event| _ = handle_click(&event, &pane)));
}

/// Returns `None` if the click is not for the pane.
fn handle_click(event: &Event, pane: &HtmlElement) -> Option<()> {
    let control: Element = event_target(event);
    let tag = control.get_attribute("data-preview")?;
    event.prevent_default();
    let content: Element = find_child(pane, "div")?;
    content.set_text_content(None);
    if let Some(previous_link) = find_element("[data-previewed]") {
        _ = previous_link.remove_attribute("data-previewed");
        _ = previous_link.focus();
    }
    if tag.is_empty() {
        return Some(());
    }

    let name = control.text_content()?;
    let viewer = document().create_element(&tag).ok()?;
    _ = viewer.set_attribute(if tag == "img" { "alt" } else { "title" }, &name);
    // A dragged image is a file, which the page would attach again.
    _ = viewer.set_attribute("draggable", "false");
    _ = viewer.set_attribute("src", &control.get_attribute("href")?);
    _ = content.append_child(&viewer);
    find_child::<Element>(pane, "h2")?.set_text_content(Some(&name));
    _ = control.set_attribute("data-previewed", "");
    focus_first_match(pane, "button");
    Some(())
}
