//! Long polls, which carry a socket's messages over HTTP.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    support::{Client, Response, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, get_validation_errors, wait_until},
};

/// Exceeds the server's limit, so such a poll returns early only if something changes.
const LONG_WAIT_MS: u32 = 60_000;

/// The state that a polling page sends with each request.
struct PollingPage {
    page_id: Uuid,
    watch: Value,
    digest: Value,
}

impl PollingPage {
    fn new(watch: Value) -> Self {
        Self {
            page_id: Uuid::new_v4(),
            watch,
            digest: Value::Null,
        }
    }

    fn for_policy() -> Self {
        Self::new(json!({ "watch_policy": POLICY_NUMBER }))
    }

    /// Posts the page's state, with the other fields of `request`.
    async fn post_poll(&self, client: &Client, mut request: Value) -> Response {
        request["page_id"] = self.page_id.to_string().into();
        request["watch"] = self.watch.clone();
        request["digest"] = self.digest.clone();
        client.post("/live/polls", &request).await
    }

    /// Sends a poll, and returns one object with the payload of each message under its kind.
    async fn send_poll(&mut self, client: &Client, request: Value) -> Value {
        let response = self.post_poll(client, request).await.expect_status(200).to_json();
        if !response["digest"].is_null() {
            self.digest = response["digest"].clone();
        }
        let mut payloads = serde_json::Map::new();
        for message in response["messages"].as_array().unwrap() {
            payloads.extend(message.as_object().unwrap().clone());
        }
        payloads.into()
    }

    /// Sends long polls until the messages of one satisfy `predicate`, and returns them. Panics after 15 s.
    async fn poll_until(&mut self, client: &Client, predicate: impl Fn(&Value) -> bool) -> Value {
        let request = json!({ "wait_ms": LONG_WAIT_MS });
        let mut messages = Value::Null;
        wait_until(async || {
            messages = self.send_poll(client, request.clone()).await;
            predicate(&messages)
        })
        .await;
        messages
    }

    /// Sends a heartbeat for `lock_id`, and returns its outcome.
    async fn send_heartbeat(&mut self, client: &Client, lock_id: &str) -> Value {
        let request = json!({ "messages": [{ "heartbeat": [{ "lock": lock_id, "idle_ms": 0 }] }] });
        self.send_poll(client, request).await["renewed"][0]["outcome"].take()
    }
}

async fn list_viewers(app: &TestApp) -> Value {
    app.admin.get(&format!("{POLICY_PATH}/locks")).await.to_json()["viewers"].take()
}

#[tokio::test]
async fn serves_one_page_from_any_server() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let lina_on_second_server = app.lina.with_server(&second_server);
    let mut page = PollingPage::for_policy();

    let messages = page.send_poll(&app.lina, json!({ "needs_welcome": true })).await;
    assert_eq!(messages["welcome"]["user"], "lina");
    assert_eq!(list_viewers(&app).await[0]["name"], "lina");
    wait_until(async || page.send_poll(&app.lina, json!({})).await == json!({})).await;
    assert_eq!(page.send_poll(&lina_on_second_server, json!({})).await, json!({}));

    let (messages, _) = tokio::join!(
        page.send_poll(&lina_on_second_server, json!({ "wait_ms": LONG_WAIT_MS })),
        app.sam.acquire_lock("basic"),
    );
    assert_eq!(messages["policy"]["locks"][0]["holder"], "sam");

    let lock = app.lina.acquire_lock("coverage").await;
    assert_eq!(page.send_heartbeat(&lina_on_second_server, lock.id()).await, "held");
    app.admin.force_release(lock.id()).await.expect_status(204);
    assert_eq!(page.send_heartbeat(&app.lina, lock.id()).await["lost"]["by"], "chen");

    let mut list_page = PollingPage::new(json!({ "watch_list": [POLICY_NUMBER, "NO-SUCH-POLICY"] }));
    let messages = list_page.poll_until(&app.lina, |_| true).await;
    assert_eq!(messages["list"][0]["holder"], "sam");
}

