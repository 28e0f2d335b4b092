//! A client that got no response can learn a save's outcome without causing its commit.

use serde_json::{Value, json};

use crate::{
    support::Client,
    test_app::{POLICY_PATH, TestApp, get_validation_errors},
};

async fn withdraw_save(client: &Client, key: &str) -> Value {
    client
        .call_api("POST", &format!("/saves/{key}/withdrawal"), "")
        .await
        .expect_status(200)
        .to_json()["saved"]
        .take()
}

#[tokio::test]
async fn never_commits_withdrawn_save() {
    let app = TestApp::new().await;
    let edit = app.sam.acquire_lock("coverage").await.set_name("Typo");
    for _ in 0..2 {
        assert_eq!(withdraw_save(&app.sam, "first").await, Value::Null);
    }

    assert_eq!(
        get_validation_errors(app.sam.with_header("idempotency-key", "first").save_edit(&edit).await),
        ["Idempotency-Key save_withdrawn"]
    );
    assert_eq!(app.list_endorsements().await.len(), 0);
    app.sam
        .with_header("idempotency-key", "second")
        .save_edit(&edit.set_name("Term 25"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn waits_for_pending_commit_and_reports_it_to_author() {
    let app = TestApp::new().await;
    let edit = app.sam.acquire_lock("coverage").await.set_name("Term 25");
    let client = app.sam.with_header("idempotency-key", "first");
    let blocker = app.block_trigger_event("after insert on endorsements").await;
    let withdraw = async {
        app.wait_for_blocked_queries(1).await;
        let unblock = async {
            app.wait_for_blocked_queries(2).await;
            drop(blocker);
        };
        tokio::join!(withdraw_save(&app.sam, "first"), unblock).0
    };

    let (saved, outcome) = tokio::join!(client.save_edit(&edit), withdraw);
    assert_eq!(outcome, saved.expect_status(201).to_json());
    assert_eq!(withdraw_save(&app.lina, "first").await, Value::Null);
}

#[tokio::test]
async fn ignores_draft_that_arrives_after_its_save() {
    let app = TestApp::new().await;
    let edit = app
        .sam
        .acquire_lock("basic")
        .await
        .set_field("/owner/identity/number", "k7382 0481");
    app.sam.save_edit(&edit).await.expect_status(201);
    let count_drafts_after = async |data: &Value| {
        let draft = json!({ "base_version": 1, "data": data }).to_string();
        app.sam
            .call_api("PUT", &format!("{POLICY_PATH}/drafts/basic"), draft)
            .await
            .expect_status(204);
        app.sam.get("/drafts").await.to_json()["drafts"]
            .as_array()
            .unwrap()
            .len()
    };

    assert_eq!(count_drafts_after(&edit.data).await, 0);
    assert_eq!(
        count_drafts_after(&edit.set_field("/owner/identity/number", "K78920481").data).await,
        1
    );
}
