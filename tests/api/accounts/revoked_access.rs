//! A sign-out, a demotion or a suspension revokes access on every server.

use std::{path::Path, time::Duration};

use futures_util::StreamExt;
use serde_json::json;
use sqlx::{Connection, Executor, PgConnection, migrate::Migrator};

use crate::{
    support::{CliRunner, Client, Redis, Socket, Topology},
    test_app::{POLICY_NUMBER, TestApp, TestDatabase, wait_until},
};

async fn wait_until_closed(socket: &mut Socket) {
    let drain = async { while let Some(Ok(_message)) = socket.stream.next().await {} };
    tokio::time::timeout(Duration::from_secs(5), drain)
        .await
        .expect("the socket is still open after 5 s");
}

#[tokio::test]
async fn closes_socket_opened_with_stale_cached_role() {
    let app = TestApp::with_flags(&["--heartbeat=200ms", "--lock-expiry=2m"]).await;
    let mut connection = app.open_connection().await;
    // An SQL update publishes no event, so the cached role is stale until it expires. Whether it is still stale at the
    // reconnect depends on timing, so the scenario is repeated.
    for _ in 0..4 {
        connection
            .execute("update users set role = 'supervisor' where name = 'ada'")
            .await
            .unwrap();
        wait_until(async || app.supervisor.get("/locks").await.status == 200).await;
        let mut first_socket = Socket::connect(&app.supervisor).await.unwrap();
        connection
            .execute("update users set role = 'agent' where name = 'ada'")
            .await
            .unwrap();
        wait_until_closed(&mut first_socket).await;

        let mut second_socket = Socket::connect(&app.supervisor).await.unwrap();
        let had_cached_role = app.supervisor.get("/me").await.to_json()["role"] == "supervisor";
        if had_cached_role {
            wait_until_closed(&mut second_socket).await;
        }
        wait_until(async || app.supervisor.get("/locks").await.status == 403).await;
    }
}

#[tokio::test]
async fn denies_review_lock_to_supervisor_demoted_while_queued() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    let wait_for_review = app
        .supervisor
        .request_lock(json!({ "sections": ["basic"], "mode": "review", "wait_ms": 14_000 }));
    let demote = async {
        app.wait_for_waiter_count(1).await;
        app.admin
            .call_api("PATCH", "/accounts/ada", json!({ "role": "agent" }).to_string())
            .await
            .expect_status(200);
        app.sam.release_lock(lock.id()).await.expect_status(204);
    };
    let (response, ()) = tokio::join!(wait_for_review, demote);
    response.expect_problem(403, "forbidden");
    assert!(app.list_holders().await.is_empty());
}

#[tokio::test]
async fn defers_session_deletion_when_postgres_is_down() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = Client::create_session(&proxied.server, "sam").await;
    let lock = sam.acquire_lock("basic").await;
    let mut socket = Socket::watch_policy(&sam, POLICY_NUMBER).await;
    // Without Redis, no other server can complete the sign-out.
    proxied.redis.disconnect();
    proxied.postgres.disconnect();

    let response = sam.post_form("/sign-out", String::new()).await.expect_status(303);
    assert!(
        response
            .get_header("set-cookie")
            .starts_with("policydesk=; Path=/; Max-Age=0")
    );
    assert!(
        sam.get_page(response.get_header("location"))
            .await
            .expect_status(200)
            .as_text()
            .contains("You have signed out")
    );
    assert_eq!(socket.receive_message("signed_out").await["on_purpose"], true);

    proxied.postgres.clear_faults();
    wait_until(async || {
        let status = sam.get("/me").await.status;
        assert_ne!(status, 200);
        status == 401
    })
    .await;
    wait_until(async || {
        app.run_sql("select to_json(end_reason = 'signed_out' is true) from locks")
            .await
            == [true]
    })
    .await;
    app.sam
        .save_edit(&lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_revoked");
    assert!(app.run_sql("select to_json(user_id) from sessions").await.is_empty());
    assert_eq!(
        app.run_sql("select detail from audit where detail->>'outcome' = 'signed_out'")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn completes_failed_sign_out_on_another_server() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = Client::create_session(&app.server, "sam").await;
    let mut socket = Socket::watch_policy(&sam, POLICY_NUMBER).await;
    proxied.postgres.disconnect();

    sam.with_server(&proxied.server)
        .post_form("/sign-out", String::new())
        .await
        .expect_status(303);
    drop(proxied);
    assert_eq!(socket.receive_message("signed_out").await["on_purpose"], true);
    sam.get("/me").await.expect_status(401);
    wait_until(async || app.run_sql("select to_json(user_id) from sessions").await.is_empty()).await;
}

#[tokio::test]
async fn suspends_single_sign_on_tokens_14_days_after_upgrade() {
    let database = TestDatabase::create_empty();
    let mut connection = PgConnection::connect(&database.get_url()).await.unwrap();
    let migrator = Migrator::new(Path::new("migrations")).await.unwrap();
    migrator.run_to(4, &mut connection).await.unwrap();
    let insert_accounts = "
        insert into users (name, full_name, role, issuer, subject, created_at) values
            ('federated', 'Federated', 'agent', 'https://provider.example', '1', '2020-01-01'),
            ('local', 'Local', 'agent', null, null, '2020-01-01');
        insert into tokens (hash, label, user_id, created_at)
        select sha256(convert_to('token pd_' || name, 'UTF8')), '', id, created_at from accounts";
    connection.execute(insert_accounts).await.unwrap();

    let redis = Redis::start(Topology::Single);
    let server = CliRunner::with_stores(&database.get_url(), &redis.get_url()).start_server(&["serve"]);
    let federated = Client::with_token(&server, "pd_federated");
    federated.get("/me").await.expect_status(200);
    let mut socket = Socket::connect(&federated).await.unwrap();

    let advance_time = "update users set provider_confirmed_at = provider_confirmed_at - interval '14 days'";
    connection.execute(advance_time).await.unwrap();
    socket.receive_message("signed_out").await;
    wait_until(async || federated.get("/me").await.as_text().contains("suspended")).await;
    federated.get("/me").await.expect_problem(401, "unauthenticated");
    Client::with_token(&server, "pd_local")
        .get("/me")
        .await
        .expect_status(200);
}