#[tokio::test]
async fn shortens_only_the_callers_leases_on_a_closing_poll() {
    let app = TestApp::with_flags(&["--lock-expiry=2m", "--heartbeat=1m", "--close-grace=200ms"]).await;
    let other_lock = app.sam.acquire_lock("basic").await;
    let own_lock = app.lina.acquire_lock("coverage").await;
    let mut page = PollingPage::for_policy();
    assert_eq!(page.send_heartbeat(&app.lina, own_lock.id()).await, "held");

    let request = json!({ "is_closing": true, "leases": [other_lock.id(), own_lock.id()] });
    page.send_poll(&app.lina, request).await;
    assert_eq!(list_viewers(&app).await, json!([]));
    wait_until(async || app.list_holders().await == ["sam"]).await;
}

#[tokio::test]
async fn ends_polls_on_demotion_and_sign_out() {
    let app = TestApp::new().await;
    let ada = Client::create_session(&app.server, "ada").await;
    let mut board_page = PollingPage::new(json!({ "watch_board": {} }));
    board_page
        .poll_until(&ada, |messages| messages["board"]["held"] == 0)
        .await;
    let demotion = json!({ "role": "agent" }).to_string();
    let (_, response) = tokio::join!(
        board_page.poll_until(&ada, |messages| messages["problem"]["code"] == "forbidden"),
        app.admin.call_api("PATCH", "/accounts/ada", demotion),
    );
    response.expect_status(200);

    let anonymous = Client::new(&app.server);
    let mut waiting_page = PollingPage::for_policy();
    let mut delayed_page = PollingPage::for_policy();
    waiting_page.send_poll(&ada, json!({})).await;
    delayed_page.send_poll(&ada, json!({})).await;
    // A page's id is no credential.
    let response = delayed_page.post_poll(&anonymous, json!({})).await;
    response.expect_problem(401, "unauthenticated");

    let (messages, _) = tokio::join!(
        waiting_page.poll_until(&ada, |messages| !messages["signed_out"].is_null()),
        ada.post_form("/sign-out", String::new()),
    );
    let expected = json!({ "signed_out": { "on_purpose": true } });
    assert_eq!(messages, expected);
    // The sign-out has deleted the browser's cookie.
    assert_eq!(delayed_page.send_poll(&anonymous, json!({})).await, expected);
    let response = delayed_page.post_poll(&ada, json!({})).await;
    response.expect_problem(401, "unauthenticated");
    assert_eq!(list_viewers(&app).await, json!([]));
}

#[tokio::test]
async fn shortens_no_lease_for_a_poll_of_a_session_that_has_ended() {
    let app = TestApp::with_flags(&["--lock-expiry=2m", "--heartbeat=1m", "--close-grace=200ms"]).await;
    let token_lock = app.sam.acquire_lock("basic").await;
    let session = Client::create_session(&app.server, "sam").await;
    let mut page = PollingPage::for_policy();
    page.send_poll(&session, json!({})).await;
    session.post_form("/sign-out", String::new()).await;
    let request = json!({ "leases": [token_lock.id()] });
    let messages = page.send_poll(&Client::new(&app.server), request).await;
    assert!(messages["signed_out"].is_object());

    // A lease that is shortened later also expires later.
    let later_lock = app.lina.acquire_lock("coverage").await;
    let request = json!({ "is_closing": true, "leases": [later_lock.id()] });
    PollingPage::for_policy().send_poll(&app.lina, request).await;
    wait_until(async || !app.list_holders().await.contains(&"lina".into())).await;
    assert_eq!(app.list_holders().await, ["sam"]);
}

