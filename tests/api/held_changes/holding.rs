//! A change that is held passes the checks of a save, ends as one does, and leaves the policy as it is.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    FACE_AMOUNT, IDENTITY_NUMBER, PHONE, PLAN, build_rider_edit, commit_request, count_requests, get_field,
    submit_field,
};
use crate::{
    support::Response,
    test_app::{POLICY_PATH, SentRequest, TestApp, get_date_in_days, get_validation_errors},
};

#[track_caller]
fn assert_overlap(response: Response, request: &SentRequest) {
    assert_eq!(response.expect_problem(409, "request_overlap")["request"], request.id);
}

#[tokio::test]
async fn held_save_ends_its_lock_and_its_draft_and_changes_nothing() {
    let app = TestApp::with_approval_of(&["personal_details_change"]).await;
    let lock = app.sam.acquire_lock("basic").await;
    let edit = lock.set_field(IDENTITY_NUMBER, "K55512345");
    let writer_id = Uuid::new_v4();
    let count_drafts_after = async |serial: u32| {
        let stamp = json!({ "writer": writer_id, "serial": serial });
        let draft = json!({ "base_version": 1, "data": edit.data, "stamp": stamp }).to_string();
        let path = format!("{POLICY_PATH}/drafts/basic");
        app.sam.call_api("PUT", &path, draft).await.expect_status(204);
        app.run_sql("select to_json(sequence) from drafts").await.len()
    };
    assert_eq!(count_drafts_after(1).await, 1);

    let wait_for_lock = app.lina.acquire_lock_with("basic", json!({ "wait_ms": 14_000 }));
    let (next_lock, response) = tokio::join!(wait_for_lock, async {
        app.wait_for_waiter_count(1).await;
        let fields = json!({ "reason": "New passport", "drafts": [{ "writer": writer_id, "serial": 2 }] });
        app.sam.save_with_fields(&edit, fields).await.expect_status(202)
    });
    let request = response.to_json()["request"].take();
    assert_eq!(request["state"], "pending_approval");
    assert_eq!(request["revision"], 1);
    assert_eq!(request["change_types"], json!(["personal_details_change"]));
    assert_eq!(request["differences"][0]["field"], "owner.identity.number");
    assert_eq!(request["reason"], "New passport");
    assert!(!response.as_text().contains("K55512345"), "{request}");
    assert!(
        response
            .get_header("location")
            .ends_with(request["id"].as_str().unwrap())
    );

    assert_eq!((next_lock.version, &next_lock.data), (1, &lock.data));
    assert_eq!(app.list_endorsements().await.len(), 0);
    app.sam.save_edit(&edit).await.expect_problem(409, "lock_lost");
    // A draft that the save included was delayed. A later one is new.
    assert_eq!(count_drafts_after(2).await, 0);
    assert_eq!(count_drafts_after(3).await, 1);

    // No rule holds a contact change, and a held save meets locks and versions as any other does.
    let name_edit = app.sam.read_section("basic").await.set_name("Nora Lin");
    app.sam.save_edit(&name_edit).await.expect_problem(423, "locked");
    let phone_edit = next_lock.set_field(PHONE, "+15035550177");
    app.lina.save_edit(&phone_edit).await.expect_status(201);
    let stale = app.sam.save_edit(&name_edit).await;
    stale.expect_problem(409, "version_conflict");
    assert_eq!(count_requests(&app).await, 1);
}

#[tokio::test]
async fn retries_of_held_save_make_one_request() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let edit = app.sam.acquire_lock("coverage").await.set_field(FACE_AMOUNT, "300000");
    let client = app.sam.with_header("idempotency-key", "first");
    let (first, second) = tokio::join!(client.save_edit(&edit), client.save_edit(&edit));
    let held = first.expect_status(202).to_json();
    assert_eq!(second.expect_status(202).to_json(), held);
    assert_eq!(
        get_validation_errors(client.save_edit(&edit.set_name("Term 25")).await),
        ["Idempotency-Key key_reused"]
    );

    let withdraw_save = async |key: &str| {
        let path = format!("/saves/{key}/withdrawal");
        app.sam.call_api("POST", &path, "").await.expect_status(200).to_json()
    };
    assert_eq!(
        withdraw_save("first").await,
        json!({ "saved": null, "request": held["request"] })
    );
    assert_eq!(withdraw_save("second").await, json!({ "saved": null }));
    let withdrawn_client = app.sam.with_header("idempotency-key", "second");
    assert_eq!(
        get_validation_errors(withdrawn_client.save_field("coverage", PLAN, "Term 25").await),
        ["Idempotency-Key save_withdrawn"]
    );

    // After the commit, the retry's base version is stale.
    let request = SentRequest::from_json(&held["request"]);
    commit_request(&app, &request).await;
    let retried = client.save_edit(&edit).await.expect_status(202).to_json();
    assert_eq!(retried["request"]["id"], request.id);
    assert_eq!(retried["request"]["state"], "committed");
    assert_eq!(count_requests(&app).await, 1);
}

