//! A policy's open change requests in its response, in its live state and in lists.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    support::{Client, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, SentRequest, TestApp, wait_until},
};

/// The change types of the fields of `basic`.
pub const BASIC_CHANGE_TYPES: &[&str] = &["contact_change", "personal_details_change"];

/// Sends a change of the field of `basic` at `pointer`. Panics unless it is held.
pub async fn submit_basic_change(client: &Client, pointer: &str, value: &str) -> SentRequest {
    SentRequest::from_response(client.save_field("basic", pointer, value).await)
}

async fn get_json(client: &Client, path: &str) -> Value {
    client.get(path).await.expect_status(200).to_json()
}

#[tokio::test]
async fn lists_open_requests_in_the_policy_and_counts_them_in_searches() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    app.add_policy("US-2022-000043").await;
    assert_eq!(get_json(&app.lina, POLICY_PATH).await["requests"], json!([]));

    let phone_change = submit_basic_change(&app.sam, "/owner/phone", "+15035550177").await;
    let identity_change = submit_basic_change(&app.sam, "/owner/identity/number", "Z99887766").await;
    let policy = get_json(&app.lina, POLICY_PATH).await;
    assert_eq!(policy["sections"]["basic"]["data"]["owner"]["phone"], "+15035550142");
    let requests = &policy["requests"];
    assert_eq!(
        [&requests[0]["id"], &requests[1]["id"]],
        [phone_change.id.as_str(), &identity_change.id]
    );
    assert_eq!(requests[0]["state"], "pending_approval");
    assert_eq!(requests[0]["fields"], json!(["basic/owner.phone"]));
    assert!(!policy.to_string().contains("Z99887766"), "{policy}");
    let state = get_json(&app.lina, &format!("{POLICY_PATH}/locks")).await;
    assert_eq!(&state["requests"], requests);
    let past_policy = get_json(&app.lina, &format!("{POLICY_PATH}?endorsement=0")).await;
    assert_eq!(past_policy["requests"], json!([]));

    let newest = get_json(&app.lina, "/policies").await;
    assert_eq!(newest["policies"][0]["open_request_count"], 0);
    assert_eq!(newest["policies"][1]["open_request_count"], 2);

    identity_change.withdraw_as(&app.sam).await.expect_status(200);
    let found = get_json(&app.lina, &format!("/policies?q={POLICY_NUMBER}")).await;
    assert_eq!(found["policies"][0]["open_request_count"], 1);
    phone_change.approve_as(&app.supervisor).await.expect_status(200);
    assert_eq!(get_json(&app.lina, POLICY_PATH).await["requests"], json!([]));
}

#[tokio::test]
async fn sends_each_step_to_watchers_on_another_server() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let second_server = app.start_second_server();
    let lina = app.lina.with_server(&second_server);
    let mut policy_socket = Socket::watch_policy(&lina, POLICY_NUMBER).await;
    let mut list_socket = Socket::connect(&lina).await.unwrap();
    let watch_list = json!({ "watch_list_state": [POLICY_NUMBER] });
    list_socket.send_message(&watch_list).await;
    let has_count = |count: u32| move |state: &Value| state["open_request_counts"] == json!([[POLICY_NUMBER, count]]);
    list_socket.wait_for_message("list_state", has_count(0)).await;
    let has_state = |code: &'static str| move |state: &Value| state["requests"][0]["state"] == code;

    let request = submit_basic_change(&app.sam, "/owner/phone", "+15035550177").await;
    let pending = policy_socket
        .wait_for_message("policy", has_state("pending_approval"))
        .await;
    list_socket.wait_for_message("list_state", has_count(1)).await;
    let poll = json!({ "page_id": Uuid::new_v4(), "watch": watch_list });
    wait_until(async || {
        let response = lina.post("/live/polls", &poll).await.expect_status(200).to_json();
        has_count(1)(&response["messages"][0]["list_state"])
    })
    .await;

    // The number of open requests stays the same, so only the activity version invalidates the cached ones.
    let response = request.decline_as(&app.supervisor, "return", "Signed form is missing");
    response.await.expect_status(200);
    let returned = policy_socket.wait_for_message("policy", has_state("returned")).await;
    assert!(returned["activity_version"].as_i64() > pending["activity_version"].as_i64());

    request.withdraw_as(&app.sam).await.expect_status(200);
    let has_no_request = |state: &Value| state["requests"] == json!([]);
    policy_socket.wait_for_message("policy", has_no_request).await;
    list_socket.wait_for_message("list_state", has_count(0)).await;
}

#[tokio::test]
async fn queries_no_request_unless_the_policy_has_a_new_or_changed_one() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let untouched_path = app.add_policy("US-2022-000043").await;
    submit_basic_change(&app.sam, "/owner/phone", "+15035550177").await;
    let mut socket = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;

    // Every query of a request now fails.
    app.run_sql("alter table change_requests rename column policy to renamed_policy")
        .await;
    app.lina.get(POLICY_PATH).await.expect_status(500);
    app.lina.get(&untouched_path).await.expect_status(200);
    app.lina
        .get(&format!("{untouched_path}/locks"))
        .await
        .expect_status(200);
    app.lina.get_page(&untouched_path).await.expect_status(200);

    let _viewer = Socket::watch_policy(&app.sam, POLICY_NUMBER).await;
    let has_two_viewers = |state: &Value| state["viewers"].as_array().unwrap().len() == 2;
    let state = socket.wait_for_message("policy", has_two_viewers).await;
    assert_eq!(state["requests"][0]["state"], "pending_approval");
}
