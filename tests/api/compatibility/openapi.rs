//! The OpenAPI document may only gain elements. Descriptions, summaries, tags and examples may change.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    comparison::{assert_no_mismatches, find_removed},
    deployment::Deployment,
    recording::read_json,
};
use crate::support::Client;

const RECORDED_DOCUMENT: &str = "public-names/openapi.json";

#[tokio::test]
async fn preserves_released_openapi_contract() {
    let deployment = Deployment::start_empty();
    let current = Client::new(&deployment.server)
        .get("/openapi.json")
        .await
        .expect_status(200)
        .to_json();
    assert_no_mismatches(&find_breaking_changes(&read_json(RECORDED_DOCUMENT), &current));
}

#[test]
fn distinguishes_breaking_changes_from_additions() {
    let released: Value = read_json(RECORDED_DOCUMENT);
    let is_breaking = |pointer: &str, key: &str, value: Value| {
        let mut changed = released.clone();
        changed.pointer_mut(pointer).unwrap()[key] = value;
        !find_breaking_changes(&released, &changed).is_empty()
    };

    assert!(is_breaking("/paths/~1me/get", "operationId", json!("get_me")));
    assert!(is_breaking("/paths/~1me/get", "responses", json!({ "204": {} })));
    assert!(is_breaking(
        "/paths/~1policies/get/parameters/0",
        "name",
        json!("cursor")
    ));
    assert!(is_breaking(
        "/paths/~1policies/get/parameters/0",
        "required",
        json!(true)
    ));
    assert!(is_breaking(
        "/components/schemas/Code/oneOf/0",
        "enum",
        json!(["invalid"])
    ));
    assert!(is_breaking(
        "/components/schemas/Stamp/properties/serial",
        "type",
        json!("string")
    ));
    assert!(is_breaking(
        "/components/schemas/SaveRequest",
        "required",
        json!(["changes", "reason"])
    ));
    assert!(is_breaking("/components/schemas/Saved", "required", json!([])));
    assert!(is_breaking(
        "/components/schemas/AuditRecord/oneOf/0/properties",
        "detail",
        json!({})
    ));

    assert!(!is_breaking("/paths/~1me/get", "summary", json!("Other text")));
    assert!(!is_breaking(
        "/components/schemas/SaveRequest/properties",
        "added",
        json!({ "type": "string" })
    ));
    assert!(!is_breaking(
        "/components/schemas/Saved",
        "required",
        json!(["versions", "number"])
    ));
    assert!(!is_breaking(
        "/components/schemas/Sex",
        "enum",
        json!(["unknown", "male", "female"])
    ));
}

fn find_breaking_changes(released: &Value, current: &Value) -> Vec<String> {
    let released = Contract::from_document(released);
    let current = Contract::from_document(current);
    let mut changes = find_removed(&released.guarantees, &current.guarantees);
    for (location, name) in current.requirements.difference(&released.requirements) {
        if released.request_locations.contains(location) {
            changes.push(format!("{location} now requires {name}"));
        }
    }
    changes
}

/// Where a schema is used. A required field binds the client in a request, and the server in a response.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Request,
    Response,
    Definition,
}

/// An OpenAPI document as sets of statements about locations, such as `GET /me` or `Party.name`.
struct Contract<'a> {
    document: &'a Value,
    /// What a client may depend on.
    guarantees: BTreeSet<String>,
    /// Each location, with the name of a field or parameter that a client must send there.
    requirements: BTreeSet<(String, String)>,
    /// The operations, and the schemas in requests.
    request_locations: BTreeSet<String>,
    visited_references: BTreeSet<(Usage, &'a str)>,
}

impl<'a> Contract<'a> {
    fn from_document(document: &'a Value) -> Self {
        let mut contract = Self {
            document,
            guarantees: BTreeSet::new(),
            requirements: BTreeSet::new(),
            request_locations: BTreeSet::new(),
            visited_references: BTreeSet::new(),
        };
        for server in list_elements(&document["servers"]) {
            contract.guarantees.insert(format!("server {}", server["url"]));
        }
        for (path, operations) in list_fields(&document["paths"]) {
            for (method, operation) in list_fields(operations) {
                contract.add_operation(&format!("{} {path}", method.to_uppercase()), operation);
            }
        }
        for (name, schema) in list_fields(&document["components"]["schemas"]) {
            contract.add_schema(name, schema, Usage::Definition);
        }
        contract
    }

