//! Changing a policy's status.

use serde_json::json;

use crate::{
    support::Socket,
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, get_validation_errors},
};

#[tokio::test]
async fn requires_supervisor_reason_and_current_status() {
    let app = TestApp::new().await;
    let path = format!("{POLICY_PATH}/status");
    app.sam.set_status("lapsed").await.expect_problem(403, "forbidden");
    assert_eq!(
        get_validation_errors(
            app.supervisor
                .post(&path, &json!({ "status": "lapsed", "reason": " " }))
                .await
        ),
        ["reason required"]
    );
    assert_eq!(
        get_validation_errors(app.supervisor.set_status("in_force").await),
        ["status same_status"]
    );

    let changed = app.supervisor.set_status("lapsed").await.expect_status(201).to_json();
    assert_eq!(
        (&changed["number"], &changed["status"]),
        (&json!(1), &json!({ "before": "in_force", "after": "lapsed" }))
    );
    let stale = json!({ "status": "grace", "from": "in_force", "reason": "Late payment" });
    app.admin
        .post(&path, &stale)
        .await
        .expect_problem(409, "version_conflict");
    assert_eq!(app.sam.get(POLICY_PATH).await.to_json()["status"], "lapsed");
}

#[tokio::test]
async fn changes_status_despite_lock_and_notifies_other_server() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let edit = app.sam.acquire_lock("coverage").await;
    let mut socket = Socket::watch_policy(&app.sam.with_server(&second_server), POLICY_NUMBER).await;

    app.supervisor.set_status("terminated").await.expect_status(201);
    socket
        .wait_for_message("policy", |state| state["endorsements"] == 1)
        .await;
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&edit.set_name("Term 30")).await),
        ["coverage status_forbids_changes"]
    );

    app.supervisor.set_status("in_force").await.expect_status(201);
    app.sam.save_edit(&edit.set_name("Term 30")).await.expect_status(201);
}
