//! A change that names a request keys or revises it.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{FACE_AMOUNT, PHONE, commit_request, count_requests, submit_field};
use crate::{
    support::Client,
    test_app::{Edit, POLICY_PATH, SentRequest, TestApp},
};

async fn receive_request(client: &Client, policy_path: &str) -> SentRequest {
    let body = json!({ "description": "New phone", "intake": { "applicant": "Nora Lindqvist", "channel": "mail" } });
    let response = client.post(&format!("{policy_path}/change-requests"), &body).await;
    SentRequest::from_json(&response.expect_status(201).to_json())
}

#[tokio::test]
async fn direct_commit_completes_named_request_or_records_its_intake() {
    let app = TestApp::new().await;
    let request = receive_request(&app.sam, POLICY_PATH).await;
    let fields = json!({ "request": request.id, "intake": { "channel": "Email", "signed_on": "2024年3月1日" } });
    let unchanged = app.lina.read_section("basic").await;
    let response = app.lina.save_with_fields(&unchanged, fields.clone()).await;
    response.expect_status(200);
    assert_eq!(request.read_as(&app.sam).await["state"], "received");

    let edit = unchanged.set_field(PHONE, "+15035550177");
    app.lina.save_with_fields(&edit, fields).await.expect_status(201);
    let committed = request.read_as(&app.sam).await;
    assert_eq!(committed["state"], "committed");
    assert_eq!(committed["endorsement"], 1);
    assert_eq!(
        committed["intake"],
        json!({
            "applicant": "Nora Lindqvist", "channel": "email", "verification": "", "signed_on": "2024-03-01",
            "received_on": committed["intake"]["received_on"],
        })
    );

    let edit = app.sam.read_section("coverage").await.set_name("Term 25");
    let fields = json!({ "intake": { "channel": "phone" } });
    app.sam.save_with_fields(&edit, fields).await.expect_status(201);
    let id = app.list_endorsements().await[0]["request"].take();
    let recorded = app.sam.get(&format!("/change-requests/{}", id.as_str().unwrap())).await;
    let recorded = recorded.expect_status(200).to_json();
    assert_eq!(
        [&recorded["state"], &recorded["intake"]["channel"]],
        ["committed", "phone"]
    );
    assert_eq!(recorded["endorsement"], 2);

    app.sam
        .save_field("coverage", FACE_AMOUNT, "1")
        .await
        .expect_status(201);
    assert_eq!(count_requests(&app).await, 2);
}

#[tokio::test]
async fn revises_only_returned_request_of_same_policy_as_author_or_assignee() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    let edit = app
        .sam
        .read_section("coverage")
        .await
        .set_field(FACE_AMOUNT, "50000000");
    let assert_rejected = async |client: &Client, id: &str, expected_cause: &str| {
        let response = client.save_with_fields(&edit, json!({ "request": id })).await;
        let problem = response.expect_problem(409, "request_conflict");
        assert_eq!(problem["request"], id);
        assert!(
            problem["detail"].as_str().unwrap().contains(expected_cause),
            "{problem}"
        );
    };

    // An approver who is reading revision 1 can't have it replaced.
    assert_rejected(&app.sam, &request.id, "sent or closed").await;
    let other_request = receive_request(&app.sam, &app.add_policy("US-2").await).await;
    assert_rejected(&app.sam, &other_request.id, "no change request").await;
    assert_rejected(&app.sam, &Uuid::new_v4().to_string(), "no change request").await;

    let response = request.decline_as(&app.supervisor, "return", "Wrong amount").await;
    response.expect_status(200);
    assert_rejected(&app.lina, &request.id, "Only its author").await;
    let response = app.sam.save_with_fields(&edit, json!({ "request": request.id })).await;
    let revised = SentRequest::from_response(response);
    assert_eq!((&revised.id, revised.revision), (&request.id, 2));
    assert!(commit_request(&app, &revised).await["decision_reason"].is_null());

    // A change that no rule holds can't commit under it again either.
    let edit = app.sam.read_section("basic").await.set_field(PHONE, "+15035550177");
    let response = app.sam.save_with_fields(&edit, json!({ "request": request.id })).await;
    response.expect_problem(409, "request_conflict");
    assert_eq!(app.list_endorsements().await.len(), 1);
}

#[tokio::test]
async fn revised_reversal_keeps_its_type_and_keeps_reverses_for_equal_differences() {
    let app = TestApp::with_approval_of(&["reversal"]).await;
    let response = app.sam.save_field("basic", PHONE, "+15035550177").await;
    response.expect_status(201);
    let path = format!("{POLICY_PATH}/endorsements/1/reversal");
    let mut request = SentRequest::from_response(app.sam.post(&path, &json!({ "reason": "Wrong policy" })).await);

    // Revision 2 is the unedited draft. Revision 4 follows one that has the type and no `reverses`.
    for (phone, expected_reverses) in [
        (None, json!(1)),
        (Some("+15035550188"), Value::Null),
        (Some("+15035550199"), Value::Null),
    ] {
        let response = request.decline_as(&app.supervisor, "return", "No form").await;
        response.expect_status(200);
        let response = app.sam.post(&format!("{}/drafts", request.path), &json!({})).await;
        response.expect_status(204);
        let draft = app.sam.get(&format!("{POLICY_PATH}/drafts/basic")).await;
        let mut edit = Edit {
            data: draft.expect_status(200).to_json()["data"].take(),
            ..app.sam.read_section("basic").await
        };
        if let Some(phone) = phone {
            edit = edit.set_field(PHONE, phone);
        }
        request = SentRequest::from_response(app.sam.save_with_fields(&edit, json!({ "request": request.id })).await);

        let revised = request.read_as(&app.sam).await;
        assert_eq!(revised["state"], "pending_approval");
        assert_eq!(revised["change_types"], json!(["contact_change", "reversal"]));
        assert_eq!(revised["reverses"], expected_reverses);
        assert_eq!(app.list_endorsements().await.len(), 1);
    }

    // The stored revision is checked as a reversal too.
    app.set_rules(json!({ "change_types": [], "attachment_required": ["reversal"] }))
        .await;
    request.approve_as(&app.supervisor).await.expect_problem(422, "invalid");
    app.set_rules(json!({ "change_types": ["reversal"] })).await;
    commit_request(&app, &request).await;
}
