//! Test data that several modules share.

use chrono::NaiveDate;
use domain::{
    api::MaskedPolicy,
    policy::{Jurisdiction, Policy, ValidationContext},
    values::Currency,
};
use serde_json::{Value, json};
use uuid::Uuid;

pub const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 6, 1).unwrap();

/// The expected error codes of a valid change.
pub const NO_ERRORS: [&str; 0] = [];

/// Returns the context of a policy in CNY on `TODAY`.
pub fn build_context(jurisdiction: Jurisdiction) -> ValidationContext {
    ValidationContext {
        jurisdiction,
        currency: Currency::default(),
        today: TODAY,
        latest_date: TODAY,
    }
}

/// Returns a Chinese policy on a child of 11. Each of `overrides` is a JSON pointer with its value. The policy is
/// neither validated nor masked.
pub fn build_policy(overrides: &[(&str, Value)]) -> Policy {
    let build_item = |id: u128, role: &str, kind: &str| {
        json!({
            "id": Uuid::from_u128(id), "role": role, "kind": kind, "plan": role, "sum_insured": "100000.00",
            "premium": "10.00", "starts_on": "2024-01-01", "ends_on": "2044-01-01", "waiting_days": 90,
        })
    };
    let basic = json!({
        "owner": { "kind": "person", "name": "王芳", "identity": null },
        "insured": { "kind": "person", "name": "李小雨", "born_on": "2015-01-01", "identity": null },
        "owner_relation": "parent",
    });
    let entry = json!({
        "id": Uuid::from_u128(1), "rank": 1, "kind": "person", "name": "王芳", "relation": "parent", "share": "1/1",
        "identity": null, "irrevocable": false, "per_stirpes": false,
    });
    let items = [build_item(1, "base", "term_life"), build_item(2, "rider", "medical")];
    let mut json = json!({
        "number": "1", "jurisdiction": "CN", "currency": "CNY", "status": "in_force", "issued_on": "2024-01-01",
        "endorsements": 0, "warnings": [],
        "effective_on": { "basic": "2024-01-01", "beneficiaries": "2024-01-01", "coverage": "2024-01-01" },
        "sections": {
            "basic": { "version": 1, "data": basic },
            "beneficiaries": { "version": 1, "data": { "designation": "named", "entries": [entry] } },
            "coverage": { "version": 1, "data": { "frequency": "annual", "items": items } },
        },
    });
    for (pointer, value) in overrides {
        *json.pointer_mut(pointer).unwrap() = value.clone();
    }
    let response: MaskedPolicy = serde_json::from_value(json).unwrap();
    Policy::clone(&response)
}
