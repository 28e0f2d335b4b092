//! Makes a live DOM tree equal to a newly parsed one, and reuses the nodes that both have.
//!
//! A reused node keeps its focus, selection, typed text and open state, and a click that has begun on it completes.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

/// Two elements are the same one if these attributes are equal. So no control is reused for another target.
const IDENTITY_ATTRIBUTES: [&str; 4] = ["id", "name", "href", "data-call"];

/// The attributes that record the user's actions, which the server's HTML knows nothing of.
const STATE_ATTRIBUTES: [&str; 4] = ["open", "aria-busy", "aria-invalid", "data-previewed"];

/// Makes the children of `current` equal to those of `source`, and may take nodes out of `source` to do so.
pub fn patch_children(current: &Node, source: &Node) {
    let source_children = list_children(source);
    let source_keys: Vec<String> = source_children.iter().map(build_key).collect();
    for child in list_children(current) {
        if !source_keys.contains(&build_key(&child)) {
            _ = current.remove_child(&child);
        }
    }

    // The first child of `current` that is not yet patched.
    let mut cursor = current.first_child();
    for source_child in &source_children {
        if let Some(child) = find_same_node(cursor.clone(), source_child) {
            remove_siblings(current, cursor, Some(&child));
            patch_node(&child, source_child);
            cursor = child.next_sibling();
        } else {
            _ = current.insert_before(source_child, cursor.as_ref());
        }
    }
    remove_siblings(current, cursor, None);
}

fn list_children(parent: &Node) -> Vec<Node> {
    std::iter::successors(parent.first_child(), Node::next_sibling).collect()
}

/// Returns the name of `node`, followed by the identity attributes that it has.
fn build_key(node: &Node) -> String {
    let mut key = node.node_name();
    for name in IDENTITY_ATTRIBUTES {
        if let Some(value) = node
            .dyn_ref::<Element>()
            .and_then(|element| element.get_attribute(name))
        {
            key.extend([" ", name, "=", value.as_str()]);
        }
    }
    key
}

/// Returns the first node from `first` on that has the key of `source`. Unless `source` has an identity attribute,
/// the search ends at the first element.
fn find_same_node(first: Option<Node>, source: &Node) -> Option<Node> {
    let key = build_key(source);
    let has_identity = key != source.node_name();
    let mut candidate = first?;
    while build_key(&candidate) != key {
        if !has_identity && candidate.node_type() == Node::ELEMENT_NODE {
            return None;
        }
        candidate = candidate.next_sibling()?;
    }
    Some(candidate)
}

/// Removes the children of `parent` from `first` up to, but not including, `end`.
fn remove_siblings(parent: &Node, first: Option<Node>, end: Option<&Node>) {
    let mut next = first;
    while let Some(node) = next
        && Some(&node) != end
    {
        next = node.next_sibling();
        _ = parent.remove_child(&node);
    }
}

fn patch_node(current: &Node, source: &Node) {
    // An `<output>` has the outcome of its form's last request.
    if current.is_equal_node(Some(source)) || current.node_name() == "OUTPUT" {
        return;
    }
    match current.dyn_ref::<Element>() {
        Some(element) => {
            patch_attributes(element, source.unchecked_ref());
            patch_children(current, source);
        }
        None => current.set_node_value(source.node_value().as_deref()),
    }
}

fn patch_attributes(current: &Element, source: &Element) {
    for name in current.get_attribute_names().concat(&source.get_attribute_names()) {
        let name = name.as_string().unwrap_or_default();
        if STATE_ATTRIBUTES.contains(&name.as_str()) {
            continue;
        }
        match source.get_attribute(&name) {
            Some(value) => _ = current.set_attribute(&name, &value),
            None => _ = current.remove_attribute(&name),
        }
    }
}
