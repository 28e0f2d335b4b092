//! Conversion of a form's controls to an API request.

use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::{File, HtmlFormElement, HtmlInputElement};

use super::{controls::query_controls, submission::Submission};
use crate::browser::{api, dom::find_element};

const FIELD_SELECTOR: &str = "input[name]:not([type=radio]:not(:checked)), select[name], textarea[name]";

/// Returns the request for `submission`. If its form has a file, the file is the body and the other fields are in the
/// query string. Otherwise the fields are the JSON body.
pub(super) fn build_request(submission: &Submission) -> api::Request {
    let form = &submission.form;
    let method_and_path = submission.get_call_attribute("data-call").unwrap_or_default();
    let (method, path) = method_and_path.split_once(' ').unwrap_or_default();
    let base_version = form
        .get_attribute("data-base-version")
        .and_then(|version| version.parse::<i32>().ok());

    copy_linked_values(form);
    let mut fields = query_controls(form, FIELD_SELECTOR);
    if base_version.is_some() {
        fields.retain(is_changed);
    } else {
        fields.retain(|field| !field.value().is_empty());
    }
    if let Some(button) = &submission.button
        && !button.value().is_empty()
    {
        fields.push(button.clone());
    }
    fields.retain(|field| !field.name().is_empty());

    match find_selected_file(form) {
        Some(file) => api::build_upload(format!("{path}?{}", build_upload_query(&fields, &file)), file),
        None => api::build_json_request(method, path.to_owned(), &build_json_body(&fields, base_version)),
    }
}

/// Sets each field that has a `data-source` to the value of the field that this selector selects.
fn copy_linked_values(form: &HtmlFormElement) {
    for field in query_controls(form, "[data-source]") {
        if let Some(selector) = field.get_attribute("data-source")
            && let Some(source) = find_element(&selector)
        {
            field.set_value(&source.unchecked_into::<HtmlInputElement>().value());
        }
    }
}

/// Returns true if the value of a text input or a select differs from the one that the server rendered.
fn is_changed(field: &HtmlInputElement) -> bool {
    let rendered_value = match query_controls(field, "option[selected]").first() {
        Some(option) => option.get_attribute("value"),
        None => field.get_attribute("value"),
    };
    field.value() != rendered_value.unwrap_or_default()
}

fn find_selected_file(form: &HtmlFormElement) -> Option<File> {
    let inputs = query_controls(form, "[type=file]");
    inputs.iter().find_map(|input| input.files()?.get(0))
}

/// Returns a query string with `fields`, and with the name of `file` as `name`.
fn build_upload_query(fields: &[HtmlInputElement], file: &File) -> String {
    let format_parameter = |name: &str, value: &str| format!("{name}={}", js_sys::encode_uri_component(value));
    let mut parameters = Vec::new();
    for field in fields {
        parameters.push(format_parameter(&field.name(), &field.value()));
    }
    parameters.push(format_parameter("name", &file.name()));
    parameters.join("&")
}

/// Returns a JSON object with `fields`. A field's name is a top-level key, or a JSON array of keys and indexes that
/// is the path to a nested value. Checkboxes named `KEY[]` are the array `KEY` of the checked ones' values.
fn build_json_body(fields: &[HtmlInputElement], base_version: Option<i32>) -> Value {
    let mut body = Value::Object(Default::default());
    if let Some(base_version) = base_version {
        body["base_version"] = base_version.into();
    }
    for field in fields {
        if let Some(key) = field.name().strip_suffix("[]") {
            append_checked_value(&mut body[key], field);
            continue;
        }
        let key_path: Vec<Value> = serde_json::from_str(&field.name()).unwrap_or_else(|_| vec![field.name().into()]);
        let mut target = &mut body;
        for key in &key_path {
            target = get_or_insert_child(target, key);
        }
        *target = get_json_value(field);
    }
    body
}

/// Makes `list` an array, and appends the value of `checkbox` if that is checked.
fn append_checked_value(list: &mut Value, checkbox: &HtmlInputElement) {
    if !list.is_array() {
        *list = Value::Array(Vec::new());
    }
    if let Value::Array(items) = list
        && checkbox.checked()
    {
        items.push(checkbox.value().into());
    }
}

fn get_json_value(field: &HtmlInputElement) -> Value {
    match field.type_().as_str() {
        "checkbox" => field.checked().into(),
        "number" | "submit" => serde_json::from_str(&field.value()).unwrap_or_else(|_| field.value().into()),
        _ => field.value().into(),
    }
}

/// Returns the child of `parent` at `key`, which is an array index or an object key. A missing child is inserted as
/// `null`. Fields are in document order, so an index is that of the array's last item or of the one after it.
fn get_or_insert_child<'a>(parent: &'a mut Value, key: &Value) -> &'a mut Value {
    let Some(index) = key.as_u64().map(|index| index as usize) else {
        return &mut parent[key.as_str().unwrap_or_default()];
    };
    let mut items = match parent.take() {
        Value::Array(items) => items,
        _ => Vec::new(),
    };
    if items.len() <= index {
        items.resize(index + 1, Value::Null);
    }
    *parent = items.into();
    &mut parent[index]
}
