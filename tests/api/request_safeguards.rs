//! Identity numbers in change requests and notes, the merged intake, and the limit on open requests.

use serde_json::{Value, json};

use crate::{
    open_requests::{BASIC_CHANGE_TYPES, submit_basic_change},
    support::{Client, Response},
    test_app::{POLICY_PATH, SentRequest, TestApp, get_validation_errors},
};

const OWNER_NUMBER: &str = "/owner/identity/number";
const OWNER_PHONE: &str = "/owner/phone";

async fn reveal_revision(client: &Client, request: &SentRequest, revision: i32) -> Response {
    let body = json!({ "revision": revision });
    client.post(&format!("{}/reveals", request.path), &body).await
}

async fn post_receipt(client: &Client, body: Value) -> Response {
    client.post(&format!("{POLICY_PATH}/change-requests"), &body).await
}

async fn receive_request(client: &Client, body: Value) -> SentRequest {
    SentRequest::from_json(&post_receipt(client, body).await.expect_status(201).to_json())
}

async fn get_html(client: &Client, path: &str) -> String {
    client.get_page(path).await.expect_status(200).as_text().to_owned()
}

#[tokio::test]
async fn reveals_and_audits_the_new_identity_numbers_of_a_named_revision() {
    let app = TestApp::with_approval_of(&["contact_change", "personal_details_change", "beneficiary_change"]).await;
    let approver = &app.supervisor;
    // The saved number, K73920481, has the same mask.
    let request = submit_basic_change(&app.sam, OWNER_NUMBER, "Z99880481").await;
    let form_route = format!("POST {}/reveals", request.path);
    let html = get_html(approver, &request.path).await;
    assert!(html.contains(&form_route) && !html.contains("Z99880481"));
    assert!(html.contains("a different number"));
    assert!(!get_html(&app.sam, &request.path).await.contains(&form_route));

    request.decline_as(approver, "return", "Typo").await.expect_status(200);
    let edit = app.sam.read_section("basic").await.set_field(OWNER_NUMBER, "Z11220481");
    let fields = json!({ "request": request.id });
    app.sam.save_with_fields(&edit, fields).await.expect_status(202);
    for (revision, expected_number) in [(1, "Z99880481"), (2, "Z11220481")] {
        let response = reveal_revision(approver, &request, revision).await.expect_status(200);
        assert_eq!(response.get_header("cache-control"), "no-store");
        let revealed = response.to_json();
        assert_eq!(revealed["identities"].as_array().unwrap().len(), 1);
        assert_eq!(revealed["identities"][0]["identity"]["number"], expected_number);
        assert!(revealed["message"].as_str().unwrap().ends_with(expected_number));
    }
    reveal_revision(&app.sam, &request, 2).await.expect_status(403);
    reveal_revision(approver, &request, 3).await.expect_status(404);

    let phone_change = submit_basic_change(&app.sam, OWNER_PHONE, "+15035550177").await;
    let response = reveal_revision(approver, &phone_change, 1).await;
    assert_eq!(response.expect_status(200).to_json()["identities"], json!([]));
    assert!(!get_html(approver, &phone_change.path).await.contains("/reveals"));

    let entries = json!([{
        "rank": 1, "kind": "person", "name": "Ivo Lindqvist", "relation": "child", "share": "100",
        "identity": { "kind": "passport", "number": "P55667788" },
    }]);
    let addition = SentRequest::from_response(app.sam.save_field("beneficiaries", "/entries", entries).await);
    assert!(get_html(approver, &addition.path).await.contains("/reveals"));
    let response = reveal_revision(approver, &addition, 1).await;
    assert_eq!(
        response.expect_status(200).to_json()["message"],
        "Ivo Lindqvist · Passport · P55667788"
    );

    let audit_page = approver.get("/audit?kind=reveal").await.expect_status(200).to_json();
    assert_eq!(audit_page["records"].as_array().unwrap().len(), 3);
    assert_eq!(audit_page["records"][0]["detail"]["whose"], "Ivo Lindqvist");
}

