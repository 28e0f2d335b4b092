//! My work, its count, and the turnaround in Insights.

use futures_util::future::join_all;
use serde_json::json;

use super::{add_task, get_json, list_item_ids, receive_request, send_request, start_app};
use crate::{
    support::Client,
    test_app::{POLICY_PATH, SentRequest, TestApp},
};

/// Returns the count of each of `clients`. The requests are concurrent, so that they share a batch.
async fn get_counts(clients: &[&Client]) -> Vec<i64> {
    let responses = join_all(clients.iter().map(|client| get_json(client, "/work/count"))).await;
    responses.iter().map(|body| body["count"].as_i64().unwrap()).collect()
}

#[tokio::test]
async fn lists_and_counts_what_waits_for_each_user() {
    let app = start_app().await;
    let everyone = [&app.sam, &app.lina, &app.supervisor, &app.admin];
    assert_eq!(get_counts(&everyone).await, [0, 0, 0, 0]);
    assert!(
        app.sam
            .get_page("/")
            .await
            .as_text()
            .contains("Nothing is waiting for you")
    );

    let returned = send_request(&app.sam, "phone").await;
    returned
        .decline_as(&app.supervisor, "return", "No signature")
        .await
        .expect_status(200);
    let pending = send_request(&app.sam, "email").await;
    let supervisors_own = send_request(&app.supervisor, "address").await;
    let received = receive_request(&app.sam).await;
    let later_task = add_task(&app, &app.sam, 3).await;
    let due_task = add_task(&app, &app.sam, 0).await;
    let overdue_task = add_task(&app, &app.sam, -2).await;
    let completed_task = add_task(&app, &app.sam, -1).await;
    let completion_path = format!("/notes/{completed_task}/completion");
    assert!(app.sam.call_api("POST", &completion_path, "").await.status < 300);
    app.run_sql(
        "select to_json(create_system_task(key, 'coverage_ended', null, null, get_office_date(), '')) from policies",
    )
    .await;
    let coverage = app.sam.read_section("coverage").await;
    let draft = json!({ "base_version": coverage.version, "data": coverage.data });
    let draft_path = format!("{POLICY_PATH}/drafts/coverage");
    app.sam
        .call_api("PUT", &draft_path, draft.to_string())
        .await
        .expect_status(204);

    let work = get_json(&app.sam, "/work").await;
    assert_eq!(list_item_ids(&work["returned"]), [&returned.id]);
    assert_eq!(work["returned"]["items"][0]["description"], "No signature");
    assert_eq!(list_item_ids(&work["received"]), [&received.id]);
    assert_eq!(list_item_ids(&work["tasks_due"]), [&overdue_task, &due_task]);
    assert_eq!(list_item_ids(&work["tasks_later"]), [&later_task]);
    assert_eq!(list_item_ids(&work["in_progress"]), [&pending.id]);
    assert_eq!(work["approvals"]["count"], 0);
    assert_eq!(work["drafts"][0]["section"], "coverage");
    let limited_work = get_json(&app.sam, "/work?limit=1").await;
    assert_eq!(list_item_ids(&limited_work["tasks_due"]), [&overdue_task]);
    assert_eq!(limited_work["tasks_due"]["count"], 2);

    let work = get_json(&app.supervisor.with_header("accept-language", "zh"), "/work").await;
    assert_eq!(list_item_ids(&work["approvals"]), [&pending.id]);
    assert_eq!(list_item_ids(&work["in_progress"]), [&supervisors_own.id]);
    assert!(
        work["tasks_due"]["items"][0]["description"]
            .as_str()
            .unwrap()
            .contains("主险")
    );
    assert_eq!(get_counts(&everyone).await, [4, 0, 2, 3]);

    for path in ["/work", "/work/fragment"] {
        let page = app.sam.get_page(path).await.expect_status(200);
        assert!(page.as_text().contains("Add a &lt;b&gt;beneficiary"), "{path}");
    }
    pending.approve_as(&app.admin).await.expect_status(200);
    assert_eq!(get_counts(&everyone).await, [4, 0, 1, 2]);
}

