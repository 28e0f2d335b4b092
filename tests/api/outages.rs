//! Requests succeed while Redis is unavailable, and recover after a PostgreSQL outage.

use futures_util::future::join_all;
use serde_json::json;

use crate::{
    support::{Client, ConnectionKind, Socket},
    test_app::{Edit, POLICY_NUMBER, POLICY_PATH, SHORT_TIMEOUTS, TestApp, wait_until},
};

#[tokio::test]
async fn signs_in_and_saves_with_version_check_without_redis() {
    let mut app = TestApp::new().await;
    app.redis.kill_servers();
    let second_server = app.start_second_server();
    let sam = Client::create_session(&app.server, "sam").await;
    let lina = Client::create_session(&second_server, "lina").await;

    let rejected = sam.try_lock("basic").await;
    assert_eq!(rejected.get_header("retry-after"), "1");
    rejected.expect_problem(503, "locks_unavailable");
    assert_eq!(
        sam.get_page("/readyz").await.expect_status(200).to_json(),
        json!({ "postgres": "up", "redis": "down" })
    );
    assert!(
        sam.get_page(POLICY_PATH)
            .await
            .expect_status(200)
            .as_text()
            .contains("Locks are unavailable")
    );

    let mut watcher = Socket::watch_policy(&lina, POLICY_NUMBER).await;
    let edit = sam.read_section("basic").await;
    sam.save_edit(&edit.set_name("First")).await.expect_status(201);
    assert_eq!(
        lina.save_edit(&edit.set_name("Second"))
            .await
            .expect_problem(409, "version_conflict")["current"]["basic"]["data"]["owner"]["name"],
        "First"
    );
    assert_eq!(app.list_endorsements().await[0]["protection"], "version_check");
    watcher
        .wait_for_message("policy", |state| state["endorsements"] == 1)
        .await;

    app.redis.restart_killed_servers();
    watcher
        .wait_for_message("policy", |state| state["locks_available"] == true)
        .await;
    lina.save_edit(&lina.acquire_lock("basic").await.set_name("Second"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn commits_one_of_100_concurrent_saves_without_redis() {
    let mut app = TestApp::new().await;
    let second_server = app.start_second_server();
    app.redis.kill_servers();
    let clients = [app.sam.clone(), app.lina.with_server(&second_server)];
    let edit = app.sam.read_section("basic").await;

    let responses = join_all((0..100).map(async |index: usize| {
        clients[index % 2]
            .save_edit(&edit.set_name(&format!("Racer {index}")))
            .await
    }))
    .await;
    let winners: Vec<usize> = (0..100).filter(|index| responses[*index].status == 201).collect();
    assert_eq!(
        (
            winners.len(),
            responses.iter().filter(|response| response.status == 409).count()
        ),
        (1, 99)
    );
    assert_eq!(
        app.get_section("basic").await["data"]["owner"]["name"],
        format!("Racer {}", winners[0])
    );
}

#[tokio::test]
async fn keeps_locks_and_forced_release_working_without_redis() {
    let mut app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let lina_lock = app.lina.acquire_lock("coverage").await;
    let mut socket = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;
    app.redis.kill_servers();

    assert_eq!(socket.send_heartbeat(lina_lock.id(), 0).await, "held");
    let board = app.admin.get("/locks").await.expect_status(200).to_json();
    assert_eq!(
        [
            &board["locks_available"],
            &board["locks"][0]["confirmed"],
            &board["held"]
        ],
        [&json!(false), &json!(false), &json!(2)]
    );

    app.admin.force_release(lina_lock.id()).await.expect_status(204);
    assert_eq!(
        socket.send_heartbeat(lina_lock.id(), 0).await["lost"]["code"],
        "lock_revoked"
    );
    app.lina
        .save_edit(&lina_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_revoked");
    app.sam
        .save_edit(&sam_lock.set_name("Carried on"))
        .await
        .expect_status(201);
    assert_eq!(app.list_endorsements().await[0]["protection"], "lock");
}

#[tokio::test]
async fn detects_conflict_with_save_made_without_redis() {
    let mut app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.redis.kill_servers();

    app.lina
        .save_edit(&Edit {
            lock: None,
            ..sam_lock.set_name("Theirs")
        })
        .await
        .expect_status(201);
    app.sam
        .save_edit(&sam_lock.set_name("Mine"))
        .await
        .expect_problem(409, "version_conflict");
    app.sam
        .save_edit(&Edit {
            version: 2,
            ..sam_lock.set_name("Merged")
        })
        .await
        .expect_status(201);
}

#[tokio::test]
async fn reconciles_lease_after_lost_delete() {
    let app = TestApp::with_flags(SHORT_TIMEOUTS).await;
    let proxied = app.start_proxied_server();
    let sam_lock = app.sam.acquire_lock("basic").await;
    proxied.redis.disconnect();

    app.admin
        .with_server(&proxied.server)
        .force_release(sam_lock.id())
        .await
        .expect_status(204);
    wait_until(async || app.sam.send_heartbeat(sam_lock.id()).await.to_json()["code"] == "lock_revoked").await;
    app.lina.acquire_lock("basic").await;
}

#[tokio::test]
async fn tolerates_script_flush_and_killed_connections() {
    let app = TestApp::new().await;
    let admin_lock = app.admin.acquire_lock("coverage").await;
    for round in 0..10 {
        app.run_redis_command(if round % 2 == 0 {
            &["SCRIPT", "FLUSH"]
        } else {
            &["CLIENT", "KILL", "TYPE", "normal"]
        });
        let edit = async {
            app.sam
                .save_edit(&app.sam.acquire_lock("basic").await.set_name(&format!("Round {round}")))
                .await
                .expect_status(201)
        };
        let (_, heartbeats) = tokio::join!(
            edit,
            join_all((0..20).map(|_| app.admin.send_heartbeat(admin_lock.id())))
        );
        for heartbeat in heartbeats {
            heartbeat.expect_status(200);
        }
    }
    assert!(!app.server.read_log().contains("unavailable"));
}

#[tokio::test]
async fn reconnects_after_redis_timeout() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = app.sam.with_server(&proxied.server);
    let sam_lock = sam.acquire_lock("basic").await;

    proxied.redis.make_half_open(ConnectionKind::Command);
    sam.send_heartbeat(sam_lock.id())
        .await
        .expect_problem(503, "locks_unavailable");
    sam.wait_for_redis_state("up").await;
    sam.send_heartbeat(sam_lock.id()).await.expect_status(200);
}

#[tokio::test]
async fn treats_redis_out_of_memory_as_outage() {
    let app = TestApp::new().await;
    app.run_redis_command(&["CONFIG", "SET", "maxmemory", "1"]);
    app.sam.try_lock("basic").await.expect_problem(503, "locks_unavailable");
    app.sam
        .save_edit(&app.sam.read_section("basic").await.set_name("Saved anyway"))
        .await
        .expect_status(201);

    app.run_redis_command(&["CONFIG", "SET", "maxmemory", "0"]);
    app.sam.wait_for_redis_state("up").await;
    app.sam.acquire_lock("basic").await;
}

#[tokio::test]
async fn reports_postgres_outage_and_recovers() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = app.sam.with_server(&proxied.server);
    let sam_lock = sam.acquire_lock("basic").await.set_name("After the outage");

    proxied.postgres.disconnect();
    let (saved, readiness, page) = tokio::join!(
        sam.save_edit(&sam_lock),
        sam.get_page("/readyz"),
        sam.get_page(POLICY_PATH)
    );
    saved.expect_problem(503, "database_unavailable");
    readiness.expect_status(503);
    assert!(
        page.expect_status(503)
            .as_text()
            .contains("The database isn’t answering")
    );
    sam.get_page("/healthz").await.expect_status(200);

    proxied.postgres.clear_faults();
    wait_until(async || sam.save_edit(&sam_lock).await.status == 201).await;
}
