//! Sessions, tokens, and cross-origin requests.

mod revoked_access;
mod sign_in_limits;

use serde_json::json;

use crate::{
    support::{Client, PASSWORD, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, SHORT_TIMEOUTS, TestApp, wait_until},
};

#[tokio::test]
async fn rejects_every_route_without_credentials() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    let anonymous = Client::new(&app.server);
    let document = anonymous.get("/openapi.json").await.expect_status(200).to_json();
    let substitute_parameter = |segment: &str| match segment {
        "{number}" => POLICY_NUMBER.to_owned(),
        "{section}" => "basic".to_owned(),
        _ if segment.starts_with('{') => lock.id().to_owned(),
        _ => segment.to_owned(),
    };
    let mut requests = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let path = path.split('/').map(substitute_parameter).collect::<Vec<_>>().join("/");
        for method in methods.as_object().unwrap().keys() {
            requests.push((method.to_uppercase(), path.clone()));
        }
    }
    assert!(requests.len() > 40);
    let pages = "/policies @ @/summary @/endorsements @/endorsements/1 /new-policy /drafts /board /insights /audit \
        /account /accounts /accounts/sam /transfers / /work /work/fragment /backlog /settings/calendar";

    for client in [
        anonymous.with_header("authorization", "Bearer pd_00"),
        anonymous.with_header("cookie", "policydesk=AAAAAAAAAAAAAAAAAAAAAA"),
        anonymous.clone(),
    ] {
        for (method, path) in &requests {
            client
                .call_api(method, path, "{}")
                .await
                .expect_problem(401, "unauthenticated");
        }
        for page in pages.replace('@', POLICY_PATH).split(' ') {
            assert!(
                client
                    .get_page(page)
                    .await
                    .expect_status(303)
                    .get_header("location")
                    .starts_with("/sign-in?next=")
            );
        }
        assert_eq!(Socket::connect(&client).await.err(), Some(401));
    }
}

#[tokio::test]
async fn stores_no_plaintext_password_token_or_cookie() {
    let app = TestApp::new().await;
    let sam = Client::create_session(&app.server, "SAM").await;
    assert_eq!(
        sam.get("/me").await.expect_status(200).to_json(),
        json!({ "name": "sam", "full_name": "Sam Okafor", "role": "agent" })
    );
    Client::new(&app.server)
        .sign_in("typed-my-password-here", "x")
        .await
        .expect_status(401);

    let mut stored = app.server.read_log();
    for table in ["users", "tokens", "sessions", "sign_in_attempts"] {
        stored += &json!(app.run_sql(&format!("select to_json({table}) from {table}")).await).to_string();
    }
    assert!(stored.contains("$argon2id$"));
    for secret in [
        PASSWORD,
        "typed-my-password-here",
        &app.sam.headers[0].1["Bearer pd_".len()..],
        &sam.headers[0].1["policydesk=".len()..],
    ] {
        assert!(
            !stored.contains(secret) && !stored.contains(&hex::encode(secret)),
            "{secret}"
        );
    }
}

#[tokio::test]
async fn throttles_failed_sign_ins_across_servers() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let clients = [Client::new(&app.server), Client::new(&second_server)];
    for attempt in 0..10 {
        clients[attempt % 2]
            .sign_in(["sam", "Sam"][attempt % 2], "wrong")
            .await
            .expect_status(401);
    }

    let throttled = clients[0].sign_in("sam", PASSWORD).await.expect_status(429);
    assert!(throttled.get_header("retry-after").parse::<u32>().unwrap() > 200);
    clients[0].sign_in("lina", PASSWORD).await.expect_status(303);
    app.run_sql("update sign_in_attempts set window_started_at = window_started_at - interval '5 minutes'")
        .await;
    clients[0].sign_in("sam", PASSWORD).await.expect_status(303);
}

#[tokio::test]
async fn revokes_session_sockets_and_locks_on_sign_out() {
    let app = TestApp::with_flags(&["--heartbeat=200ms", "--lock-expiry=2m"]).await;
    let second_server = app.start_second_server();
    let sam = Client::create_session(&app.server, "sam").await;
    let session_lock = sam.acquire_lock("basic").await;
    let token_lock = app.sam.acquire_lock("coverage").await;
    let mut socket = Socket::watch_policy(&sam.with_server(&second_server), POLICY_NUMBER).await;
    let expired_lock = sam.acquire_lock("beneficiaries").await;
    assert_eq!(socket.send_heartbeat(expired_lock.id(), u32::MAX).await, "idle");

    sam.post_form("/sign-out", String::new()).await.expect_status(303);
    sam.get("/me").await.expect_status(401);
    assert_eq!(socket.receive_message("signed_out").await["on_purpose"], true);
    wait_until(async || sam.with_server(&second_server).get("/me").await.status == 401).await;
    for lock in [session_lock, expired_lock] {
        app.sam
            .save_edit(&lock.set_name("Late"))
            .await
            .expect_problem(409, "lock_revoked");
    }
    app.lina.acquire_lock("basic").await;
    app.sam
        .save_edit(&token_lock.set_name("Term 25"))
        .await
        .expect_status(201);
}

#[tokio::test]
async fn rotates_session_id_on_sign_in() {
    let app = TestApp::new().await;
    let old_session = Client::create_session(&app.server, "lina").await;
    let cookie = old_session
        .sign_in("chen", PASSWORD)
        .await
        .expect_status(303)
        .get_cookie("policydesk")
        .to_owned();

    assert_ne!(cookie, old_session.headers[0].1);
    old_session.get("/me").await.expect_status(401);
}

