//! Attachments of change requests, and the rule that requires one.

use serde_json::json;

use super::{JPEG, PNG, list_attachments, try_upload, upload_attachment};
use crate::test_app::{POLICY_PATH, SentRequest, TestApp, get_validation_errors};

#[tokio::test]
async fn counts_only_a_linked_attachment_that_is_not_withdrawn() {
    let app = TestApp::new().await;
    let rules = json!({ "change_types": [], "attachment_required": ["contact_change"] });
    app.set_rules(rules).await;
    let audit_page = app.supervisor.get_page("/audit?kind=approval_rules").await;
    assert!(audit_page.as_text().contains("No approval needed → Attachment for: "));

    let earlier_path = upload_attachment(&app.sam, "name=earlier.png", PNG).await;
    let request = SentRequest::from_response(app.sam.save_field("basic", "/owner/address", "9 Alder Court").await);
    let request_id = &request.id;
    let query = format!("request={request_id}");
    let link = json!({ "request": request_id });
    let approve = async || request.approve_as(&app.supervisor).await;
    approve().await.expect_status(422);

    let wrong_path = upload_attachment(&app.sam, &query, JPEG).await;
    let withdrawal = json!({ "reason": "Misfiled" });
    let response = app.admin.post(&format!("{wrong_path}/withdrawal"), &withdrawal).await;
    response.expect_status(200);
    let response = app.sam.post(&format!("{wrong_path}/links"), &link).await;
    response.expect_problem(404, "not_found");
    approve().await.expect_status(422);

    // Another policy's file can't support the request.
    let other_policy_path = app.add_policy("OTHER").await;
    let upload_path = format!("{other_policy_path}/attachments");
    let response = app.sam.call_api("POST", &format!("{upload_path}?{query}"), PNG).await;
    assert_eq!(get_validation_errors(response), ["request no_such_request"]);
    let other = app.sam.call_api("POST", &upload_path, PNG).await.expect_status(201);
    let links_path = format!("/attachments/{}/links", other.to_json()["id"].as_str().unwrap());
    let response = app.sam.post(&links_path, &link).await;
    assert_eq!(get_validation_errors(response), ["request no_such_request"]);

    assert_eq!(list_attachments(&app.sam, &query).await.len(), 1);
    for _ in 0..2 {
        let response = app.sam.post(&format!("{earlier_path}/links"), &link).await;
        let expected = json!([{ "id": request_id, "number": 1 }]);
        assert_eq!(response.expect_status(200).to_json()["requests"], expected);
    }
    assert_eq!(list_attachments(&app.sam, &query).await.len(), 2);
    assert_eq!(approve().await.expect_status(200).to_json()["state"], "committed");

    let response = try_upload(&app.sam, &query, PNG).await;
    assert_eq!(get_validation_errors(response), ["request request_closed"]);
    let fragment = app.sam.get_page(&format!("{POLICY_PATH}/attachments?{query}")).await;
    assert!(fragment.expect_status(200).as_text().contains("earlier.png"));
}
