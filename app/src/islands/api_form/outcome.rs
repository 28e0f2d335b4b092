//! Shows the response to a form's request.

use domain::api::Problem;
use serde_json::Value;
use web_sys::HtmlFormElement;

use super::{
    controls::query_controls,
    persistence::{delete_form_state, discard_nonce, read_form_state, reveal_field, store_form_state},
    submission::Submission,
};
use crate::browser::{
    activity::notify_activity,
    dom::{focus_first_match, navigate_to, reload_page},
};

const SUCCESS_CLASS: &str = "alert tone-success";
const ERROR_CLASS: &str = "alert tone-error";

/// Does what the attributes of `submission` ask for on success. `sent_state` is the form's state when it was sent.
pub(super) fn handle_success(submission: &Submission, sent_state: &Value, response: &Value) {
    let form = &submission.form;
    delete_form_state(form);
    if submission.get_call_attribute("data-refresh").is_some() {
        reset_form(form, sent_state);
        notify_activity();
    } else if let Some(message) = submission.get_call_attribute("data-done") {
        reset_form(form, sent_state);
        set_output(form, SUCCESS_CLASS, &message);
    } else if let Some(key) = submission.get_call_attribute("data-result") {
        for input in query_controls(form, "input:is([type=text], [type=password], :not([type]))") {
            input.set_value("");
        }
        let class = if response[key] == true {
            SUCCESS_CLASS
        } else {
            ERROR_CLASS
        };
        set_output(form, class, response["message"].as_str().unwrap_or_default());
    } else if let Some(url_prefix) = submission.get_call_attribute("data-then") {
        let id = response["id"].as_str().unwrap_or_default();
        navigate_to(&(url_prefix + id));
    } else {
        reload_page();
    }
}

/// Clears `form`, except for what the user has typed in its `<textarea>` since `sent_state` was sent.
fn reset_form(form: &HtmlFormElement, sent_state: &Value) {
    let current_state = read_form_state(form);
    discard_nonce(form);
    form.reset();
    for textarea in query_controls(form, "textarea") {
        let text = current_state[textarea.name()].as_str().unwrap_or_default();
        let sent_text = sent_state[textarea.name()].as_str().unwrap_or_default();
        if text != sent_text {
            textarea.set_value(text.strip_prefix(sent_text).unwrap_or(text));
            store_form_state(form);
        }
    }
}

/// Shows the message of `problem`, and marks and focuses the control that its first field error names.
pub(super) fn show_error(form: &HtmlFormElement, problem: &Problem) {
    set_output(form, ERROR_CLASS, &problem.get_message());
    if let Some(error) = problem.errors.first() {
        for control in query_controls(form, "[name]") {
            if is_same_path(&control.name(), &error.path) {
                _ = control.set_attribute("aria-invalid", "true");
                reveal_field(&control);
            }
        }
    }
    focus_first_match(form, "[aria-invalid]");
}

/// Compares paths without their punctuation, so that the name `["rows",1,"share"]` equals `rows[1].share`.
fn is_same_path(control_name: &str, error_path: &str) -> bool {
    let name_bytes = control_name.bytes().filter(u8::is_ascii_alphanumeric);
    name_bytes.eq(error_path.bytes().filter(u8::is_ascii_alphanumeric))
}

/// Removes the message and the marks of the form's previous response.
pub(super) fn clear_outcome(form: &HtmlFormElement) {
    for control in query_controls(form, "[aria-invalid]") {
        _ = control.remove_attribute("aria-invalid");
    }
    set_output(form, "", "");
}

/// Sets the class and the text of the last `<output>` in `form`.
fn set_output(form: &HtmlFormElement, class: &str, text: &str) {
    if let Some(output) = query_controls(form, "output").last() {
        output.set_class_name(class);
        output.set_text_content(Some(text));
    }
}
