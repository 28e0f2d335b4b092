//! Server-rendered forms and their controls. The `ApiForms` island submits these forms to the JSON API.

use domain::i18n::Language;
use leptos::prelude::*;

use crate::islands::fragments::FragmentLoader;

/// What the page does after a form's request succeeds.
pub(super) enum OnSuccess {
    Reload,
    /// Loads this URL, followed by the response's `id`.
    Navigate(&'static str),
    /// Clears the form, and shows this text.
    ShowMessage(&'static str),
    /// Clears the form, and reloads the page's live fragments.
    Refresh,
    /// Clears the text inputs, and shows the response's `message`: as an error, unless this key of it is true.
    ShowResult(&'static str),
}

/// How a form survives a lost response and a reload.
#[derive(Default)]
pub(super) struct FormOptions {
    /// Whether a repeated request has the same `Idempotency-Key`.
    pub is_idempotent: bool,
    /// The key under which the tab keeps the form's unsent text.
    pub persist_key: Option<String>,
}

/// For a request that creates a transfer.
pub(super) const OPEN_TRANSFER_PAGE: OnSuccess = OnSuccess::Navigate("/transfers/");

/// Renders a form that sends its non-empty fields. `route` is a method and a path, such as `POST /accounts`.
pub(super) fn render_api_form(
    class: &'static str,
    route: String,
    on_success: OnSuccess,
    contents: Vec<AnyView>,
) -> AnyView {
    render_api_form_with(class, route, on_success, FormOptions::default(), contents)
}

/// Renders a form as [`render_api_form`] does, with `options`.
pub(super) fn render_api_form_with(
    class: &'static str,
    route: String,
    on_success: OnSuccess,
    options: FormOptions,
    contents: Vec<AnyView>,
) -> AnyView {
    render_form(class, route, None, on_success, options, contents)
}

/// Renders a form that sends `PATCH path` with `base_version`, and with only the fields that the user changed.
pub(super) fn render_patch_form(
    class: &'static str,
    path: &str,
    base_version: i32,
    on_success: OnSuccess,
    contents: Vec<AnyView>,
) -> AnyView {
    let route = format!("PATCH {path}");
    let options = FormOptions::default();
    render_form(class, route, Some(base_version), on_success, options, contents)
}

fn render_form(
    class: &'static str,
    route: String,
    base_version: Option<i32>,
    on_success: OnSuccess,
    options: FormOptions,
    contents: Vec<AnyView>,
) -> AnyView {
    let mut next_url = None;
    let mut message = None;
    let mut result_key = None;
    match on_success {
        OnSuccess::Reload | OnSuccess::Refresh => {}
        OnSuccess::Navigate(url) => next_url = Some(url),
        OnSuccess::ShowMessage(text) => message = Some(text),
        OnSuccess::ShowResult(key) => result_key = Some(key),
    }
    let refreshes = matches!(on_success, OnSuccess::Refresh);
    view! {
        <form
            class=class
            data-call=route
            data-base-version=base_version
            data-then=next_url
            data-done=message
            data-result=result_key
            data-refresh=refreshes
            data-idempotent=options.is_idempotent
            data-persist=options.persist_key
        >
            {contents}
            <output></output>
        </form>
    }
    .into_any()
}

/// Renders a labelled input. A password, a file and a field named `name` are required.
pub(super) fn render_input(
    label: impl Into<String>,
    name: impl Into<String>,
    input_type: &'static str,
    value: impl Into<String>,
) -> AnyView {
    let name = name.into();
    let autocomplete = match (input_type, name.as_str()) {
        (_, "current_password") => "current-password",
        ("password", _) => "new-password",
        _ => "off",
    };
    let is_required = matches!(input_type, "password" | "file") || name == "name";
    let input = view! {
        <input type=input_type name=name value=value.into() autocomplete=autocomplete required=is_required />
    };
    render_labelled_control(label.into(), input.into_any())
}

/// Renders a labelled `<textarea>` with the initial `value`. Ctrl+Enter in it submits its form.
pub(super) fn render_textarea(
    label: impl Into<String>,
    name: impl Into<String>,
    id: &'static str,
    value: &str,
) -> AnyView {
    // Leptos doesn't escape the children of a `<textarea>`, and `to_html` renders empty text as a space.
    let escaped_value = if value.is_empty() {
        String::new()
    } else {
        value.to_html()
    };
    let textarea = view! {
        <textarea id=id name=name.into() rows="3" autocomplete="off" inner_html=escaped_value></textarea>
    };
    render_labelled_control(label.into(), textarea.into_any())
}

/// Renders a labelled input for an account's name, which the server takes to be the user's own if it is empty. Its
/// suggestions load when it gets the focus.
pub(super) fn render_assignee_field(label: impl Into<String>, name: &'static str, language: Language) -> AnyView {
    let list_id = format!("{name}-suggestions");
    let datalist = view! { <datalist id=list_id.clone() data-suggestions="/assignee-suggestions"></datalist> };
    let control = view! {
        <input type="text" name=name list=list_id autocomplete="off" placeholder=language.note_assignee_default() />
        {datalist}
        <FragmentLoader />
    };
    render_labelled_control(label.into(), control.into_any())
}

/// Renders a labelled select. Each of `options` is a code and its label.
pub(super) fn render_select_field(
    label: impl Into<String>,
    name: impl Into<String>,
    options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    selected_code: &str,
) -> AnyView {
    let options: Vec<AnyView> = options
        .into_iter()
        .map(|(code, label)| render_option(code.into(), label.into(), selected_code))
        .collect();
    let select = view! { <select name=name.into()>{options}</select> };
    render_labelled_control(label.into(), select.into_any())
}

fn render_option(code: String, label: String, selected_code: &str) -> AnyView {
    let is_selected = code == selected_code;
    view! { <option value=code selected=is_selected>{label}</option> }.into_any()
}

fn render_labelled_control(label: String, control: AnyView) -> AnyView {
    view! { <div class="field"><label><span>{label}</span>{control}</label></div> }.into_any()
}

/// Renders a labelled checkbox with the initial `value`, which is sent as a JSON boolean.
pub(super) fn render_checkbox_field(label: &'static str, name: &'static str, value: bool) -> AnyView {
    view! { <label class="checkbox"><input type="checkbox" name=name checked=value />{label}</label> }.into_any()
}

/// Renders a labelled checkbox. If it is checked, its `value` is sent as an item of the JSON array `list_name`.
pub(super) fn render_list_checkbox(
    label: impl Into<String>,
    list_name: &str,
    value: impl Into<String>,
    is_checked: bool,
) -> AnyView {
    let name = format!("{list_name}[]");
    let checkbox = view! { <input type="checkbox" name=name value=value.into() checked=is_checked /> };
    view! { <label class="checkbox">{checkbox}{label.into()}</label> }.into_any()
}

/// Renders a hidden field whose constant `value` is sent as a JSON number.
pub(super) fn render_hidden_number(name: &'static str, value: i32) -> AnyView {
    view! { <input type="number" name=name value=value.to_string() autocomplete="off" readonly hidden /> }.into_any()
}

/// Renders a hidden field with a constant `value`.
pub(super) fn render_hidden_field(name: impl Into<String>, value: impl Into<String>) -> AnyView {
    view! { <input type="hidden" name=name.into() value=value.into() /> }.into_any()
}

/// Renders a hidden field that is sent with the current value of the field that `source_selector` selects.
pub(super) fn render_linked_field(name: String, source_selector: String) -> AnyView {
    view! { <input type="hidden" name=name data-source=source_selector /> }.into_any()
}

/// Renders a destructive submit button as [`render_submit_button`] does. Its form is sent only after the user confirms
/// `warning` in a dialog, whose own button has `label` without its ellipsis.
pub(super) fn render_confirmed_button(
    label: &'static str,
    warning: String,
    field: Option<(&'static str, bool)>,
) -> AnyView {
    let name = field.map(|(name, _)| name);
    let value = field.map(|(_, value)| value.to_string());
    view! { <button class="danger" name=name value=value data-confirm=warning disabled>{label}</button> }.into_any()
}

/// Renders a submit button, which is disabled until hydration. It adds `field`, a name and a value, to the request.
pub(super) fn render_submit_button(
    class: &'static str,
    label: &'static str,
    field: Option<(&'static str, bool)>,
) -> AnyView {
    let name = field.map(|(name, _)| name);
    let value = field.map(|(_, value)| value.to_string());
    view! { <button class=class name=name value=value disabled>{label}</button> }.into_any()
}
