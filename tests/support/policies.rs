//! Sample policies, and edits of their sections.

use chrono::{Months, NaiveDate, Utc};
use domain::policy::Jurisdiction;
use serde_json::{Value, json};

/// The section codes, in display order.
pub const SECTIONS: [&str; 3] = ["basic", "beneficiaries", "coverage"];

/// Returns the policy in `tests/policy.json`.
pub fn load_example_policy() -> Value {
    serde_json::from_str(include_str!("../policy.json")).unwrap()
}

/// Returns the date `years` years and one month before today in China.
pub fn get_date_years_ago(years: u32) -> NaiveDate {
    Jurisdiction::China.get_today(Utc::now()) - Months::new(12 * years + 1)
}

/// Returns a Chinese policy that insures a child aged 11 for CNY 200,000.
pub fn build_child_policy() -> Value {
    let mut policy = load_example_policy();
    policy["jurisdiction"] = "CN".into();
    policy["currency"] = "CNY".into();
    policy["basic"]["insured"]["born_on"] = json!(get_date_years_ago(11));
    policy["basic"]["owner_relation"] = "parent".into();
    policy["coverage"]["items"][0]["sum_insured"] = "20万".into();
    policy["coverage"]["items"][0]["starts_on"] = json!(get_date_years_ago(4));
    policy
}

/// Returns the JSON pointer of the first name or plan in `section`.
pub fn get_name_pointer(section: &str) -> &'static str {
    match section {
        "basic" => "/owner/name",
        "beneficiaries" => "/entries/0/name",
        _ => "/items/0/plan",
    }
}

/// A section's data and base version, with its lock id if it came from a grant.
#[derive(Clone, Debug)]
pub struct Edit {
    pub section: &'static str,
    pub lock: Option<String>,
    pub version: i64,
    pub data: Value,
}

impl Edit {
    /// Parses `source`, which is a lock grant or a section of a policy.
    pub fn from_section(section: &'static str, source: &Value) -> Self {
        let lock = source["id"].as_str().map(str::to_owned);
        Self {
            section,
            lock,
            version: source["version"].as_i64().unwrap(),
            data: source["data"].clone(),
        }
    }

    /// Returns the lock id. Panics if the section was read without a lock.
    pub fn id(&self) -> &str {
        self.lock.as_deref().unwrap()
    }

    /// Returns a copy with `value` at the JSON pointer `pointer`. Panics if the parent does not exist.
    pub fn set_field(&self, pointer: &str, value: impl Into<Value>) -> Self {
        let mut edit = self.clone();
        let (parent, field) = pointer.rsplit_once('/').unwrap();
        edit.data.pointer_mut(parent).unwrap()[field] = value.into();
        edit
    }

    /// Returns a copy with `name` at [`get_name_pointer`].
    pub fn set_name(&self, name: &str) -> Self {
        self.set_field(get_name_pointer(self.section), name)
    }

    /// Returns the body of a save request.
    pub fn to_request(&self) -> Value {
        let change = json!({ "base_version": self.version, "lock": self.lock, "data": self.data });
        json!({ "changes": { self.section: change } })
    }

    /// Returns the body of a save request, with `insured_consent` set.
    pub fn to_request_with_consent(&self) -> Value {
        let mut request = self.to_request();
        request["insured_consent"] = true.into();
        request
    }
}
