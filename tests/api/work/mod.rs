//! The work queue, and the requests and tasks that its tests create.

mod backlog;
mod my_work;
mod reassignment;

use serde_json::{Value, json};

use crate::{
    support::Client,
    test_app::{POLICY_PATH, SentRequest, TestApp, get_date_in_days},
};

/// Starts a server on which a contact change needs approval.
async fn start_app() -> TestApp {
    TestApp::with_approval_of(&["contact_change"]).await
}

/// Sends a change of the owner's `field` for approval, as `author`.
async fn send_request(author: &Client, field: &str) -> SentRequest {
    let value = match field {
        "phone" => "+15035550177",
        "email" => "nora.l@example.com",
        _ => "8 Alder Court",
    };
    SentRequest::from_response(author.save_field("basic", &format!("/owner/{field}"), value).await)
}

/// Logs a received request that is assigned to `client`.
async fn receive_request(client: &Client) -> SentRequest {
    let request = json!({ "description": "Add a <b>beneficiary</b>" });
    let response = client.post(&format!("{POLICY_PATH}/change-requests"), &request).await;
    SentRequest::from_json(&response.expect_status(201).to_json())
}

/// Adds a task for `client` that is due in `day_count` days, which may be negative. Returns its id.
async fn add_task(app: &TestApp, client: &Client, day_count: i32) -> String {
    let note = json!({ "text": "Call back", "due_on": get_date_in_days(1) });
    let response = client.post(&format!("{POLICY_PATH}/notes"), &note).await;
    let id = response.expect_status(201).to_json()["id"].as_str().unwrap().to_owned();
    let statement = format!("update notes set due_on = get_office_date() + {day_count} where id = '{id}'");
    app.run_sql(&statement).await;
    id
}

async fn get_json(client: &Client, path: &str) -> Value {
    client.get(path).await.expect_status(200).to_json()
}

/// Returns the ids of the `items` of a group or a page.
fn list_item_ids(list: &Value) -> Vec<&str> {
    let items = list["items"].as_array().unwrap();
    items.iter().map(|item| item["id"].as_str().unwrap()).collect()
}
