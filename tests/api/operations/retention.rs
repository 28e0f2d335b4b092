//! Deletion of expired drafts, idempotency keys, sessions and lock records.

use serde_json::json;

use crate::{
    support::Client,
    test_app::{POLICY_PATH, TestApp, wait_until},
};

#[tokio::test]
async fn deletes_expired_rows_and_keeps_recent_rows() {
    let app = TestApp::new().await;
    for (index, sam) in [app.sam.clone(), app.lina.clone()].into_iter().enumerate() {
        let edit = sam.acquire_lock("basic").await;
        sam.with_header("idempotency-key", "once")
            .save_edit(&edit.set_name(&format!("Name {index}")))
            .await
            .expect_status(201);
        let draft = json!({ "base_version": 1, "data": sam.read_section("coverage").await.data }).to_string();
        assert!(
            sam.call_api("PUT", &format!("{POLICY_PATH}/drafts/coverage"), draft)
                .await
                .status
                < 300
        );
        Client::create_session(&app.server, ["sam", "lina"][index]).await;
    }
    app.sam.acquire_lock("coverage").await;
    let tables = [
        ("drafts", "updated_at"),
        ("idempotency_keys", "created_at"),
        ("sessions", "created_at"),
        ("locks", "ended_at"),
    ];
    let user_filter = "user_id = (select id from users where name = 'sam')";
    for (table, column) in tables {
        app.run_sql(&format!(
            "update {table} set {column} = {column} - interval '91 days' where {user_filter}"
        ))
        .await;
    }
    app.run_sql("update locks set id = ('00' || substr(id::text, 3))::uuid")
        .await;

    let _server = app.start_second_server();
    for ((table, _), expected_count) in tables.into_iter().zip([1, 1, 1, 2]) {
        wait_until(async || app.run_sql(&format!("select to_json(count(*)) from {table}")).await == [expected_count])
            .await;
    }
    assert_eq!(app.list_endorsements().await.len(), 2);
}
