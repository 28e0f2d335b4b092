//! A client chooses its waiter id, which may equal the id of a lock.

use serde_json::json;

use crate::{
    support::{Client, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp},
};

async fn join_queue(client: &Client, waiter: &str) {
    let problem = client
        .request_lock(json!({ "sections": ["basic"], "waiter": waiter }))
        .await
        .expect_problem(423, "locked");
    assert!(problem["place"].is_u64());
}

#[tokio::test]
async fn expires_waiter_without_affecting_lock_with_same_id() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    let short_expiry = app
        .cli
        .start_server(&["serve", "--lock-expiry=400ms", "--heartbeat=100ms"]);
    join_queue(&app.sam.with_server(&short_expiry), lock.id()).await;
    join_queue(&app.lina.with_server(&short_expiry), lock.id()).await;

    app.wait_for_waiter_count(0).await;
    assert_eq!(app.list_holders().await, ["sam"]);
    assert_eq!(
        app.run_sql("select to_json(end_reason is null) from locks").await,
        [true]
    );
    app.sam.release_lock(lock.id()).await.expect_status(204);
    app.wait_for_empty_redis().await;
}

#[tokio::test]
async fn distinguishes_waiter_and_lock_with_same_id() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    join_queue(&app.sam, lock.id()).await;
    app.sam
        .call_api("DELETE", &format!("{POLICY_PATH}/waiters/{}", lock.id()), "")
        .await
        .expect_status(204);
    assert_eq!(app.list_holders().await, ["sam"]);
    app.wait_for_waiter_count(0).await;

    join_queue(&app.sam, lock.id()).await;
    app.admin.force_release(lock.id()).await.expect_status(204);
    app.sam
        .send_heartbeat(lock.id())
        .await
        .expect_problem(409, "lock_revoked");
    app.wait_for_waiter_count(1).await;
}

#[tokio::test]
async fn renews_waiter_on_socket_and_shortens_it_on_close() {
    let app = TestApp::with_flags(&["--lock-expiry=2m", "--heartbeat=1m", "--close-grace=200ms"]).await;
    let waiter = uuid::Uuid::new_v4().to_string();
    app.sam.acquire_lock("basic").await;
    join_queue(&app.lina, &waiter).await;

    let mut socket = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;
    assert_eq!(socket.send_heartbeat(&waiter, 0).await, "held");
    socket.stream.close(None).await.unwrap();
    app.wait_for_waiter_count(0).await;
}
