//! The requests that change one policy. Each panics unless it gets the expected status.

use std::cell::Cell;

use chrono::NaiveDate;
use domain::policy::Section;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use uuid::Uuid;

use crate::support::Client;

/// A stored policy.
pub struct Policy {
    pub number: String,
    pub path: String,
    /// The number of acknowledged saves.
    save_count: Cell<u64>,
}

/// A granted lock. `data` stays unparsed, so the load generator spends little CPU time on it.
#[derive(Deserialize)]
pub struct Grant {
    pub id: String,
    section: Section,
    pub version: i32,
    pub data: Box<RawValue>,
}

impl Policy {
    /// Returns the number of acknowledged saves.
    pub fn get_save_count(&self) -> u64 {
        self.save_count.get()
    }

    /// Creates `policy` through the API.
    pub async fn create(client: &Client, policy: &Value) -> Self {
        let number = client.post("/policies", policy).await.expect_status(201).to_json()["number"]
            .as_str()
            .unwrap()
            .to_owned();
        Self {
            path: format!("/policies/{number}"),
            number,
            save_count: Cell::new(0),
        }
    }

    /// Sends the lock request `request`, and returns its grants.
    pub async fn acquire_locks(&self, client: &Client, request: &Value) -> Vec<Grant> {
        #[derive(Deserialize)]
        struct Grants {
            locks: Vec<Grant>,
        }
        let response = client
            .post(&format!("{}/locks", self.path), request)
            .await
            .expect_status(201);
        serde_json::from_slice::<Grants>(&response.body).unwrap().locks
    }

    /// Acquires an edit lock on `section`.
    pub async fn lock_section(&self, client: &Client, section: Section) -> Grant {
        self.acquire_locks(client, &json!({ "sections": [section] }))
            .await
            .remove(0)
    }

    /// Saves every section in `grants`, with the first name or plan of `changed_section` replaced.
    pub async fn save_sections(&self, client: &Client, grants: &[Grant], changed_section: Section) {
        let changes: Vec<String> = grants
            .iter()
            .map(|grant| format_change(grant, changed_section))
            .collect();
        let body = format!(r#"{{"insured_consent":true,"changes":{{{}}}}}"#, changes.join(","));
        let client = client.with_header("idempotency-key", &Uuid::new_v4().to_string());
        client
            .call_api("POST", &format!("{}/endorsements", self.path), body)
            .await
            .expect_status(201);
        self.save_count.set(self.save_count.get() + 1);
    }

    /// Reads the policy, and saves a new address without a lock.
    pub async fn change_address(&self, client: &Client) {
        change_address(
            client,
            &format!("/api/v1{}", self.path),
            &format!("Address {}", self.save_count.get()),
            None,
        )
        .await;
        self.save_count.set(self.save_count.get() + 1);
    }

    /// Reverses the endorsement of the latest acknowledged save.
    pub async fn reverse_latest_endorsement(&self, client: &Client) {
        self.post_endorsement(
            client,
            &format!("endorsements/{}/reversal", self.save_count.get()),
            json!({ "reason": "Undo" }),
        )
        .await;
    }

    /// Changes the policy's status to `status`.
    pub async fn set_status(&self, client: &Client, status: &str) {
        self.post_endorsement(client, "status", json!({ "status": status, "reason": "Benchmark" }))
            .await;
    }

    async fn post_endorsement(&self, client: &Client, route: &str, request: Value) {
        client
            .post(&format!("{}/{route}", self.path), &request)
            .await
            .expect_status(201);
        self.save_count.set(self.save_count.get() + 1);
    }

    /// Releases the lock with the id `lock`.
    pub async fn release_lock(&self, client: &Client, lock: &str) {
        client
            .call_api("DELETE", &format!("{}/locks/{lock}", self.path), "")
            .await
            .expect_status(204);
    }
}

/// Reads the policy at the absolute `path`, and saves `address` as the owner's without a lock.
pub async fn change_address(client: &Client, path: &str, address: &str, effective_on: Option<NaiveDate>) {
    let mut basic = client.get_page(path).await.expect_status(200).to_json()["sections"]["basic"].take();
    basic["data"]["owner"]["address"] = address.into();
    let change = json!({ "base_version": basic["version"], "data": basic["data"] });
    let request = json!({ "changes": { "basic": change }, "effective_on": effective_on });
    client
        .send_request("POST", &format!("{path}/endorsements"), request.to_string())
        .await
        .expect_status(201);
}

/// Returns the member of `changes` for `grant`. Edits the JSON as text, which is cheaper than parsing it.
fn format_change(grant: &Grant, changed_section: Section) -> String {
    let Grant {
        id,
        section,
        version,
        data,
    } = grant;
    let code = section.code();
    let field_prefix = if changed_section == Section::Coverage {
        r#""plan":""#
    } else {
        r#""name":""#
    };
    let data = if *section == changed_section
        && let Some((before, rest)) = data.get().split_once(field_prefix)
    {
        let after = &rest[rest.find('"').unwrap()..];
        format!("{before}{field_prefix}{code} {version}{after}")
    } else {
        data.get().to_owned()
    };
    format!(r#""{code}":{{"base_version":{version},"lock":"{id}","data":{data}}}"#)
}
