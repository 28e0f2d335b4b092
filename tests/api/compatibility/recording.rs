//! Reads the files in `tests/format-1/`.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::intended_differences::apply_intended_differences;

/// A request, and the response that the release gave to it.
#[derive(Deserialize)]
pub struct Exchange {
    /// A key of `credentials.json`.
    pub credential: String,
    pub method: String,
    /// Relative to `/api/v1`.
    pub path: String,
    pub body: Option<Value>,
    pub idempotency_key: Option<String>,
    pub status: u16,
    /// A body that is not JSON is a string.
    pub response: Value,
}

/// Returns the path of the recorded file `name`.
pub fn get_path(name: &str) -> String {
    format!("{}/tests/format-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Reads the recorded file `name` as text.
pub fn read_text(name: &str) -> String {
    std::fs::read_to_string(get_path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
}

/// Parses the recorded file `name`.
pub fn read_json<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_str(&read_text(name)).unwrap_or_else(|error| panic!("cannot parse {name}: {error}"))
}

/// Reads `responses/{group}.json`, with each response as this build is expected to give it.
pub fn read_exchanges(group: &str) -> Vec<Exchange> {
    let mut exchanges: Vec<Exchange> = read_json(&format!("responses/{group}.json"));
    assert!(!exchanges.is_empty(), "the group {group} has no exchanges");
    for exchange in &mut exchanges {
        apply_intended_differences(&mut exchange.response);
    }
    exchanges
}
