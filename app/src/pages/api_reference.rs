//! The OpenAPI document as an HTML page. Its content is in English for every user.

use domain::api::API_PREFIX;
use leptos::prelude::*;
use serde_json::Value;

use super::{
    layout::PageLayout,
    page_parts::{render_page_title, render_plain_table},
};
use crate::widgets::{render_card, render_link};

/// One method of one path.
struct Route<'a> {
    path: &'a str,
    method: &'a str,
    operation: &'a Value,
}

impl Route<'_> {
    fn get_tag(&self) -> &str {
        get_text(&self.operation["tags"][0])
    }
}

/// Returns the page for `document`, an OpenAPI document: its routes grouped by tag, and then its schemas.
pub fn render_api_reference_page(layout: PageLayout, document: &Value) -> String {
    let title = layout.language.api_reference();
    layout.render_page(title, || {
        let document_url = format!("{API_PREFIX}/openapi.json");
        let document_link = view! { <a class="link align-end" href=document_url>"openapi.json"</a> };
        let definitions: Vec<AnyView> = iter_entries(&document["components"]["schemas"])
            .map(|(name, schema)| render_definition(name, schema))
            .collect();
        view! {
            {render_page_title(title, document_link)}
            <div class="api-reference" lang="en">
                <p>
                    "Routes are under "<code>{API_PREFIX}</code>
                    ". Send "<code>"Authorization: Bearer TOKEN"</code>
                    ". Every refusal is a "{render_schema_link("Problem")}"."
                </p>
                {render_route_groups(document)}
                {definitions}
            </div>
        }
        .into_any()
    })
}

/// Returns the entries of `object`, or none if it is not a JSON object.
fn iter_entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Returns the items of `array`, or none if it is not a JSON array.
fn iter_items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// Returns the string in `value`, or an empty one if it is not a JSON string.
fn get_text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn render_schema_link(name: &str) -> AnyView {
    render_link(format!("#{name}"), name)
}

/// Renders one card for each tag, in alphabetical order.
fn render_route_groups(document: &Value) -> Vec<AnyView> {
    let mut routes = Vec::new();
    for (path, path_item) in iter_entries(&document["paths"]) {
        for (method, operation) in iter_entries(path_item) {
            routes.push(Route {
                path,
                method,
                operation,
            });
        }
    }
    let mut tags: Vec<&str> = routes.iter().map(Route::get_tag).collect();
    tags.sort_unstable();
    tags.dedup();

    let mut cards = Vec::new();
    for tag in tags {
        let tagged_routes = routes.iter().filter(|route| route.operation["tags"][0] == tag);
        let titles = ["Route", "Parameters", "Body", "Answer"];
        let table = render_plain_table(&titles, tagged_routes.map(render_route_cells));
        cards.push(render_card(tag, table));
    }
    cards
}

fn render_route_cells(route: &Route<'_>) -> Vec<AnyView> {
    let operation = route.operation;
    let heading = view! {
        <code>{[&route.method.to_uppercase(), route.path].join(" ")}</code>
        <small class="muted subtitle">{get_text(&operation["summary"]).to_owned()}</small>
    };
    let parameters: Vec<AnyView> = iter_items(&operation["parameters"])
        .filter(|parameter| parameter["in"] != "path")
        .map(render_parameter)
        .collect();
    let responses: Vec<AnyView> = iter_entries(&operation["responses"])
        .filter(|(status, _)| *status != "default")
        .map(|(status, response)| view! { <div>{status.clone()}" "{render_body_type(response)}</div> }.into_any())
        .collect();
    vec![
        heading.into_any(),
        parameters.into_any(),
        render_body_type(&operation["requestBody"]).into_any(),
        responses.into_any(),
    ]
}

fn render_parameter(parameter: &Value) -> AnyView {
    let name = get_text(&parameter["name"]).to_owned();
    view! { <div><code>{name}</code>" "{render_type(&parameter["schema"])}</div> }.into_any()
}

/// Renders the schema of the first content of `message`, a request body or a response, or its media type if it has no
/// schema. Returns `None` if `message` has no content.
fn render_body_type(message: &Value) -> Option<AnyView> {
    let (media_type, content) = iter_entries(&message["content"]).next()?;
    if content["schema"].is_null() {
        Some(media_type.clone().into_any())
    } else {
        Some(render_type(&content["schema"]))
    }
}

/// Renders the card of the schema `name`, which is the target of its links.
fn render_definition(name: &str, schema: &Value) -> AnyView {
    let field_table = schema.get("properties").map(|properties| {
        let rows = iter_entries(properties).map(|(name, field)| render_field_cells(name, field, schema));
        render_plain_table(&["Field", "Type", "Meaning"], rows)
    });
    let is_described_by_fields = field_table.is_some() && schema.get("oneOf").is_none();
    let schema_type = (!is_described_by_fields).then(|| render_type(schema));
    let description = get_text(&schema["description"]).to_owned();
    let has_introduction = !description.is_empty() || schema_type.is_some();
    let introduction = has_introduction.then(|| view! { <p class="padded">{description}" "{schema_type}</p> });
    view! { <div id=name.to_owned()>{render_card(name, (introduction, field_table).into_any())}</div> }.into_any()
}

fn render_field_cells(name: &str, field: &Value, parent_schema: &Value) -> Vec<AnyView> {
    let is_required = iter_items(&parent_schema["required"]).any(|required_name| required_name == name);
    let required_label = is_required.then_some("required");
    vec![
        view! { <code>{name.to_owned()}</code>" "<small class="muted">{required_label}</small> }.into_any(),
        render_type(field),
        get_text(&field["description"]).to_owned().into_any(),
    ]
}

/// Renders the type of `schema` on one line, such as `list of string`.
fn render_type(schema: &Value) -> AnyView {
    if let Some((_, name)) = get_text(&schema["$ref"]).rsplit_once('/') {
        return render_schema_link(name);
    }
    if let Some(item_schema) = schema.get("items") {
        return ("list of ", render_type(item_schema)).into_any();
    }
    if schema["additionalProperties"].is_object() {
        return ("map to ", render_type(&schema["additionalProperties"])).into_any();
    }

    let alternatives: Vec<AnyView> = iter_items(&schema["anyOf"])
        .chain(iter_items(&schema["oneOf"]))
        .map(render_type)
        .collect();
    if !alternatives.is_empty() {
        return render_union(alternatives);
    }
    let constants: Vec<AnyView> = iter_items(&schema["enum"])
        .chain(schema.get("const"))
        .map(|constant| view! { <code>{get_text(constant).to_owned()}</code> }.into_any())
        .collect();
    if !constants.is_empty() {
        return render_union(constants);
    }

    if let Some(properties) = schema.get("properties") {
        let fields: Vec<AnyView> = iter_entries(properties)
            .map(|(name, field)| (format!(" {name}: "), render_type(field)).into_any())
            .collect();
        return ("{", fields, " }").into_any();
    }
    let type_names = [&schema["format"], &schema["type"], &schema["type"][0]].map(get_text);
    let type_name = type_names.into_iter().find(|name| !name.is_empty());
    type_name.unwrap_or("any").to_owned().into_any()
}

/// Renders `alternatives` with `|` between them.
fn render_union(alternatives: Vec<AnyView>) -> AnyView {
    let mut parts = Vec::new();
    for alternative in alternatives {
        if !parts.is_empty() {
            parts.push(" | ".into_any());
        }
        parts.push(alternative);
    }
    parts.into_any()
}