#[tokio::test]
async fn rejects_second_request_on_same_fields_and_names_the_first() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let amount_request = submit_field(&app, "coverage", FACE_AMOUNT, "300000").await;
    let edit = app.lina.acquire_lock("coverage").await;
    let amount_edit = edit.set_field(FACE_AMOUNT, "400000");
    assert_overlap(app.lina.save_edit(&amount_edit).await, &amount_request);
    assert_overlap(app.lina.schedule_edit(&amount_edit).await, &amount_request);
    // The rejection has left the lock valid.
    app.lina.save_edit(&edit.set_name("Term 25")).await.expect_status(202);

    // A rider without an id gets a new one with each save.
    let rider_edit = build_rider_edit(&app).await;
    let rider_request = SentRequest::from_response(app.sam.save_edit(&rider_edit).await);
    assert_overlap(app.sam.save_edit(&rider_edit).await, &rider_request);

    amount_request.withdraw_as(&app.sam).await.expect_status(200);
    submit_field(&app, "coverage", FACE_AMOUNT, "400000").await;

    // A scheduled request blocks only another scheduled one.
    let phone_edit = app.sam.read_section("basic").await.set_field(PHONE, "+15035550177");
    let scheduled = SentRequest::from_response(app.sam.schedule_edit(&phone_edit).await);
    assert_overlap(app.lina.schedule_edit(&phone_edit).await, &scheduled);
    app.lina.save_edit(&phone_edit).await.expect_status(201);
    app.set_rules(json!({ "change_types": ["contact_change"] })).await;
    submit_field(&app, "basic", PHONE, "+15035550188").await;
}

#[tokio::test]
async fn holds_reversal_for_its_own_type_or_that_of_its_differences() {
    let app = TestApp::new().await;
    app.sam.save_field("coverage", PLAN, "Term 25").await.expect_status(201);
    let path = format!("{POLICY_PATH}/endorsements/1/reversal");
    let body = json!({ "reason": "Wrong policy" });
    assert_eq!(app.sam.get(&path).await.to_json()["needs_approval"], false);

    app.set_rules(json!({ "change_types": ["coverage_change"] })).await;
    assert_eq!(app.sam.get(&path).await.to_json()["needs_approval"], true);
    let request = SentRequest::from_response(app.sam.post(&path, &body).await);
    assert_overlap(app.sam.post(&path, &body).await, &request);
    request.withdraw_as(&app.sam).await.expect_status(200);

    app.set_rules(json!({ "change_types": ["reversal"] })).await;
    let request = SentRequest::from_response(app.sam.post(&path, &body).await);
    let response = app.lina.save_field("coverage", FACE_AMOUNT, "300000").await;
    response.expect_status(201);
    let committed = commit_request(&app, &request).await;
    assert_eq!(committed["change_types"], json!(["coverage_change", "reversal"]));

    assert_eq!(get_field(&app, "coverage", PLAN).await, "Term 20");
    assert_eq!(get_field(&app, "coverage", FACE_AMOUNT).await, "300000.00");
    let endorsements = app.list_endorsements().await;
    assert_eq!(endorsements[0]["reverses"], 1);
    assert_eq!(endorsements[2]["reversed_by"], 3);
}

#[tokio::test]
async fn holds_and_schedules_status_change() {
    let app = TestApp::with_approval_of(&["status_change"]).await;
    let request = SentRequest::from_response(app.admin.set_status("grace").await);
    assert_overlap(app.supervisor.set_status("lapsed").await, &request);
    assert_eq!(app.sam.get(POLICY_PATH).await.to_json()["status"], "in_force");

    // It waits for no lock.
    app.sam.acquire_lock("basic").await;
    let committed = commit_request(&app, &request).await;
    assert_eq!(committed["status"], json!({ "before": "in_force", "after": "grace" }));
    let audit = app.supervisor.get("/audit?kind=status_change").await.to_json();
    let endorsement = &audit["records"][0]["detail"];
    assert_eq!([&endorsement["by"], &endorsement["approved_by"]], ["chen", "ada"]);

    app.set_rules(json!({ "change_types": [] })).await;
    let path = format!("{POLICY_PATH}/status");
    let mut body = json!({ "status": "surrendered", "reason": "Signed form", "effective_on": get_date_in_days(30) });
    assert_eq!(
        get_validation_errors(app.admin.post(&path, &body).await),
        ["effective_on future_date"]
    );
    body["schedule"] = Value::Bool(true);
    let scheduled = SentRequest::from_response(app.admin.post(&path, &body).await);

    // Once it is due, it precedes the save of any section. With no date, it can't precede the previous change.
    app.move_to_past(&scheduled, 0).await;
    app.run_sql("update change_requests set effective_on = null where state = 'scheduled'")
        .await;
    assert_eq!(
        get_validation_errors(app.lina.save_field("coverage", PLAN, "Term 25").await),
        ["coverage status_forbids_changes"]
    );
    assert_eq!(scheduled.read_as(&app.sam).await["state"], "committed");
}
