//! The write path for changes that wait for approval or for their date.

mod committing;
mod holding;
mod revising;

use serde_json::{Value, json};

use crate::test_app::{Edit, SentRequest, TestApp};

const FACE_AMOUNT: &str = "/items/0/sum_insured";
const PLAN: &str = "/items/0/plan";
const PHONE: &str = "/owner/phone";
const IDENTITY_NUMBER: &str = "/owner/identity/number";

/// Sends a change of one field as `sam`. Panics unless it is held.
async fn submit_field(app: &TestApp, section: &'static str, pointer: &str, value: impl Into<Value>) -> SentRequest {
    SentRequest::from_response(app.sam.save_field(section, pointer, value).await)
}

/// Returns the current coverage with one more rider, which has no id.
async fn build_rider_edit(app: &TestApp) -> Edit {
    let mut edit = app.sam.read_section("coverage").await;
    edit.data["items"].as_array_mut().unwrap().push(json!({
        "role": "rider", "kind": "accident", "plan": "Accident", "sum_insured": "1000", "premium": "10",
        "starts_on": "2022-05-09", "ends_on": "2052-05-08",
    }));
    edit
}

/// Approves `request` as the supervisor, and returns it. Panics unless it commits.
async fn commit_request(app: &TestApp, request: &SentRequest) -> Value {
    let approved = request.approve_as(&app.supervisor).await.expect_status(200).to_json();
    assert_eq!(approved["state"], "committed");
    approved
}

async fn get_field(app: &TestApp, section: &str, pointer: &str) -> Value {
    app.get_section(section).await["data"].pointer(pointer).unwrap().clone()
}

/// Returns the owner's identity number as it is stored.
async fn get_stored_identity_number(app: &TestApp) -> Value {
    let query = "select basic #> '{owner, identity, number}' from policies";
    app.run_sql(query).await.remove(0)
}

async fn count_requests(app: &TestApp) -> Value {
    let query = "select to_json(count(*)) from change_requests";
    app.run_sql(query).await.remove(0)
}
