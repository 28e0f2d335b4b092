//! A stored revision commits once, as it was approved, and only if it still means what its approver read.

use serde_json::json;
use sqlx::{AssertSqlSafe, Connection};

use super::{
    FACE_AMOUNT, IDENTITY_NUMBER, PHONE, PLAN, build_rider_edit, commit_request, get_field, get_stored_identity_number,
    submit_field,
};
use crate::test_app::{POLICY_PATH, SentRequest, TestApp};

/// Approves `request`. Panics unless that returns it to its author with a cause that contains `expected_cause`.
async fn assert_approval_fails(app: &TestApp, request: &SentRequest, expected_cause: &str) {
    request.approve_as(&app.supervisor).await.expect_status(409);
    let returned = request.read_as(&app.sam).await;
    assert_eq!(returned["state"], "returned");
    let cause = returned["decision_reason"].as_str().unwrap();
    assert!(cause.contains(expected_cause), "{cause}");
}

#[tokio::test]
async fn commits_the_parsed_values_that_the_approver_read() {
    let app = TestApp::with_approval_of(&["personal_details_change"]).await;
    let edit = app.sam.read_section("basic").await;
    let edit = edit
        .set_field(IDENTITY_NUMBER, "k5551 2345")
        .set_field("/insured/born_on", "1982年3月1日");
    let request = SentRequest::from_response(app.sam.save_edit(&edit).await);
    let differences = request.read_as(&app.supervisor).await["differences"].take();
    let response = app.lina.save_field("basic", PHONE, "+15035550177").await;
    response.expect_status(201);
    // The commit leaves the author's next draft alone.
    let draft = json!({ "base_version": 1, "data": edit.data }).to_string();
    let draft_path = format!("{POLICY_PATH}/drafts/basic");
    app.sam.call_api("PUT", &draft_path, draft).await.expect_status(204);

    assert_eq!(commit_request(&app, &request).await["endorsement"], 2);
    let endorsement = app.list_endorsements().await.remove(0);
    assert_eq!(endorsement["differences"], differences);
    assert_eq!(endorsement["request"], request.id);
    assert_eq!(
        [&endorsement["by"], &endorsement["approved_by_name"]],
        ["sam", "Ada Kim"]
    );
    assert_eq!(get_stored_identity_number(&app).await, "K55512345");
    assert_eq!(get_field(&app, "basic", PHONE).await, "+15035550177");
    app.sam.get(&draft_path).await.expect_status(200);
}

#[tokio::test]
async fn returns_request_whose_premise_has_changed() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    let response = app.lina.save_field("basic", "/insured/occupation", "Pilot").await;
    response.expect_status(201);
    assert_approval_fails(&app, &request, "Check that the premium").await;

    let request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    let basic = app.lina.read_section("basic").await;
    let new_owner = json!({ "kind": "person", "name": "Ines Duarte", "born_on": "1990-04-04" });
    let response = app.lina.save_edit(&basic.set_field("/owner", new_owner)).await;
    response.expect_status(201);
    assert_approval_fails(&app, &request, "was replaced").await;

    let request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    app.set_rules(json!({ "change_types": [] })).await;
    let response = app.lina.save_field("coverage", FACE_AMOUNT, "300000").await;
    response.expect_status(201);
    assert_approval_fails(&app, &request, "already has these values").await;

    let rider_edit = build_rider_edit(&app).await;
    app.set_rules(json!({ "change_types": ["coverage_change"] })).await;
    let request = SentRequest::from_response(app.sam.save_edit(&rider_edit).await);
    app.set_rules(json!({ "change_types": [] })).await;
    app.lina.save_edit(&rider_edit).await.expect_status(201);
    assert_approval_fails(&app, &request, "conflicts with this request").await;
    assert_eq!(app.list_endorsements().await.len(), 4);
}

#[tokio::test]
async fn returns_request_for_a_row_that_now_names_something_else() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    commit_request(&app, &submit_field(&app, "coverage", PLAN, "Term 30").await).await;
    assert_approval_fails(&app, &request, "conflicts with this request").await;
}

