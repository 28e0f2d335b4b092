//! Hand-over requests, nudges, presence, and live updates of the policy list.

use serde_json::json;

use crate::{
    support::{Client, Response, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, SHORT_TIMEOUTS, TestApp, get_validation_errors},
};

impl Client {
    async fn post_lock_message(&self, lock: &str, route: &str, message: &str) -> Response {
        self.post(
            &format!("{POLICY_PATH}/locks/{lock}/{route}"),
            &json!({ "message": message }),
        )
        .await
    }
}

#[tokio::test]
async fn delivers_holder_request_and_decline_only_to_participants() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let sam_lock = app.sam.acquire_lock("basic").await;
    let mut holder = Socket::watch_policy(&app.sam.with_server(&second_server), POLICY_NUMBER).await;
    let mut requester = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;

    app.lina
        .post_lock_message(sam_lock.id(), "hand-over-request", "客户在等 \"now\"")
        .await
        .expect_status(204);
    holder
        .wait_for_message("policy", |state| state["asks"][0]["message"] == "客户在等 \"now\"")
        .await;
    assert_eq!(
        app.admin.get(&format!("{POLICY_PATH}/locks")).await.to_json()["asks"],
        json!([])
    );
    assert!(!app.admin.get_page(POLICY_PATH).await.as_text().contains("客户在等"));

    app.lina
        .post_lock_message(sam_lock.id(), "not-yet", "")
        .await
        .expect_problem(404, "not_found");
    app.sam
        .post_lock_message(sam_lock.id(), "not-yet", "")
        .await
        .expect_status(204);
    requester
        .wait_for_message("policy", |state| state["asks"][0]["declined"] == true)
        .await;
    app.sam.save_edit(&sam_lock.set_name("Done")).await.expect_status(201);
    app.admin
        .post_lock_message(sam_lock.id(), "nudge", "")
        .await
        .expect_problem(404, "not_found");
}

#[tokio::test]
async fn limits_holder_requests_and_nudges() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.lina
        .post_lock_message(sam_lock.id(), "nudge", "")
        .await
        .expect_problem(403, "forbidden");
    assert_eq!(
        get_validation_errors(
            app.lina
                .post_lock_message(sam_lock.id(), "hand-over-request", &"字".repeat(201))
                .await
        ),
        ["message too_long"]
    );

    for (requester, route) in [(&app.lina, "hand-over-request"), (&app.supervisor, "nudge")] {
        requester
            .post_lock_message(sam_lock.id(), route, "")
            .await
            .expect_status(204);
        app.sam
            .post_lock_message(sam_lock.id(), "not-yet", "")
            .await
            .expect_status(204);
        let repeated = requester.post_lock_message(sam_lock.id(), route, "").await;
        assert!((1..=30).contains(&repeated.get_header("retry-after").parse::<u32>().unwrap()));
        repeated.expect_problem(429, "too_many_requests");
    }
}

#[tokio::test]
async fn removes_presence_after_disconnect_or_server_crash() {
    let app = TestApp::with_flags(SHORT_TIMEOUTS).await;
    let mut killed_server = app.start_second_server();
    let mut watcher = Socket::connect(&app.supervisor).await.unwrap();
    watcher.send_message(&json!({ "watch_policy": POLICY_NUMBER })).await;
    let is_viewing = |state: &serde_json::Value, name: &str| {
        state["viewers"]
            .as_array()
            .unwrap()
            .iter()
            .any(|viewer| viewer["name"] == name)
    };

    let sam_socket = Socket::watch_policy(&app.sam, POLICY_NUMBER).await;
    let _lina_socket = Socket::watch_policy(&app.lina.with_server(&killed_server), POLICY_NUMBER).await;
    watcher
        .wait_for_message("policy", |state| is_viewing(state, "sam") && is_viewing(state, "lina"))
        .await;
    drop(sam_socket);
    killed_server.stop_with_signal(nix::sys::signal::SIGKILL);
    watcher
        .wait_for_message("policy", |state| {
            !is_viewing(state, "sam") && !is_viewing(state, "lina")
        })
        .await;
    drop(watcher);
    app.wait_for_empty_redis().await;
}

#[tokio::test]
async fn streams_lock_holders_to_list_watcher() {
    let app = TestApp::new().await;
    let mut list = Socket::connect(&app.lina).await.unwrap();
    list.send_message(&json!({ "watch_list": vec![POLICY_NUMBER; 51] }))
        .await;
    assert_eq!(list.receive_message("problem").await["errors"][0]["code"], "too_many");
    list.send_message(&json!({ "watch_list": [POLICY_NUMBER, "NONE"] }))
        .await;
    assert_eq!(list.receive_message("list").await, json!([]));

    let sam_lock = app.sam.acquire_lock("basic").await;
    assert_eq!(list.receive_message("list").await[0]["holder"], "sam");
    app.sam.release_lock(sam_lock.id()).await.expect_status(204);
    list.wait_for_message("list", |locks| *locks == json!([])).await;
}
