//! Managing accounts and tokens.

use serde_json::{Value, json};

use crate::{
    support::{Client, PASSWORD, Response, Socket},
    test_app::{POLICY_NUMBER, TestApp, get_validation_errors, wait_until},
};

async fn patch_account(client: &Client, name: &str, change: Value) -> Response {
    client
        .call_api("PATCH", &format!("/accounts/{name}"), change.to_string())
        .await
}

#[tokio::test]
async fn restricts_account_changes_to_admins_and_audits_them() {
    let app = TestApp::new().await;
    let new_account = json!({ "name": "王芳", "role": "agent", "password": PASSWORD });
    app.supervisor
        .post("/accounts", &new_account)
        .await
        .expect_problem(403, "forbidden");
    patch_account(&app.sam, "sam", json!({ "role": "admin" }))
        .await
        .expect_problem(403, "forbidden");
    app.sam
        .post("/accounts/sam/tokens", &json!({}))
        .await
        .expect_problem(403, "forbidden");
    app.sam.get("/accounts/lina").await.expect_problem(403, "forbidden");
    app.admin
        .post("/accounts/command%20line/tokens", &json!({}))
        .await
        .expect_problem(404, "not_found");
    Client::new(&app.server)
        .sign_in("command+line", "")
        .await
        .expect_status(401);

    assert_eq!(
        get_validation_errors(patch_account(&app.admin, "sam", json!([null, "admin"])).await),
        [" wrong_type"]
    );
    app.admin.post("/accounts", &new_account).await.expect_status(201);
    assert_eq!(
        get_validation_errors(app.admin.post("/accounts", &new_account).await),
        ["name name_taken"]
    );
    assert_eq!(
        get_validation_errors(patch_account(&app.admin, "sam", json!({ "password": "short" })).await),
        ["password password_length"]
    );
    patch_account(
        &app.admin,
        "SAM",
        json!({ "role": "supervisor", "full_name": "Sam O." }),
    )
    .await
    .expect_status(200);
    let records = app.admin.get("/audit?person=chen&kind=account_change").await.to_json();
    let events: Vec<&Value> = records["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| &record["detail"]["event"])
        .collect();
    assert_eq!(events, ["renamed", "role_changed", "added"]);
}

#[tokio::test]
async fn keeps_last_admin_under_concurrent_removals() {
    let app = TestApp::new().await;
    for removal in [json!({ "role": "agent" }), json!({ "disabled": true })] {
        assert_eq!(
            get_validation_errors(patch_account(&app.admin, "chen", removal).await),
            [" last_admin"]
        );
    }
    assert!(!app.cli.run_command(&["user", "disable", "chen"], "").status.success());

    // Neither change commits until both have started, so each would still see the other admin.
    patch_account(&app.admin, "ada", json!({ "role": "admin" }))
        .await
        .expect_status(200);
    let blocker = app.block_trigger_event("after insert on audit").await;
    tokio::join!(
        patch_account(&app.admin, "ada", json!({ "role": "agent" })),
        patch_account(&app.supervisor, "chen", json!({ "disabled": true })),
        async {
            app.wait_for_blocked_queries(2).await;
            drop(blocker);
        }
    );
    assert_eq!(
        app.run_sql("select to_json(count(*)) from accounts where role = 'admin' and not disabled")
            .await,
        [1]
    );
}

#[tokio::test]
async fn revokes_locks_and_sockets_after_demotion_or_token_deletion() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let token = app
        .admin
        .post("/accounts/lina/tokens", &json!({ "label": "Billing" }))
        .await
        .expect_status(201)
        .to_json();
    let billing_client = Client::with_token(&second_server, token["secret"].as_str().unwrap());
    let ada = app.supervisor.with_server(&second_server);
    billing_client.acquire_lock("basic").await;
    app.lina.acquire_lock("coverage").await;
    ada.acquire_lock_with("beneficiaries", json!({ "mode": "review" }))
        .await;
    let mut socket = Socket::watch_policy(&billing_client, POLICY_NUMBER).await;
    assert!(
        !app.admin
            .get("/accounts/lina/tokens")
            .await
            .as_text()
            .contains("secret")
    );

    app.admin
        .call_api("DELETE", &format!("/accounts/lina/tokens/{}", token["id"]), "")
        .await
        .expect_status(204);
    patch_account(&app.admin, "ada", json!({ "role": "agent" }))
        .await
        .expect_status(200);
    socket.receive_message("signed_out").await;
    wait_until(async || billing_client.get("/me").await.status == 401 && ada.get("/locks").await.status == 403).await;
    assert_eq!(app.list_holders().await, ["lina"]);
    app.lina.get("/me").await.expect_status(200);
}

#[tokio::test]
async fn revokes_other_sessions_on_password_change_and_persists_language() {
    let app = TestApp::new().await;
    let current_session = Client::create_session(&app.server, "sam").await;
    let other_session = Client::create_session(&app.server, "sam").await;
    let change_password = async |current: &str| {
        current_session
            .call_api(
                "PUT",
                "/me/password",
                json!({ "current_password": current, "password": "another one" }).to_string(),
            )
            .await
    };
    assert_eq!(
        get_validation_errors(change_password("a guess").await),
        ["current_password not_your_password"]
    );
    change_password(PASSWORD).await.expect_status(204);
    other_session.get("/me").await.expect_status(401);
    current_session
        .post_form("/language", "language=zh-CN".to_owned())
        .await
        .expect_status(303);

    patch_account(&app.admin, "sam", json!({ "password": "reset by chen" }))
        .await
        .expect_status(200);
    current_session.get("/me").await.expect_status(401);
    let anonymous = Client::new(&app.server);
    anonymous.sign_in("sam", "another one").await.expect_status(401);
    let cookies = anonymous
        .sign_in("sam", "reset by chen")
        .await
        .expect_status(303)
        .headers;
    assert!(
        cookies
            .get_all("set-cookie")
            .iter()
            .any(|cookie| cookie.as_bytes().starts_with(b"policydesk-language=zh-CN"))
    );
}

#[tokio::test]
async fn rejects_account_change_with_stale_base_version() {
    let app = TestApp::new().await;
    let demoted = patch_account(&app.admin, "ada", json!({ "role": "agent", "base_version": 1 }))
        .await
        .expect_status(200)
        .to_json();
    assert_eq!(demoted["version"], 2);

    let stale = json!({ "role": "supervisor", "full_name": "Ada K.", "base_version": 1 });
    patch_account(&app.admin, "ada", stale)
        .await
        .expect_problem(409, "version_conflict");
    patch_account(
        &app.admin,
        "ada",
        json!({ "password": "a new password", "base_version": 2 }),
    )
    .await
    .expect_status(200);
    assert_eq!(app.admin.get("/accounts/ada").await.to_json(), demoted);
    assert_eq!(
        patch_account(&app.admin, "ada", json!({ "full_name": "Ada K." }))
            .await
            .expect_status(200)
            .to_json()["version"],
        3
    );
}

#[tokio::test]
async fn rejects_blank_full_name() {
    let app = TestApp::new().await;
    assert_eq!(
        get_validation_errors(patch_account(&app.admin, "ada", json!({ "full_name": " " })).await),
        ["full_name required"]
    );
}