#[tokio::test]
async fn applies_the_threshold_to_the_past_totals_of_a_backdated_change() {
    let app = TestApp::new().await;
    let response = app.sam.save_field("coverage", FACE_AMOUNT, "2000").await;
    response.expect_status(201);
    let thresholds = json!([{ "currency": "USD", "face_amount": "200000" }]);
    app.set_rules(json!({ "change_types": ["coverage_change"], "thresholds": thresholds }))
        .await;

    let edit = app.sam.read_section("coverage").await.set_field(PLAN, "Term 30");
    let backdated = app.sam.save_with_fields(&edit, json!({ "effective_on": "2025-01-01" }));
    backdated.await.expect_status(202);
    app.sam.save_edit(&edit).await.expect_status(201);
}

#[tokio::test]
async fn counts_only_consents_that_the_approver_was_shown() {
    let app = TestApp::with_approval_of(&["beneficiary_change"]).await;
    let submit_lower_share = async || {
        let edit = app.sam.read_section("beneficiaries").await;
        let fields = json!({ "beneficiary_consents": [edit.data["entries"][0]["id"]] });
        let edit = edit
            .set_field("/entries/0/share", "50")
            .set_field("/entries/1/share", "50");
        SentRequest::from_response(app.sam.save_with_fields(&edit, fields).await)
    };

    // The beneficiary becomes irrevocable only after the request is sent.
    let request = submit_lower_share().await;
    assert_eq!(request.read_as(&app.sam).await["consenting_names"], json!([]));
    let irrevocable_request = submit_field(&app, "beneficiaries", "/entries/0/irrevocable", true).await;
    commit_request(&app, &irrevocable_request).await;
    assert_approval_fails(&app, &request, "Nora Lindqvist").await;

    let committed = commit_request(&app, &submit_lower_share().await).await;
    assert_eq!(committed["consenting_names"], json!(["Nora Lindqvist"]));
    let endorsement = app.list_endorsements().await.remove(0);
    assert_eq!(endorsement["consenting_names"], committed["consenting_names"]);
}

#[tokio::test]
async fn commit_requires_an_approval_under_the_rules_as_they_are_then() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let edit = app.sam.read_section("coverage").await;
    let request = SentRequest::from_response(app.sam.schedule_edit(&edit.set_field(FACE_AMOUNT, "50000000")).await);
    let thresholds = json!([{ "currency": "USD", "face_amount": "1000000" }]);
    app.set_rules(json!({ "change_types": ["coverage_change"], "thresholds": thresholds }))
        .await;

    // This save runs the due request first, on a server that has not read the rules.
    app.move_to_past(&request, 2).await;
    let lina = app.lina.with_server(&second_server);
    let new_premium = edit.set_field("/items/0/premium", "700");
    lina.save_edit(&new_premium).await.expect_status(201);
    assert_eq!(request.read_as(&app.sam).await["state"], "pending_approval");
    assert_eq!(get_field(&app, "coverage", FACE_AMOUNT).await, "250000.00");

    commit_request(&app, &request).await;
    assert_eq!(get_field(&app, "coverage", FACE_AMOUNT).await, "50000000.00");
}

#[tokio::test]
async fn commit_in_flight_loses_to_a_withdrawal() {
    let app = TestApp::new().await;
    let edit = app.sam.read_section("coverage").await.set_name("Term 25");
    let request = SentRequest::from_response(app.sam.schedule_edit(&edit).await);
    app.move_to_past(&request, 2).await;

    // The worker reads and validates the request, and then waits for the policy's row.
    let mut connection = app.open_connection().await;
    let mut transaction = connection.begin().await.unwrap();
    let lock_policy = sqlx::query("select from policies for no key update");
    lock_policy.execute(&mut *transaction).await.unwrap();
    app.allow_claims().await;
    app.wait_for_blocked_queries(1).await;
    let withdraw = format!("select close_request('{}', 'withdrawn', 0, null)", request.id);
    let withdraw = sqlx::query(AssertSqlSafe(withdraw));
    withdraw.execute(&mut *transaction).await.unwrap();
    transaction.commit().await.unwrap();

    // The section is granted once the worker's attempt has ended.
    app.lina
        .acquire_lock_with("coverage", json!({ "wait_ms": 14_000 }))
        .await;
    assert_eq!(request.read_as(&app.sam).await["state"], "withdrawn");
    assert_eq!(get_field(&app, "coverage", PLAN).await, "Term 20");
}
