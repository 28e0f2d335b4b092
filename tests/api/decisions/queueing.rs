//! An approved or due change waits in the queue for a section that another editor holds.

use nix::sys::signal::Signal;
use serde_json::json;
use uuid::Uuid;

use super::{
    EMAIL, NEW_PHONE, ORIGINAL_PHONE, PHONE, get_basic_field, get_state, move_to_past, schedule_change,
    start_with_rules, submit_change,
};
use crate::test_app::{POLICY_PATH, SentRequest, TestApp, get_date_in_days};

#[tokio::test]
async fn approved_change_keeps_its_queue_position_across_a_kill() {
    let mut app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let held = app.lina.acquire_lock("basic").await;
    assert_eq!(get_state(request.approve_as(&app.supervisor).await), "approved");
    let waiter = Uuid::new_v4();
    let queued = app.admin.poll_queue(waiter, "edit").await;
    assert_eq!(queued.expect_problem(423, "locked")["place"], 2);
    let state = app.lina.get(&format!("{POLICY_PATH}/locks")).await.to_json();
    assert_eq!(state["lines"][0]["front"][0]["name"], "sam");
    assert_eq!(state["requests"][0]["state"], "approved");

    let second_server = app.start_second_server();
    app.server.stop_with_signal(Signal::SIGKILL);
    // This ends the killed server's claim early.
    app.run_sql("update change_requests set attempt_at = now()").await;
    let lina = app.lina.with_server(&second_server);
    lina.send_heartbeat(held.id()).await.expect_status(200);
    lina.release_lock(held.id()).await.expect_status(204);

    let admin = app.admin.with_server(&second_server);
    let wait = json!({ "waiter": waiter, "editor": waiter, "wait_ms": 14_000 });
    let granted = admin.acquire_lock_with("basic", wait).await;
    assert_eq!(granted.data.pointer(PHONE).unwrap(), NEW_PHONE);
    assert_eq!(request.read_as(&admin).await["state"], "committed");
}

#[tokio::test]
async fn holder_saves_first_and_withdrawn_change_leaves_the_queue() {
    let app = start_with_rules().await;
    let phone_request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = submit_change(&app.sam, EMAIL, "nora@example.org").await;
    let held = app.lina.acquire_lock("basic").await;
    for request in [&email_request, &phone_request] {
        assert_eq!(get_state(request.approve_as(&app.supervisor).await), "approved");
    }
    app.wait_for_waiter_count(2).await;
    assert_eq!(get_state(email_request.withdraw_as(&app.sam).await), "withdrawn");
    app.wait_for_waiter_count(1).await;

    app.lina.save_edit(&held.set_name("Nora Lin")).await.expect_status(201);
    assert_eq!(
        phone_request.wait_for_state(&app.sam, "committed").await["endorsement"],
        2
    );
    assert_eq!(get_basic_field(&app, "/owner/name").await, "Nora Lin");
    assert_eq!(get_basic_field(&app, EMAIL).await, "nora@example.com");
    app.wait_for_empty_redis().await;
}

#[tokio::test]
async fn blocked_due_change_delays_no_other_section() {
    let app = TestApp::new().await;
    let blocked = schedule_change(&app.sam, PHONE, NEW_PHONE).await;
    let coverage = app.sam.read_section("coverage").await.set_name("Term 30");
    let unblocked = SentRequest::from_response(app.sam.schedule_edit(&coverage).await);
    let held = app.lina.acquire_lock("basic").await;
    let lapse = json!({
        "status": "lapsed", "reason": "Not paid", "schedule": true, "effective_on": get_date_in_days(30),
    });
    let lapse = SentRequest::from_response(app.supervisor.post(&format!("{POLICY_PATH}/status"), &lapse).await);
    move_to_past(&app, &[(&blocked, 4), (&unblocked, 3), (&lapse, 2)]).await;
    app.allow_claims().await;

    unblocked.wait_for_state(&app.sam, "committed").await;
    app.wait_for_waiter_count(1).await;
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);
    assert_eq!(app.list_holders().await, ["lina"]);

    app.lina.release_lock(held.id()).await.expect_status(204);
    // A change of status decides what may be saved, so it waits for every earlier change.
    assert_eq!(lapse.wait_for_state(&app.sam, "committed").await["endorsement"], 3);
    assert_eq!(blocked.read_as(&app.sam).await["endorsement"], 2);
    app.wait_for_empty_redis().await;
}

/// Schedules one change to `basic` and `coverage`.
async fn schedule_two_sections(app: &TestApp) -> SentRequest {
    let basic = app.sam.read_section("basic").await.set_field(PHONE, NEW_PHONE);
    let coverage = app.sam.read_section("coverage").await.set_name("Term 30");
    let mut body = basic.to_request();
    body["changes"]["coverage"] = coverage.to_request()["changes"]["coverage"].take();
    body["schedule"] = true.into();
    body["effective_on"] = json!(get_date_in_days(30));
    SentRequest::from_response(app.sam.post(&format!("{POLICY_PATH}/endorsements"), &body).await)
}

#[tokio::test]
async fn two_holders_of_a_due_changes_sections_do_not_block_each_other() {
    let app = TestApp::new().await;
    let request = schedule_two_sections(&app).await;
    let sam_lock = app.sam.acquire_lock("coverage").await;
    let lina_lock = app.lina.acquire_lock("basic").await;
    app.move_to_past(&request, 2).await;

    let save = app.sam.save_edit(&sam_lock.set_name("Term 25")).await;
    save.expect_problem(423, "locked");
    let save = app.lina.save_edit(&lina_lock.set_name("Nora Lin")).await;
    save.expect_problem(409, "version_conflict");
    assert_eq!(request.read_as(&app.sam).await["state"], "committed");
}

#[tokio::test]
async fn queued_due_change_commits_for_the_holder_of_one_of_its_sections() {
    let app = TestApp::new().await;
    let request = schedule_two_sections(&app).await;
    let held = app.lina.acquire_lock("basic").await;
    app.move_to_past(&request, 2).await;
    app.allow_claims().await;
    app.wait_for_waiter_count(1).await;

    let save = app.lina.save_edit(&held.set_name("Nora Lin")).await;
    save.expect_problem(409, "version_conflict");
    assert_eq!(request.read_as(&app.sam).await["state"], "committed");
    app.wait_for_waiter_count(0).await;
    assert_eq!(app.list_holders().await, ["lina"]);
}

#[tokio::test]
async fn lets_holder_resume_after_redis_loses_its_lease() {
    let app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let held = app.lina.acquire_lock("basic").await;
    app.flush_redis();
    assert_eq!(get_state(request.approve_as(&app.supervisor).await), "approved");

    app.lina.send_heartbeat(held.id()).await.expect_status(200);
    app.lina.save_edit(&held.set_name("Nora Lin")).await.expect_status(201);
    assert_eq!(request.wait_for_state(&app.sam, "committed").await["endorsement"], 2);
}

#[tokio::test]
async fn commits_on_version_check_without_redis() {
    let app = start_with_rules().await;
    let proxied = app.start_proxied_server();
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let supervisor = app.supervisor.with_server(&proxied.server);
    proxied.redis.disconnect();

    assert_eq!(get_state(request.approve_as(&supervisor).await), "committed");
    assert_eq!(app.list_endorsements().await[0]["protection"], "version_check");
}
