//! A form, with the button that submitted it.

use leptos::prelude::event_target;
use wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlInputElement, SubmitEvent};

use super::controls::query_controls;
use crate::browser::dom::find_element;

/// The elements whose attributes configure one request.
#[derive(Clone)]
pub(super) struct Submission {
    pub form: HtmlFormElement,
    /// `None` if a script submitted the form.
    pub button: Option<HtmlInputElement>,
}

impl Submission {
    pub(super) fn from_event(event: &SubmitEvent) -> Self {
        Self {
            form: event_target(event),
            button: event.submitter().map(JsCast::unchecked_into),
        }
    }

    /// Returns the attribute `name` of the button if that has its own `data-call`, and otherwise that of the form.
    pub(super) fn get_call_attribute(&self, name: &str) -> Option<String> {
        match &self.button {
            Some(button) if button.has_attribute("data-call") => button.get_attribute(name),
            _ => self.form.get_attribute(name),
        }
    }

    /// Returns the text that the user must confirm, or `None` if the request needs no confirmation.
    pub(super) fn get_warning(&self) -> Option<String> {
        let button = self.button.as_ref()?;
        if let Some(selector) = button.get_attribute("data-confirm-if") {
            let body = find_element("body")?;
            let controls = query_controls(&body, &selector);
            if controls.iter().all(|control| control.value().trim().is_empty()) {
                return None;
            }
        }
        button.get_attribute("data-confirm")
    }

    /// Returns the button's `data-confirm-label`, or else its text, without its trailing ellipsis.
    pub(super) fn get_action_label(&self) -> String {
        let text = self.button.as_ref().and_then(|button| {
            button
                .get_attribute("data-confirm-label")
                .or_else(|| button.text_content())
        });
        text.unwrap_or_default().trim_end_matches('…').to_owned()
    }
}