#[tokio::test]
async fn counts_only_reported_input_as_session_activity() {
    let app = TestApp::with_flags(&["--heartbeat=200ms", "--lock-expiry=2m"]).await;
    let sam = Client::create_session(&app.server, "sam").await;
    let lock = sam.acquire_lock("basic").await;
    let mut page = PollingPage::for_policy();
    let is_session_idle = async || {
        let query = "select to_json(active_at < now() - interval '20 minutes') from sessions";
        app.run_sql(query).await == [true]
    };
    app.run_sql("update sessions set active_at = now() - interval '30 minutes'")
        .await;

    for _ in 0..5 {
        page.send_heartbeat(&sam, lock.id()).await;
        let request = json!({ "messages": [{ "here": { "gave_input": false } }], "wait_ms": LONG_WAIT_MS });
        page.send_poll(&sam, request).await;
    }
    assert!(is_session_idle().await);
    page.send_poll(&sam, json!({ "messages": [{ "here": { "gave_input": true } }] }))
        .await;
    wait_until(async || !is_session_idle().await).await;

    app.run_sql("update sessions set active_at = now() - interval '2 hours'")
        .await;
    wait_until(async || page.post_poll(&sam, json!({})).await.status == 401).await;
}

#[tokio::test]
async fn renews_leases_while_postgres_is_down() {
    let app = TestApp::new().await;
    let proxied = app.start_proxied_server();
    let sam = Client::create_session(&proxied.server, "sam").await;
    let lock = sam.acquire_lock("basic").await;
    let mut page = PollingPage::for_policy();
    assert_eq!(page.send_heartbeat(&sam, lock.id()).await, "held");

    proxied.postgres.disconnect();
    page.poll_until(&sam, |messages| messages["database_is_up"] == false)
        .await;
    wait_until(async || sam.get("/me").await.status == 503).await;
    assert_eq!(page.send_heartbeat(&sam, lock.id()).await, "held");

    proxied.postgres.clear_faults();
    let request = json!({ "database_status": "unavailable", "wait_ms": LONG_WAIT_MS });
    wait_until(async || page.send_poll(&sam, request.clone()).await["database_is_up"] == true).await;
}

#[tokio::test]
async fn rejects_invalid_and_cross_site_polls() {
    let app = TestApp::new().await;
    let page = PollingPage::for_policy();
    let messages = vec![json!({ "here": { "gave_input": false } }); 9];
    let leases = vec![Uuid::nil().to_string(); 4];
    for (request, expected) in [
        (json!({ "messages": messages }), "messages too_many"),
        (json!({ "leases": leases }), "leases too_many"),
        (json!({ "wait_ms": -1 }), "wait_ms malformed"),
    ] {
        let response = page.post_poll(&app.sam, request).await;
        assert_eq!(get_validation_errors(response), [expected]);
    }

    let session = Client::create_session(&app.server, "sam").await;
    let cross_site = session.with_header("sec-fetch-site", "cross-site");
    let response = page.post_poll(&cross_site, json!({})).await;
    response.expect_problem(403, "forbidden");
}

#[tokio::test]
async fn limits_the_sockets_and_polls_of_each_user() {
    let app = TestApp::new().await;
    let socket = Socket::watch_policy(&app.sam, POLICY_NUMBER).await;
    let mut page_count = 0;
    let response = loop {
        let response = PollingPage::new(Value::Null).post_poll(&app.sam, json!({})).await;
        if response.status != 200 || page_count > 2000 {
            break response;
        }
        page_count += 1;
    };
    let problem = response.expect_problem(429, "too_many_requests");
    assert!(problem["detail"].as_str().unwrap().contains("2000"));
    // The socket, the rejected page and its poll would have made 2,001.
    assert_eq!(page_count, 1998);
    assert_eq!(Socket::connect(&app.sam).await.err(), Some(429));

    Socket::watch_policy(&app.lina, POLICY_NUMBER).await;
    app.sam.acquire_lock("basic").await;
    drop(socket);
    wait_until(async || Socket::connect(&app.sam).await.is_ok()).await;
}
