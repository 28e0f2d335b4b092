//! Requests that are logged as received, and the drafts of returned ones.

use serde_json::json;

use super::{EMAIL, NEW_PHONE, PHONE, get_state, list_steps, start_with_rules, submit_change};
use crate::test_app::{Edit, POLICY_PATH, SentRequest, TestApp, get_date_in_days, get_validation_errors};

#[tokio::test]
async fn logs_received_request_once_and_another_user_keys_it() {
    let app = start_with_rules().await;
    let path = format!("{POLICY_PATH}/change-requests");
    let intake = json!({ "applicant": "Nora Lindqvist", "channel": "mail" });
    let body = json!({ "description": "New phone\nSee the form", "assignee": "Lina", "intake": intake });
    let sam = app.sam.with_header("idempotency-key", "letter-1");
    let (first, retry) = tokio::join!(sam.post(&path, &body), sam.post(&path, &body));
    let received = first.expect_status(201).to_json();
    assert_eq!(retry.expect_status(201).to_json()["id"], received["id"]);
    assert_eq!(received["state"], "received");
    assert_eq!(received["reason"], "New phone\nSee the form");
    assert_eq!(received["assignee"]["name"], "lina");
    assert!(received["due_on"].is_string());

    let reused = sam.post(&path, &json!({ "description": "Other" })).await;
    assert_eq!(get_validation_errors(reused), ["Idempotency-Key key_reused"]);
    let future_intake = json!({ "received_on": get_date_in_days(30) });
    for (body, expected_path) in [
        (json!({ "description": " " }), "description"),
        (json!({ "description": "x".repeat(2001) }), "description"),
        (json!({ "description": "x", "assignee": "nobody" }), "assignee"),
        (
            json!({ "description": "x", "intake": future_intake }),
            "intake.received_on",
        ),
    ] {
        let problem = app.sam.post(&path, &body).await.expect_problem(422, "invalid");
        assert_eq!(problem["errors"][0]["path"], expected_path);
    }
    let unknown_policy = app.sam.post("/policies/US-1/change-requests", &body).await;
    unknown_policy.expect_problem(404, "not_found");

    let request = SentRequest::from_json(&received);
    request
        .approve_as(&app.supervisor)
        .await
        .expect_problem(409, "request_conflict");
    let edit = app.lina.read_section("basic").await.set_field(PHONE, NEW_PHONE);
    let keyed = SentRequest::from_response(app.lina.save_with_fields(&edit, json!({ "request": request.id })).await);
    assert_eq!(get_state(keyed.approve_as(&app.supervisor).await), "committed");
    assert_eq!(request.read_as(&app.sam).await["intake"]["channel"], "mail");
    assert_eq!(
        list_steps(&app, &request).await,
        ["received", "submitted", "approved", "committed"]
    );
}

#[tokio::test]
async fn revises_returned_request_from_masked_draft() {
    let app = TestApp::new().await;
    app.set_rules(json!({ "change_types": ["beneficiary_change"] })).await;
    let identity = json!({ "kind": "passport", "number": "Z99014477" });
    let edit = app.sam.read_section("beneficiaries").await;
    let edit = edit.set_field("/entries/1/identity", identity);
    let fields = json!({ "reason": "New passport", "insured_consent": true });
    let request = SentRequest::from_response(app.sam.save_with_fields(&edit, fields).await);
    let drafts_path = format!("{}/drafts", request.path);
    let too_early = app.sam.post(&drafts_path, &json!({})).await;
    too_early.expect_problem(409, "request_conflict");

    assert_eq!(
        get_state(request.decline_as(&app.supervisor, "return", "No copy").await),
        "returned"
    );
    app.lina
        .post(&drafts_path, &json!({}))
        .await
        .expect_problem(403, "forbidden");
    app.sam.post(&drafts_path, &json!({})).await.expect_status(204);
    let response = app.sam.get(&format!("{POLICY_PATH}/drafts/beneficiaries")).await;
    let response = response.expect_status(200);
    assert!(!response.as_text().contains("Z99014477"));
    assert!(!request.read_as(&app.sam).await.to_string().contains("Z99014477"));
    let draft = response.to_json();
    assert_eq!(draft["particulars"]["reason"], "New passport");
    assert_eq!(draft["particulars"]["request"], request.id);

    let resumed = Edit {
        data: draft["data"].clone(),
        ..edit
    };
    let fields = json!({ "request": request.id, "insured_consent": true });
    let revised = SentRequest::from_response(app.sam.save_with_fields(&resumed, fields).await);
    assert_eq!(get_state(revised.approve_as(&app.supervisor).await), "committed");
    let stored = app.run_sql("select beneficiaries from policies").await;
    assert_eq!(stored[0]["entries"][1]["identity"]["number"], "Z99014477");
}

#[tokio::test]
async fn never_overwrites_an_existing_draft() {
    let app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    assert_eq!(
        get_state(request.decline_as(&app.supervisor, "return", "No form").await),
        "returned"
    );
    let drafts_path = format!("{}/drafts", request.path);
    let draft_path = format!("{POLICY_PATH}/drafts/basic");
    let edit = app.sam.read_section("basic").await.set_field(EMAIL, "nora@example.org");

    for (details, expected_status) in [(json!({}), 409), (json!({ "request": request.id }), 204)] {
        let draft = json!({ "base_version": edit.version, "data": edit.data, "particulars": details });
        let stored = app.sam.call_api("PUT", &draft_path, draft.to_string()).await;
        stored.expect_status(204);
        app.sam
            .post(&drafts_path, &json!({}))
            .await
            .expect_status(expected_status);
        let draft = app.sam.get(&draft_path).await.to_json();
        assert_eq!(draft["data"]["owner"]["email"], "nora@example.org");
    }
}