#[tokio::test]
async fn extends_session_on_input_but_not_on_heartbeat() {
    let app = TestApp::with_flags(SHORT_TIMEOUTS).await;
    let sam = Client::create_session(&app.server, "sam").await;
    let sam_lock = sam.acquire_lock("basic").await;
    let mut socket = Socket::watch_policy(&sam, POLICY_NUMBER).await;
    let backdate_session = async || {
        app.run_sql("update sessions set active_at = now() - interval '59 minutes 57 seconds'")
            .await
    };
    let is_recently_active = async || {
        app.run_sql("select to_json(active_at > now() - interval '1 minute') from sessions")
            .await
            == [true]
    };

    backdate_session().await;
    wait_until(async || sam.get_page("/policies").await.status == 200 && is_recently_active().await).await;
    backdate_session().await;
    socket.send_message(&json!({ "here": { "gave_input": true } })).await;
    wait_until(is_recently_active).await;

    backdate_session().await;
    wait_until(async || sam.send_heartbeat(sam_lock.id()).await.status == 401).await;
    assert_eq!(socket.receive_message("signed_out").await["on_purpose"], false);
}

#[tokio::test]
async fn expires_session_after_absolute_lifetime() {
    let app = TestApp::new().await;
    let sam = Client::create_session(&app.server, "sam").await;
    app.run_sql("update sessions set created_at = now() - interval '12 hours'")
        .await;
    sam.get_page("/policies").await.expect_status(303);
}

#[tokio::test]
async fn rejects_save_when_user_is_disabled_before_commit() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = app.sam.with_server(&proxied.server);
    let sam_lock = sam.acquire_lock("basic").await.set_name("Parting shot");
    let mut commit = proxied.postgres.set_breakpoint(b"Parting shot");

    let (saved, ()) = tokio::join!(sam.save_edit(&sam_lock), async {
        commit.wait_until_reached().await;
        app.run_sql("update users set disabled = true where name = 'sam'").await;
        drop(commit);
    });
    saved.expect_problem(401, "unauthenticated");
    Client::new(&app.server)
        .sign_in("sam", PASSWORD)
        .await
        .expect_status(401);
    wait_until(async || app.sam.get("/me").await.status == 401).await;
}

#[tokio::test]
async fn rejects_cross_origin_posts_and_sockets() {
    let app = TestApp::new().await;
    let sam = Client::create_session(&app.server, "sam").await;
    let cross_origin = sam.with_header("origin", "https://other.example");

    cross_origin.try_lock("basic").await.expect_problem(403, "forbidden");
    sam.with_header("sec-fetch-site", "same-site")
        .try_lock("basic")
        .await
        .expect_problem(403, "forbidden");
    cross_origin
        .post_form("/sign-out", String::new())
        .await
        .expect_status(403);
    cross_origin.sign_in("sam", PASSWORD).await.expect_status(403);
    assert_eq!(Socket::connect(&cross_origin).await.err(), Some(403));
    assert_eq!(
        Socket::connect(&sam.with_header("origin", "null")).await.err(),
        Some(403)
    );

    let same_origin = sam.with_header("origin", &format!("http://{}", sam.address));
    assert!(Socket::connect(&same_origin).await.is_ok());
    same_origin.acquire_lock("basic").await;
}

#[tokio::test]
async fn sets_secure_cookie_off_loopback_and_rejects_external_redirects() {
    let app = TestApp::new().await;
    let anonymous = Client::new(&app.server);
    let remote = anonymous.with_header("host", "policydesk.example");
    for (client, is_secure) in [(&anonymous, false), (&remote, true)] {
        let response = client.sign_in("sam", PASSWORD).await.expect_status(303);
        let cookies: Vec<_> = response.headers.get_all("set-cookie").iter().collect();
        assert_eq!(cookies.len(), 2);
        for cookie in cookies {
            let cookie = cookie.to_str().unwrap();
            assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"));
            assert_eq!(cookie.ends_with("; Secure"), is_secure);
        }
    }

    for (next, expected) in [
        ("/board", "/board"),
        ("//other.example", "/work"),
        ("/%5Cother.example", "/work"),
        ("/%09/other.example", "/work"),
        ("https://other.example", "/work"),
    ] {
        let response = anonymous
            .sign_in(&format!("sam&next={next}"), PASSWORD)
            .await
            .expect_status(303);
        assert_eq!(response.get_header("location"), expected);
    }
}

#[tokio::test]
async fn revokes_locks_waits_and_sockets_of_disabled_user() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let sam = Client::create_session(&second_server, "sam").await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let lina_lock = app.lina.acquire_lock("coverage").await;
    let mut sockets = [
        Socket::watch_policy(&sam, POLICY_NUMBER).await,
        Socket::watch_policy(&app.sam, POLICY_NUMBER).await,
    ];

    let (wait_response, ()) = tokio::join!(
        sam.request_lock(json!({ "sections": ["coverage"], "wait_ms": 30_000 })),
        async {
            app.wait_for_waiter_count(1).await;
            assert!(app.cli.run_command(&["user", "disable", "Sam"], "").status.success());
            for socket in &mut sockets {
                socket.receive_message("signed_out").await;
            }
            app.lina.release_lock(lina_lock.id()).await.expect_status(204);
        }
    );
    wait_response.expect_problem(401, "unauthenticated");
    app.lina
        .release_lock(app.lina.acquire_lock("basic").await.id())
        .await
        .expect_status(204);

    assert!(app.cli.run_command(&["user", "enable", "sam"], "").status.success());
    app.sam
        .save_edit(&sam_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_revoked");
    sam.get("/me").await.expect_status(401);
}
