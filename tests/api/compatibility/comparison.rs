//! Comparisons that allow additions, and report every removal or change.

use std::{collections::BTreeSet, fmt::Display};

use serde_json::{Value, json};

/// In a recording, this matches any value. The field must still exist.
const WILDCARD: &str = "<any>";

/// Describes each part of `expected` that `actual` lacks or changes, by its path below `path`.
/// An object may gain fields. An array must keep its length and order.
pub fn find_mismatches(path: &str, expected: &Value, actual: &Value) -> Vec<String> {
    let mut mismatches = Vec::new();
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            for (key, expected_field) in expected {
                let field_path = format!("{path}.{key}");
                match actual.get(key) {
                    Some(field) => mismatches.extend(find_mismatches(&field_path, expected_field, field)),
                    None => mismatches.push(format!("{field_path}: expected {expected_field}, but it is missing")),
                }
            }
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            for (index, element) in actual.iter().enumerate() {
                mismatches.extend(find_mismatches(&format!("{path}[{index}]"), &expected[index], element));
            }
        }
        _ if expected == actual || expected == WILDCARD => {}
        _ => mismatches.push(format!("{path}: expected {expected}, got {actual}")),
    }
    mismatches
}

/// Puts the wildcard in each field that `field_names` lists, at any depth.
pub fn ignore_fields(expected: &mut Value, field_names: &[&str]) {
    match expected {
        Value::Object(fields) => {
            for (key, field) in fields {
                if field_names.contains(&key.as_str()) {
                    *field = WILDCARD.into();
                } else {
                    ignore_fields(field, field_names);
                }
            }
        }
        Value::Array(elements) => {
            for element in elements {
                ignore_fields(element, field_names);
            }
        }
        _ => {}
    }
}

/// Fails with one line for each of `mismatches`, if there are any.
#[track_caller]
pub fn assert_no_mismatches(mismatches: &[String]) {
    assert!(
        mismatches.is_empty(),
        "this build differs from the release:\n{}",
        mismatches.join("\n")
    );
}

/// Describes each element of `released` that `current` lacks. Fails if `released` is empty.
#[track_caller]
pub fn find_removed<T: Ord + Display>(released: &BTreeSet<T>, current: &BTreeSet<T>) -> Vec<String> {
    assert!(!released.is_empty(), "nothing was parsed from the recording");
    released
        .difference(current)
        .map(|element| format!("only in the release: {element}"))
        .collect()
}

#[test]
fn allows_added_fields_and_reports_removed_or_changed_fields() {
    let expected = json!({ "rows": [{ "name": "Nora", "reason": null, "at": WILDCARD }] });
    let count_mismatches = |rows: Value| find_mismatches("", &expected, &json!({ "rows": rows })).len();

    assert_eq!(
        count_mismatches(json!([{ "name": "Nora", "reason": null, "at": 1, "added": true }])),
        0
    );
    assert_eq!(
        count_mismatches(json!([{ "name": "Theo", "reason": null, "at": 1 }])),
        1
    );
    assert_eq!(count_mismatches(json!([{ "name": "Nora" }])), 2);
    assert_eq!(
        count_mismatches(json!([{ "name": "Nora", "reason": null, "at": 1 }, {}])),
        1
    );
}