#[tokio::test]
async fn offers_no_approval_to_the_author_of_an_earlier_revision() {
    let app = start_app().await;
    let request = send_request(&app.supervisor, "phone").await;
    request
        .decline_as(&app.admin, "return", "Wrong number")
        .await
        .expect_status(200);
    let reassignment = json!({ "assignee": "sam", "items": [{ "id": request.id }] });
    app.admin.post("/reassignments", &reassignment).await.expect_status(200);
    let edit = app
        .sam
        .read_section("basic")
        .await
        .set_field("/owner/phone", "+15035550188");
    SentRequest::from_response(app.sam.save_with_fields(&edit, json!({ "request": request.id })).await);

    assert_eq!(get_counts(&[&app.supervisor, &app.admin]).await, [0, 1]);
    let reassignment = json!({ "assignee": "ada", "items": [{ "id": request.id }] });
    let report = app.admin.post("/reassignments", &reassignment).await.to_json();
    assert_eq!(report["results"][0]["outcome"], "own_request");
}

#[tokio::test]
async fn caps_the_count_and_never_restarts_the_idle_timeout_by_polling() {
    let app = TestApp::new().await;
    let sam = Client::create_session(&app.server, "sam").await;
    app.run_sql(
        "insert into notes (id, policy, author_id, text, assignee_id, due_on)
         select gen_random_uuid(), key, users.id, 'Call back', users.id, get_office_date()
         from policies, users, generate_series(1, 120) where name = 'sam'",
    )
    .await;
    app.run_sql("update sessions set active_at = now() - interval '30 minutes'")
        .await;
    let is_idle = async || {
        let query = "select to_json(active_at < now() - interval '29 minutes') from sessions";
        app.run_sql(query).await == [true]
    };

    assert_eq!(get_counts(&[&sam]).await, [100]);
    let fragment = sam.get_page("/work/fragment").await.expect_status(200);
    assert!(fragment.as_text().contains("99+") && fragment.as_text().contains("Show more"));
    assert!(is_idle().await);
    sam.get_page("/work").await.expect_status(200);
    assert!(!is_idle().await);
}

#[tokio::test]
async fn reports_the_turnaround_from_receipt_to_completion() {
    let app = start_app().await;
    let expected = json!({ "completed": 0, "median_seconds": null, "on_time": 0, "target_working_days": 7 });
    assert_eq!(get_json(&app.supervisor, "/insights").await["turnaround"], expected);

    let quick = send_request(&app.sam, "phone").await;
    quick.approve_as(&app.supervisor).await.expect_status(200);
    let median = send_request(&app.sam, "email").await;
    median
        .decline_as(&app.supervisor, "rejection", "Not the owner")
        .await
        .expect_status(200);
    let late = send_request(&app.sam, "address").await;
    late.approve_as(&app.supervisor).await.expect_status(200);
    receive_request(&app.sam)
        .await
        .withdraw_as(&app.sam)
        .await
        .expect_status(200);
    receive_request(&app.sam).await;
    for (request, assignment) in [
        (&median, "created_at = closed_at - interval '72 hours'"),
        (&late, "intake = json_build_object('received_on', current_date - 20)"),
    ] {
        let statement = format!("update change_requests set {assignment} where id = '{}'", request.id);
        app.run_sql(&statement).await;
    }

    let expected = json!({ "completed": 3, "median_seconds": 72 * 3600, "on_time": 2, "target_working_days": 7 });
    assert_eq!(get_json(&app.supervisor, "/insights").await["turnaround"], expected);
    let page = app.supervisor.get_page("/insights").await;
    assert!(page.as_text().contains("3 days") && page.as_text().contains("66%"));
}
