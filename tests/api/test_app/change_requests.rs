//! Approval rules and change requests on the fixture's policy.

use chrono::{Days, NaiveDate, Utc};
use serde_json::{Value, json};

use super::{POLICY_PATH, TestApp};
use crate::support::{Client, Edit, Response, wait_until};

/// A change request, as it was when it was sent.
pub struct SentRequest {
    pub id: String,
    /// Its path, as a page and under `/api/v1`.
    pub path: String,
    pub revision: i64,
}

impl SentRequest {
    /// Parses the response to a change. Panics unless the change was held.
    #[track_caller]
    pub fn from_response(response: Response) -> Self {
        Self::from_json(&response.expect_status(202).to_json()["request"])
    }

    /// Parses `request`. Panics unless it is the JSON of a change request.
    pub fn from_json(request: &Value) -> Self {
        let id = request["id"].as_str().unwrap().to_owned();
        Self {
            path: format!("/change-requests/{id}"),
            revision: request["revision"].as_i64().unwrap(),
            id,
        }
    }

    /// Returns the request as it is now.
    pub async fn read_as(&self, client: &Client) -> Value {
        client.get(&self.path).await.expect_status(200).to_json()
    }

    /// Posts the approval of `revision`.
    pub async fn approve_as(&self, client: &Client) -> Response {
        let body = json!({ "revision": self.revision });
        client.post(&format!("{}/approval", self.path), &body).await
    }

    /// Posts `reason` to `route`, which is `return` or `rejection`.
    pub async fn decline_as(&self, client: &Client, route: &str, reason: &str) -> Response {
        let body = json!({ "revision": self.revision, "reason": reason });
        client.post(&format!("{}/{route}", self.path), &body).await
    }

    /// Posts the request's withdrawal.
    pub async fn withdraw_as(&self, client: &Client) -> Response {
        client.call_api("POST", &format!("{}/withdrawal", self.path), "").await
    }

    /// Waits until the request has `state`, and returns it.
    pub async fn wait_for_state(&self, client: &Client, state: &str) -> Value {
        wait_until(async || self.read_as(client).await["state"] == state).await;
        self.read_as(client).await
    }
}

impl TestApp {
    /// Starts a server on which `change_types` need approval.
    pub async fn with_approval_of(change_types: &[&str]) -> Self {
        let app = Self::new().await;
        app.set_rules(json!({ "change_types": change_types })).await;
        app
    }

    /// Replaces the approval rules. Panics if they are rejected.
    pub async fn set_rules(&self, rules: Value) {
        self.admin.put_rules(&rules).await.expect_status(200);
    }

    /// Moves the date of the scheduled `request` to `day_count` days ago. No worker claims it before
    /// [`Self::allow_claims`].
    pub async fn move_to_past(&self, request: &SentRequest, day_count: u32) {
        let statement = format!(
            "with moved as (
                 update change_requests
                 set effective_on = current_date - {day_count}, due_at = now() - interval '{day_count} days'
                 where id = '{}' returning policy, due_at)
             update policies set next_due_at = least(next_due_at, due_at) from moved where key = policy",
            request.id
        );
        self.run_sql(&statement).await;
    }

    /// Lets the workers claim every scheduled request whose date has begun.
    pub async fn allow_claims(&self) {
        self.run_sql("update change_requests set attempt_at = due_at where state = 'scheduled' and due_at <= now()")
            .await;
    }
}

impl Client {
    /// Sends `rules` as the new approval rules.
    pub async fn put_rules(&self, rules: &Value) -> Response {
        self.call_api("PUT", "/settings/approval-rules", rules.to_string())
            .await
    }

    /// Saves `edit`, with the further fields of the request in `fields`.
    pub async fn save_with_fields(&self, edit: &Edit, mut fields: Value) -> Response {
        fields["changes"] = edit.to_request()["changes"].take();
        self.post(&format!("{POLICY_PATH}/endorsements"), &fields).await
    }

    /// Reads `section`, and saves it with `value` at the JSON pointer `pointer`, under no lock.
    pub async fn save_field(&self, section: &'static str, pointer: &str, value: impl Into<Value>) -> Response {
        let edit = self.read_section(section).await.set_field(pointer, value);
        self.save_edit(&edit).await
    }

    /// Saves `edit` for 30 days from now.
    pub async fn schedule_edit(&self, edit: &Edit) -> Response {
        let fields = json!({ "schedule": true, "effective_on": get_date_in_days(30) });
        self.save_with_fields(edit, fields).await
    }
}

/// Returns the date `day_count` days after today in UTC.
pub fn get_date_in_days(day_count: u64) -> NaiveDate {
    Utc::now().date_naive() + Days::new(day_count)
}