    fn add_operation(&mut self, location: &str, operation: &'a Value) {
        self.guarantees
            .insert(format!("{location} has the id {}", operation["operationId"]));
        self.request_locations.insert(location.to_owned());
        for parameter in list_elements(&operation["parameters"]) {
            let name = format!(
                "{} {}",
                parameter["in"].as_str().unwrap(),
                parameter["name"].as_str().unwrap()
            );
            self.add_schema(&format!("{location} {name}"), &parameter["schema"], Usage::Request);
            if parameter["required"] == true {
                self.requirements.insert((location.to_owned(), name));
            }
        }
        self.add_body(&format!("{location} body"), &operation["requestBody"], Usage::Request);
        if operation["requestBody"]["required"] == true {
            self.requirements.insert((location.to_owned(), "a body".to_owned()));
        }
        for (status, response) in list_fields(&operation["responses"]) {
            self.guarantees.insert(format!("{location} has the status {status}"));
            self.add_body(&format!("{location} {status}"), response, Usage::Response);
        }
    }

    fn add_body(&mut self, location: &str, body: &'a Value, usage: Usage) {
        let body = body["$ref"]
            .as_str()
            .map_or(body, |reference| self.resolve_reference(reference));
        for (media_type, content) in list_fields(&body["content"]) {
            self.add_schema(&format!("{location} {media_type}"), &content["schema"], usage);
        }
    }

    fn add_schema(&mut self, location: &str, schema: &'a Value, usage: Usage) {
        self.guarantees.insert(format!("{location} exists"));
        if usage == Usage::Request {
            self.request_locations.insert(location.to_owned());
        }
        self.add_keywords(location, schema);
        self.add_required_fields(location, schema, usage);

        if let Some(reference) = schema["$ref"].as_str()
            && self.visited_references.insert((usage, reference))
        {
            self.add_schema(
                reference.rsplit('/').next().unwrap(),
                self.resolve_reference(reference),
                usage,
            );
        }
        for (name, property) in list_fields(&schema["properties"]) {
            self.add_schema(&format!("{location}.{name}"), property, usage);
        }
        for keyword in ["items", "additionalProperties"] {
            if schema[keyword].is_object() {
                self.add_schema(&format!("{location}[]"), &schema[keyword], usage);
            }
        }
        for keyword in ["oneOf", "anyOf", "allOf"] {
            for variant in list_elements(&schema[keyword]) {
                self.add_schema(&locate_variant(location, variant), variant, usage);
            }
        }
    }

    fn add_keywords(&mut self, location: &str, schema: &Value) {
        for keyword in ["$ref", "type", "format", "enum", "const", "default"] {
            // A documented variant is a `const`, and the others share an `enum`.
            let label = if keyword == "const" { "enum" } else { keyword };
            let values = match schema.get(keyword) {
                Some(Value::Array(values)) => values.as_slice(),
                // An object's default gains fields with its schema, which has the default of each.
                Some(Value::Object(_)) | None => &[],
                Some(value) => std::slice::from_ref(value),
            };
            for value in values {
                self.guarantees.insert(format!("{location} has the {label} {value}"));
            }
        }
    }

    fn add_required_fields(&mut self, location: &str, schema: &Value, usage: Usage) {
        for name in list_elements(&schema["required"]) {
            if usage == Usage::Request {
                self.requirements.insert((location.to_owned(), name.to_string()));
            } else if usage == Usage::Response {
                self.guarantees.insert(format!("{location} always has {name}"));
            }
        }
    }

    fn resolve_reference(&self, reference: &str) -> &'a Value {
        self.document.pointer(reference.trim_start_matches('#')).unwrap()
    }
}

/// Names an object variant by its tag, or else by its first required field, so that variants can be reordered.
/// Any other variant shares the `location` of its parent.
fn locate_variant(location: &str, variant: &Value) -> String {
    let tag = list_fields(&variant["properties"]).find_map(|(_, property)| property.get("const"));
    match tag.or(variant["required"].get(0)).and_then(Value::as_str) {
        Some(name) => format!("{location}::{name}"),
        None => location.to_owned(),
    }
}

/// Yields nothing unless `value` is an object.
fn list_fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Yields nothing unless `value` is an array.
fn list_elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
