//! API requests on the fixture's policy.

use serde_json::{Value, json};

use super::{POLICY_PATH, TestApp};
use crate::support::{Client, Edit, Response, load_example_policy, wait_until};

impl TestApp {
    /// Returns the username of each lock's holder, in section order.
    pub async fn list_holders(&self) -> Vec<String> {
        let response = self.sam.get(&format!("{POLICY_PATH}/locks")).await;
        let state = response.expect_status(200).to_json();
        let locks = state["locks"].as_array().unwrap();
        locks
            .iter()
            .map(|lock| lock["holder"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Waits until the board reports exactly `waiter_count` waiters.
    pub async fn wait_for_waiter_count(&self, waiter_count: u64) {
        wait_until(async || self.admin.get("/locks").await.to_json()["waiting"] == waiter_count).await;
    }

    /// Creates a copy of the example policy with `number`, and returns its path.
    pub async fn add_policy(&self, number: &str) -> String {
        let mut policy = load_example_policy();
        policy["number"] = number.into();
        self.sam.post("/policies", &policy).await.expect_status(201);
        format!("/policies/{number}")
    }

    /// Returns the current version and data of `section`.
    pub async fn get_section(&self, section: &str) -> Value {
        self.sam.get(POLICY_PATH).await.expect_status(200).to_json()["sections"][section].take()
    }

    /// Returns the first page of endorsements, newest first.
    pub async fn list_endorsements(&self) -> Vec<Value> {
        let response = self.sam.get(&format!("{POLICY_PATH}/endorsements")).await;
        let page = response.expect_status(200).to_json();
        page["endorsements"].as_array().unwrap().clone()
    }
}

impl Client {
    /// Posts the lock request `request`.
    pub async fn request_lock(&self, request: Value) -> Response {
        self.post(&format!("{POLICY_PATH}/locks"), &request).await
    }

    /// Requests an edit lock on `section`, without waiting.
    pub async fn try_lock(&self, section: &str) -> Response {
        self.request_lock(json!({ "sections": [section] })).await
    }

    /// Acquires an edit lock on `section`, and returns its grant. Panics if it is not granted.
    pub async fn acquire_lock(&self, section: &'static str) -> Edit {
        self.acquire_lock_with(section, json!({})).await
    }

    /// Like [`Self::acquire_lock`], with the other fields of `request`.
    pub async fn acquire_lock_with(&self, section: &'static str, mut request: Value) -> Edit {
        request["sections"] = json!([section]);
        let grant = self.request_lock(request).await.expect_status(201).to_json();
        Edit::from_section(section, &grant["locks"][0])
    }

    /// Reads `section` without locking it.
    pub async fn read_section(&self, section: &'static str) -> Edit {
        let policy = self.get(POLICY_PATH).await.expect_status(200).to_json();
        Edit::from_section(section, &policy["sections"][section])
    }

    /// Saves `edit`, under its lock if it has one.
    pub async fn save_edit(&self, edit: &Edit) -> Response {
        self.post(&format!("{POLICY_PATH}/endorsements"), &edit.to_request())
            .await
    }

    /// Saves `edit` with the effective date `effective_on`.
    pub async fn save_on_date(&self, edit: &Edit, effective_on: &str) -> Response {
        let mut request = edit.to_request();
        request["effective_on"] = effective_on.into();
        self.post(&format!("{POLICY_PATH}/endorsements"), &request).await
    }

    /// Renews the lock `lock_id` over HTTP.
    pub async fn send_heartbeat(&self, lock_id: &str) -> Response {
        self.call_api("POST", &format!("{POLICY_PATH}/locks/{lock_id}/heartbeat"), "")
            .await
    }

    /// Releases the client's own lock `lock_id`.
    pub async fn release_lock(&self, lock_id: &str) -> Response {
        self.call_api("DELETE", &format!("{POLICY_PATH}/locks/{lock_id}"), "")
            .await
    }

    /// Requests a forced release of the lock `lock_id`.
    pub async fn force_release(&self, lock_id: &str) -> Response {
        let path = format!("{POLICY_PATH}/locks/{lock_id}/forced-release");
        self.post(&path, &json!({ "reason": "Customer on line 2" })).await
    }

    /// Requests a change of the policy's status to `status`.
    pub async fn set_status(&self, status: &str) -> Response {
        let request = json!({ "status": status, "reason": "Reported by phone" });
        self.post(&format!("{POLICY_PATH}/status"), &request).await
    }

    /// Waits until `/readyz` reports Redis as `state`.
    pub async fn wait_for_redis_state(&self, state: &str) {
        wait_until(async || self.get_page("/readyz").await.to_json()["redis"] == state).await;
    }
}

/// Returns each validation error as `"{path} {code}"`. Panics unless `response` is an `invalid` problem.
#[track_caller]
pub fn get_validation_errors(response: Response) -> Vec<String> {
    let problem = response.expect_problem(422, "invalid");
    let mut descriptions = Vec::new();
    for error in problem["errors"].as_array().unwrap() {
        let path = error["path"].as_str().unwrap();
        let code = error["code"].as_str().unwrap();
        descriptions.push(format!("{path} {code}"));
    }
    descriptions
}
