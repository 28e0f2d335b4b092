//! Lookup of a form's controls.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};

/// Returns the descendants of `parent` that match `selector`, in document order.
///
/// Each is cast to `HtmlInputElement` unchecked. Callers use only the properties that their matches have.
pub fn query_controls(parent: &Element, selector: &str) -> Vec<HtmlInputElement> {
    let Ok(nodes) = parent.query_selector_all(selector) else {
        return Vec::new();
    };
    (0..nodes.length())
        .filter_map(|index| nodes.item(index))
        .map(JsCast::unchecked_into)
        .collect()
}
