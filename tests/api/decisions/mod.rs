//! Deciding change requests, and committing those that are approved or due.

mod approval;
mod listing;
mod queueing;
mod revising;
mod scheduling;

use serde_json::Value;

use crate::{
    support::{Client, Response},
    test_app::{SentRequest, TestApp},
};

const PHONE: &str = "/owner/phone";
const EMAIL: &str = "/owner/email";
const ADDRESS: &str = "/owner/address";
const ORIGINAL_PHONE: &str = "+15035550142";
const NEW_PHONE: &str = "+15035550177";

/// Starts a server on which changes of contact details need approval.
async fn start_with_rules() -> TestApp {
    TestApp::with_approval_of(&["contact_change"]).await
}

/// Sends a change of one field of `basic`. Panics unless it is held for approval.
async fn submit_change(client: &Client, pointer: &str, value: &str) -> SentRequest {
    SentRequest::from_response(client.save_field("basic", pointer, value).await)
}

/// Schedules a change of one field of `basic` for 30 days from now.
async fn schedule_change(client: &Client, pointer: &str, value: &str) -> SentRequest {
    let edit = client.read_section("basic").await.set_field(pointer, value);
    SentRequest::from_response(client.schedule_edit(&edit).await)
}

/// Moves each request's date to that many days ago. No worker claims them before `allow_claims`.
async fn move_to_past(app: &TestApp, requests: &[(&SentRequest, u32)]) {
    for (request, day_count) in requests {
        app.move_to_past(request, *day_count).await;
    }
}

/// Returns the state in the response to a decision. Panics unless the decision was accepted.
#[track_caller]
fn get_state(response: Response) -> Value {
    response.expect_status(200).to_json()["state"].take()
}

async fn get_basic_field(app: &TestApp, pointer: &str) -> Value {
    app.get_section("basic").await["data"].pointer(pointer).unwrap().clone()
}

/// Returns the kind of each step of `request`, oldest first.
async fn list_steps(app: &TestApp, request: &SentRequest) -> Vec<String> {
    list_strings(&request.read_as(&app.sam).await["events"], "kind")
}

/// Returns the string `field` of each element of `array`.
fn list_strings(array: &Value, field: &str) -> Vec<String> {
    let elements = array.as_array().unwrap().iter();
    elements
        .map(|element| element[field].as_str().unwrap().to_owned())
        .collect()
}

/// Returns `[kind, assignee's name]` of each open task.
async fn list_tasks(app: &TestApp) -> Vec<Value> {
    app.run_sql(
        "select json_build_array(kind, (select name from users where id = assignee_id)) from notes
         where due_on is not null and completed_at is null",
    )
    .await
}
