//! Scheduled changes commit once, in the order of their dates, and before later saves.

use nix::sys::signal::Signal;
use serde_json::json;

use super::{
    ADDRESS, EMAIL, NEW_PHONE, ORIGINAL_PHONE, PHONE, get_basic_field, get_state, list_steps, list_tasks, move_to_past,
    schedule_change, start_with_rules,
};
use crate::test_app::{SentRequest, TestApp, get_date_in_days, load_example_policy};

#[tokio::test]
async fn commits_once_in_date_order_on_two_servers_after_downtime() {
    let mut app = TestApp::new().await;
    let phone_request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = schedule_change(&app.sam, EMAIL, "nora@example.org").await;
    let address_request = schedule_change(&app.lina, ADDRESS, "8 Alder Court").await;
    assert_eq!(app.list_endorsements().await.len(), 0);

    app.server.stop_with_signal(Signal::SIGKILL);
    move_to_past(&app, &[(&phone_request, 2), (&email_request, 4), (&address_request, 3)]).await;
    let servers = [app.start_second_server(), app.start_second_server()];
    app.allow_claims().await;

    app.sam = app.sam.with_server(&servers[0]);
    for (request, endorsement_number) in [(&phone_request, 3), (&address_request, 2), (&email_request, 1)] {
        let committed = request.wait_for_state(&app.sam, "committed").await;
        assert_eq!(committed["endorsement"], endorsement_number);
        assert_eq!(list_steps(&app, request).await, ["scheduled", "committed"]);
    }
    let endorsements = app.list_endorsements().await;
    assert_eq!(endorsements.len(), 3);
    assert_eq!(
        endorsements[0]["effective_on"],
        phone_request.read_as(&app.sam).await["effective_on"]
    );
    assert_eq!(get_basic_field(&app, EMAIL).await, "nora@example.org");
    assert_eq!(get_basic_field(&app, PHONE).await, NEW_PHONE);
}

#[tokio::test]
async fn commits_once_after_kill_during_commit() {
    let mut app = TestApp::new().await;
    let request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let blocker = app.block_trigger_event("after insert on endorsements").await;
    move_to_past(&app, &[(&request, 2)]).await;
    app.allow_claims().await;
    app.wait_for_blocked_queries(1).await;
    app.server.stop_with_signal(Signal::SIGKILL);
    drop(blocker);

    let second_server = app.start_second_server();
    // This ends the killed server's claim early.
    app.allow_claims().await;
    app.sam = app.sam.with_server(&second_server);
    request.wait_for_state(&app.sam, "committed").await;
    assert_eq!(app.list_endorsements().await.len(), 1);
    assert_eq!(list_steps(&app, &request).await, ["scheduled", "committed"]);
}

#[tokio::test]
async fn commits_due_change_before_later_save_even_under_its_lock() {
    let app = TestApp::new().await;
    let phone_request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = schedule_change(&app.sam, EMAIL, "nora@example.org").await;

    let unlocked = app.lina.read_section("basic").await.set_name("Nora Lin");
    move_to_past(&app, &[(&phone_request, 3)]).await;
    let problem = app
        .lina
        .save_edit(&unlocked)
        .await
        .expect_problem(409, "version_conflict");
    assert_eq!(problem["current"]["basic"]["data"]["owner"]["phone"], NEW_PHONE);

    let mut locked = app.lina.acquire_lock("basic").await.set_name("Nora Lin");
    move_to_past(&app, &[(&email_request, 2)]).await;
    let problem = app
        .lina
        .save_edit(&locked)
        .await
        .expect_problem(409, "version_conflict");
    assert_eq!(email_request.read_as(&app.sam).await["endorsement"], 2);

    locked.version = problem["current"]["basic"]["version"].as_i64().unwrap();
    let merged = locked.set_field(EMAIL, "nora@example.org");
    assert_eq!(
        app.lina.save_edit(&merged).await.expect_status(201).to_json()["number"],
        3
    );
}

#[tokio::test]
async fn merges_change_in_between_or_returns_request_with_task() {
    let app = TestApp::new().await;
    let phone_request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = schedule_change(&app.sam, EMAIL, "nora@example.org").await;
    let edit = app.lina.read_section("basic").await.set_field(PHONE, "+15035550199");
    app.lina.save_edit(&edit).await.expect_status(201);
    move_to_past(&app, &[(&phone_request, 3), (&email_request, 2)]).await;
    app.allow_claims().await;

    email_request.wait_for_state(&app.sam, "committed").await;
    let returned = phone_request.wait_for_state(&app.sam, "returned").await;
    assert!(returned["decision_reason"].is_string());
    assert_eq!(get_basic_field(&app, PHONE).await, "+15035550199");
    assert_eq!(list_tasks(&app).await, [json!(["request_failed", "sam"])]);
}

#[tokio::test]
async fn approved_change_waits_for_its_date_and_can_be_withdrawn() {
    let app = start_with_rules().await;
    let phone_request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = schedule_change(&app.sam, EMAIL, "nora@example.org").await;
    let unapproved = schedule_change(&app.sam, ADDRESS, "8 Alder Court").await;
    for request in [&phone_request, &email_request] {
        assert_eq!(get_state(request.approve_as(&app.supervisor).await), "scheduled");
    }
    assert_eq!(app.list_endorsements().await.len(), 0);
    assert_eq!(get_state(phone_request.withdraw_as(&app.sam).await), "withdrawn");

    move_to_past(&app, &[(&phone_request, 4), (&unapproved, 3), (&email_request, 2)]).await;
    app.allow_claims().await;
    assert_eq!(
        email_request.wait_for_state(&app.sam, "committed").await["endorsement"],
        1
    );
    assert_eq!(app.list_endorsements().await[0]["approved_by"], "ada");
    assert_eq!(unapproved.read_as(&app.sam).await["state"], "pending_approval");
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);

    assert_eq!(get_state(unapproved.approve_as(&app.supervisor).await), "committed");
}

#[tokio::test]
async fn sends_scheduled_change_for_approval_if_a_rule_now_holds_it() {
    let app = TestApp::new().await;
    let request = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    app.set_rules(json!({ "change_types": ["contact_change"] })).await;
    move_to_past(&app, &[(&request, 2)]).await;
    app.allow_claims().await;

    request.wait_for_state(&app.sam, "pending_approval").await;
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);
    assert_eq!(get_state(request.approve_as(&app.supervisor).await), "committed");
}

#[tokio::test]
async fn date_begins_in_the_time_zone_of_the_policy() {
    let mut policy = load_example_policy();
    policy["jurisdiction"] = "CN".into();
    policy["currency"] = "CNY".into();
    let app = TestApp::with_policy(policy).await;
    let date = get_date_in_days(30);
    let edit = app.sam.read_section("basic").await.set_field(EMAIL, "nora@example.org");
    let author_in_oregon = app.sam.with_header("cookie", "policydesk-utc-offset=-480");
    let fields = json!({ "schedule": true, "effective_on": date });
    SentRequest::from_response(author_in_oregon.save_with_fields(&edit, fields).await);

    let query = "select to_json(attempt_at at time zone 'Asia/Shanghai') from change_requests";
    assert_eq!(app.run_sql(query).await, [format!("{date}T00:00:00")]);
}
