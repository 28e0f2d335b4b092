//! The keyboard shortcuts of a section's form: Ctrl+S saves and Esc cancels.

use domain::{editor::SectionState, policy::Section};
use leptos::prelude::*;

use super::controller::PolicyController;
use crate::browser::dom::{add_shortcut_listener, find_element, is_save_shortcut, submit_form};

/// Listens for the shortcuts, for the lifetime of the page.
pub(super) fn register_shortcuts(controller: PolicyController) {
    add_shortcut_listener(move |event| {
        let is_save = is_save_shortcut(event);
        if !is_save && event.key() != "Escape" {
            return;
        }
        let Some(section) = untrack(|| find_target_section(controller)) else {
            return;
        };
        // The default action of Esc would close the dialog that the cancel button opens.
        event.prevent_default();
        if is_save {
            submit_form(section.code());
        } else if let Some(cancel_button) = find_element(&format!("#{} [aria-keyshortcuts=Escape]", section.code())) {
            cancel_button.click();
        }
    });
}

/// Returns the section whose form has the focus. Otherwise returns the first section being edited, if all such
/// sections are one save group and the focus is neither in the navigation bar nor in a side panel's form.
fn find_target_section(controller: PolicyController) -> Option<Section> {
    for section in Section::ALL {
        if find_element(&format!("#{}:focus-within", section.code())).is_some() {
            return Some(section);
        }
    }
    if find_element("nav:focus-within, aside form:focus-within").is_some() {
        return None;
    }
    let edited_sections: Vec<Section> = Section::ALL
        .into_iter()
        .filter(|section| controller.read_section(*section, SectionState::is_editing))
        .collect();
    let first_section = *edited_sections.first()?;
    let save_group = controller.editor.read().list_save_group(first_section);
    (save_group.len() >= edited_sections.len()).then_some(first_section)
}
