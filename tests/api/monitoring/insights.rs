//! How holds and waits are counted on the Insights page and the board.

use serde_json::{Value, json};
use uuid::Uuid;

use super::METRICS_FLAGS;
use crate::{
    support::Socket,
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, wait_until},
};

async fn get_insights(app: &TestApp) -> Value {
    app.supervisor.get("/insights").await.expect_status(200).to_json()
}

async fn get_total(app: &TestApp, field: &str) -> i64 {
    let insights = get_insights(app).await;
    insights["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|step| step[field].as_i64())
        .sum()
}

/// Makes the lock `id` resume with a start time of 60 s ago.
async fn backdate_lock(app: &TestApp, id: &str) {
    app.run_sql("update locks set started_at = now() - interval '60 seconds'")
        .await;
    app.flush_redis();
    app.sam.send_heartbeat(id).await.expect_status(200);
}

#[tokio::test]
async fn counts_one_hold_across_take_over() {
    let app = TestApp::new().await;
    let original = app.sam.acquire_lock("basic").await;
    backdate_lock(&app, original.id()).await;
    let successor = app
        .sam
        .acquire_lock_with("basic", json!({ "take_over": [original.id()] }))
        .await;
    app.sam
        .save_edit(&successor.set_name("Reloaded"))
        .await
        .expect_status(201);

    assert_eq!(get_total(&app, "holds").await, 1);
    assert!(get_total(&app, "held_ms").await >= 60_000);
}

#[tokio::test]
async fn does_not_recount_hold_time_after_resume() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    backdate_lock(&app, lock.id()).await;
    let mut socket = Socket::watch_policy(&app.sam, POLICY_NUMBER).await;
    assert_eq!(socket.send_heartbeat(lock.id(), u32::MAX).await, "idle");
    assert_eq!(socket.send_heartbeat(lock.id(), 0).await, "held");
    app.sam.release_lock(lock.id()).await.expect_status(204);

    assert_eq!(get_total(&app, "holds").await, 2);
    assert!((60_000..120_000).contains(&get_total(&app, "held_ms").await));
}

#[tokio::test]
async fn counts_cancelled_timed_out_and_expired_waits() {
    let app = TestApp::with_flags(&["--lock-expiry=2m", "--heartbeat=200ms", "--close-grace=200ms"]).await;
    app.sam.acquire_lock("basic").await;
    let cancelled = Uuid::new_v4();
    app.lina
        .request_lock(json!({ "sections": ["basic"], "waiter": cancelled }))
        .await
        .expect_status(423);
    app.admin
        .request_lock(json!({ "sections": ["basic"], "wait_ms": 300 }))
        .await
        .expect_status(423);
    for _ in 0..2 {
        app.lina
            .call_api("DELETE", &format!("{POLICY_PATH}/waiters/{cancelled}"), "")
            .await
            .expect_status(204);
    }
    assert_eq!(get_total(&app, "waits").await, 2);
    assert!(get_total(&app, "waited_ms").await >= 500);

    let expired = Uuid::new_v4().to_string();
    app.lina
        .request_lock(json!({ "sections": ["basic"], "waiter": expired }))
        .await
        .expect_status(423);
    let mut socket = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;
    socket.send_heartbeat(&expired, 0).await;
    socket.stream.close(None).await.unwrap();
    wait_until(async || get_total(&app, "abandoned_waits").await == 3).await;
    assert_eq!(get_insights(&app).await["policies"][0]["waits"], 3);
}

#[tokio::test]
async fn counts_review_locks_separately() {
    let app = TestApp::new().await;
    let review = app
        .supervisor
        .acquire_lock_with("basic", json!({ "mode": "review" }))
        .await;
    app.sam.acquire_lock("coverage").await;
    let board = app.supervisor.get("/locks").await.to_json();
    app.supervisor.release_lock(review.id()).await.expect_status(204);

    assert_eq!(get_total(&app, "holds").await, 0);
    assert_eq!(get_total(&app, "reviews").await, 1);
    assert_eq!(
        ["held", "holders", "review_count", "editor_count"].map(|field| board[field].clone()),
        [2, 2, 1, 1]
    );
}

#[tokio::test]
async fn counts_only_conflicting_section_of_rejected_request() {
    let app = TestApp::new().await;
    app.sam
        .post("/policies/UNKNOWN/locks", &json!({ "sections": ["basic"] }))
        .await
        .expect_status(404);
    app.sam.acquire_lock("coverage").await;
    app.lina
        .request_lock(json!({ "sections": ["basic", "coverage"] }))
        .await
        .expect_status(423);

    assert_eq!(get_total(&app, "holds").await, 0);
    assert_eq!(
        get_insights(&app).await["sections"],
        json!([{ "section": "coverage", "conflicts": 1, "waits": 0 }])
    );
}

#[tokio::test]
async fn aggregates_insights_across_servers() {
    let app = TestApp::with_flags(METRICS_FLAGS).await;
    app.run_contention_workload().await;
    let second_server = app.start_second_server();
    app.sam
        .with_server(&second_server)
        .save_edit(&app.sam.read_section("basic").await.set_name("Third"))
        .await
        .expect_status(201);
    drop(second_server);
    app.run_sql("insert into activity values (get_activity_bucket(now() - interval '3 days'), 100, 0, 0, 0, 0, 0)")
        .await;
    app.sam.get("/insights").await.expect_problem(403, "forbidden");
    app.sam.get_page("/insights").await.expect_status(403);
    app.supervisor
        .get("/insights?period=ever")
        .await
        .expect_problem(422, "invalid");

    for (period, saves) in [("hour", 3), ("day", 3), ("week", 103), ("month", 103)] {
        let insights = app
            .supervisor
            .get(&format!("/insights?period={period}"))
            .await
            .expect_status(200)
            .to_json();
        let sum_field = |field: &str| {
            insights["steps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|step| step[field].as_i64().unwrap())
                .sum::<i64>()
        };
        assert_eq!(
            ["saves", "conflicts", "waits", "holds"].map(sum_field),
            [saves, 3, 2, 4]
        );
        assert!(sum_field("held_ms") >= 200);
        let expected = json!({
            "policy": POLICY_NUMBER, "owner": "Third", "section": "basic", "conflicts": 2, "waits": 2,
        });
        assert_eq!(insights["policies"][0], expected);
        assert_eq!(
            insights["sections"][1],
            json!({ "section": "coverage", "conflicts": 1, "waits": 0 })
        );
    }
    assert!(
        app.supervisor
            .get_page("/insights")
            .await
            .expect_status(200)
            .as_text()
            .contains(POLICY_NUMBER)
    );
}
