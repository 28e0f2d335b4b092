//! One test for each simpler protocol that would let a save commit under a superseded lock.

use serde_json::json;
use uuid::Uuid;

use crate::test_app::{Edit, TestApp};

#[tokio::test]
async fn rejects_superseded_lock_despite_current_version() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.flush_redis();
    let lina_lock = app.lina.acquire_lock("basic").await;

    assert_eq!(
        app.sam
            .save_edit(&sam_lock.set_name("Late"))
            .await
            .expect_problem(409, "lock_lost")["by"],
        "lina"
    );
    app.lina
        .save_edit(&lina_lock.set_name("In turn"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn rejects_save_after_forced_release() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.admin.force_release(sam_lock.id()).await.expect_status(204);

    let problem = app
        .sam
        .save_edit(&sam_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_revoked");
    assert_eq!(
        (&problem["by"], &problem["reason"]),
        (&json!("chen"), &json!("Customer on line 2"))
    );
    app.sam
        .send_heartbeat(sam_lock.id())
        .await
        .expect_problem(409, "lock_revoked");
    assert_eq!(app.get_section("basic").await["version"], 1);
}

#[tokio::test]
async fn preserves_forced_release_during_lock_registration() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let editor = Uuid::new_v4();
    let mut registration = proxied.postgres.set_breakpoint(editor.as_bytes());
    let sam = app.sam.with_server(&proxied.server);

    let (granted, forced) = tokio::join!(sam.acquire_lock_with("basic", json!({ "editor": editor })), async {
        registration.wait_until_reached().await;
        let id = app.admin.get("/locks").await.to_json()["locks"][0]["id"]
            .as_str()
            .unwrap()
            .to_owned();
        app.admin.force_release(&id).await.expect_status(204);
        drop(registration);
        id
    });

    assert_ne!(granted.id(), forced);
    sam.save_edit(
        &Edit {
            lock: Some(forced),
            ..granted
        }
        .set_name("Late"),
    )
    .await
    .expect_problem(409, "lock_revoked");
}

#[tokio::test]
async fn rejects_delayed_registration_after_later_grant() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let editor = Uuid::new_v4();
    let mut registration = proxied.postgres.set_breakpoint(editor.as_bytes());
    let sam = app.sam.with_server(&proxied.server);

    let (sam_response, lina_lock) = tokio::join!(
        sam.request_lock(json!({ "sections": ["basic"], "editor": editor })),
        async {
            registration.wait_until_reached().await;
            app.flush_redis();
            let lina_lock = app.lina.acquire_lock("basic").await;
            drop(registration);
            lina_lock
        }
    );

    sam_response.expect_problem(423, "locked");
    app.lina
        .save_edit(&lina_lock.set_name("In turn"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn rejects_resume_after_later_registration() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let editor = Uuid::new_v4();
    let sam = app.sam.with_server(&proxied.server);
    let sam_lock = sam.acquire_lock_with("basic", json!({ "editor": editor })).await;
    app.flush_redis();

    // The resume acquires its lease, and blocks before it registers. Meanwhile another editor acquires and releases the
    // section.
    let mut registration = proxied.postgres.set_breakpoint(editor.as_bytes());
    let (resumed, ()) = tokio::join!(sam.send_heartbeat(sam_lock.id()), async {
        registration.wait_until_reached().await;
        app.flush_redis();
        app.lina
            .release_lock(app.lina.acquire_lock("basic").await.id())
            .await
            .expect_status(204);
        drop(registration);
    });

    resumed.expect_problem(409, "lock_lost");
    sam.send_heartbeat(sam_lock.id()).await.expect_problem(409, "lock_lost");
    sam.save_edit(&sam_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_lost");
    assert!(app.list_holders().await.is_empty());
}

#[tokio::test]
async fn accepts_repeated_registration_with_same_fencing_token() {
    let app = TestApp::new().await;
    let editor = json!({ "editor": Uuid::new_v4() });
    let sam_lock = app.sam.acquire_lock_with("basic", editor.clone()).await;
    app.run_sql("update policies set fencing_tokens[1] = fencing_tokens[1] + 3600000")
        .await;

    app.flush_redis();
    app.sam.send_heartbeat(sam_lock.id()).await.expect_status(200);
    assert_eq!(app.sam.acquire_lock_with("basic", editor).await.id(), sam_lock.id());
    app.sam
        .save_edit(&sam_lock.set_name("Still mine"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn rejects_older_edit_lock_after_review_lock() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.flush_redis();
    app.supervisor
        .acquire_lock_with("basic", json!({ "mode": "review" }))
        .await;

    assert_eq!(
        app.sam
            .save_edit(&sam_lock.set_name("Late"))
            .await
            .expect_problem(409, "lock_lost")["by"],
        "ada"
    );
}

#[tokio::test]
async fn rejects_paused_commit_after_successor_lock() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = app.sam.with_server(&proxied.server);
    let sam_lock = sam.acquire_lock("basic").await.set_name("Paused");
    let mut commit = proxied.postgres.set_breakpoint(b"Paused");

    let (late_response, lina_lock) = tokio::join!(sam.save_edit(&sam_lock), async {
        commit.wait_until_reached().await;
        app.flush_redis();
        let lina_lock = app.lina.acquire_lock("basic").await;
        drop(commit);
        lina_lock
    });

    late_response.expect_problem(409, "lock_lost");
    app.lina
        .save_edit(&lina_lock.set_name("In turn"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn grants_locks_after_redis_clock_regression() {
    let app = TestApp::new().await;
    app.run_sql("update policies set fencing_tokens = '{9000000000000,9000000000000,9000000000000}'")
        .await;

    app.sam
        .save_edit(&app.sam.acquire_lock("basic").await.set_name("Locked"))
        .await
        .expect_status(201);
    app.flush_redis();
    app.sam
        .save_edit(&app.sam.read_section("coverage").await.set_name("No lock"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn registers_a_late_review_unless_the_section_has_a_valid_edit_lock() {
    let app = TestApp::new().await;
    let register_late_review = "
        select to_json(min_fencing_token is null) from register_locks(array[(
            select row(key, 'basic', gen_random_uuid(), 'review', 1, 0, gen_random_uuid(), null)::granted_lock
            from policies)])";
    let lock = app.sam.acquire_lock("basic").await;
    assert_eq!(app.run_sql(register_late_review).await, [false]);
    app.sam.save_edit(&lock.set_name("Ann Lee")).await.expect_status(201);
    assert_eq!(app.run_sql(register_late_review).await, [true]);
}