#[tokio::test]
async fn masks_identity_numbers_in_notes_descriptions_and_reasons() {
    let text = "SSN 123-45-6789，身份证11010519491231002X号\nCall 503-555-0142";
    let expected = "SSN •••••6789，身份证•••••X号\nCall 503-555-0142";
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let note = json!({ "text": text });
    let response = app.sam.post(&format!("{POLICY_PATH}/notes"), &note).await;
    assert_eq!(response.expect_status(201).to_json()["text"], expected);
    let received = receive_request(&app.sam, json!({ "description": text })).await;
    assert_eq!(received.read_as(&app.sam).await["reason"], expected);
    for route in ["return", "rejection"] {
        let request = submit_basic_change(&app.sam, OWNER_PHONE, "+15035550177").await;
        let response = request.decline_as(&app.supervisor, route, text).await;
        assert_eq!(response.expect_status(200).to_json()["decision_reason"], expected);
    }

    let query = "select to_json(1) from notes where text like '%123-45%'
                 union all select to_json(1) from change_request_events where reason like '%123-45%'";
    assert_eq!(app.run_sql(query).await, Vec::<Value>::new());
}

#[tokio::test]
async fn validates_the_merged_intake_and_keeps_each_earlier_one() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let intake = json!({ "applicant": "Nora", "signed_on": "2024-03-01", "received_on": "2024-03-05" });
    let request = receive_request(&app.sam, json!({ "description": "New phone", "intake": intake })).await;
    let edit = app
        .sam
        .read_section("basic")
        .await
        .set_field(OWNER_PHONE, "+15035550177");
    let key_request = async |intake: Value| {
        let fields = json!({ "request": request.id, "intake": intake });
        app.sam.save_with_fields(&edit, fields).await
    };
    for intake in [
        json!({ "signed_on": "2024-03-06" }),
        json!({ "received_on": "2024-02-29" }),
    ] {
        let errors = get_validation_errors(key_request(intake).await);
        assert_eq!(errors, ["intake.signed_on signed_after_receipt"]);
    }
    assert_eq!(request.read_as(&app.sam).await["state"], "received");

    let keyed =
        SentRequest::from_response(key_request(json!({ "applicant": "Erik", "signed_on": "2024-03-05" })).await);
    keyed
        .decline_as(&app.supervisor, "return", "Who?")
        .await
        .expect_status(200);
    key_request(json!({ "applicant": "Ivo" })).await.expect_status(202);
    let details = request.read_as(&app.sam).await;
    let events = details["events"].as_array().unwrap();
    let intakes: Vec<Value> = events
        .iter()
        .map(|event| json!([event["intake"]["applicant"], event["intake"]["signed_on"]]))
        .collect();
    assert_eq!(
        json!(intakes),
        json!([
            ["Nora", "2024-03-01"],
            ["Erik", "2024-03-05"],
            [null, null],
            ["Ivo", "2024-03-05"]
        ])
    );
}

#[tokio::test]
async fn limits_the_open_requests_of_a_policy() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let body = json!({ "description": "New phone" });
    let mut requests = Vec::new();
    for _ in 0..50 {
        requests.push(receive_request(&app.sam, body.clone()).await);
    }
    let edit = app
        .sam
        .read_section("basic")
        .await
        .set_field(OWNER_PHONE, "+15035550177");
    for response in [
        post_receipt(&app.sam, body.clone()).await,
        app.sam.save_edit(&edit).await,
    ] {
        assert_eq!(get_validation_errors(response), [" too_many_open_requests"]);
    }

    // Neither keying nor a direct commit opens a request.
    let fields = json!({ "request": requests[0].id });
    app.sam.save_with_fields(&edit, fields).await.expect_status(202);
    let direct_edit = app.sam.read_section("coverage").await.set_name("Term 25");
    let fields = json!({ "intake": { "channel": "phone" } });
    app.sam.save_with_fields(&direct_edit, fields).await.expect_status(201);

    requests[1].withdraw_as(&app.sam).await.expect_status(200);
    receive_request(&app.sam, body).await;
}
