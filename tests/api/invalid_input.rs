//! Invalid input gets a response that names the cause, and nothing is stored.

use futures_util::SinkExt;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::{
    support::Socket,
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, get_validation_errors, load_example_policy},
};

/// Returns the JSON pointer of `value` and of each value in it. `prefix` is the pointer of `value`.
fn list_json_pointers(value: &Value, prefix: String) -> Vec<String> {
    let mut pointers = Vec::new();
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                pointers.extend(list_json_pointers(field, format!("{prefix}/{name}")));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                pointers.extend(list_json_pointers(item, format!("{prefix}/{index}")));
            }
        }
        _ => {}
    }
    pointers.push(prefix);
    pointers
}

#[tokio::test]
async fn reports_path_of_each_invalid_policy_value() {
    let app = TestApp::new().await;
    let mut valid = load_example_policy();
    valid["number"] = "NEW-1".into();
    for pointer in list_json_pointers(&valid, String::new()) {
        for invalid_value in [
            json!("a\u{0}b"),
            json!("9".repeat(501)),
            json!(-1.5),
            json!([[]]),
            json!({ "colour": "red" }),
        ] {
            let mut policy = valid.clone();
            *policy.pointer_mut(&pointer).unwrap() = invalid_value;
            let error_paths = get_validation_errors(app.sam.post("/policies", &policy).await)
                .concat()
                .replace(['.', '['], "/")
                .replace(']', "");
            assert!(
                error_paths.contains(pointer.trim_start_matches('/')),
                "{pointer}: {error_paths}"
            );
        }
    }
    assert_eq!(app.run_sql("select to_json(count(*)) from policies").await, [1]);
}

#[tokio::test]
async fn rejects_malformed_and_oversized_bodies() {
    let app = TestApp::new().await;
    let lock = app.sam.acquire_lock("basic").await;
    let routes = [
        "/locks",
        "/endorsements",
        "/reveals",
        &format!("/locks/{}/forced-release", lock.id()),
    ]
    .map(|suffix| format!("{POLICY_PATH}{suffix}"));
    for route in routes.iter().map(String::as_str).chain(["/policies"]) {
        for body in [
            b"".to_vec(),
            b"{\"a".to_vec(),
            b"null".to_vec(),
            b"\xff\xfe".to_vec(),
            b"[".repeat(100_000),
        ] {
            assert!(
                get_validation_errors(app.admin.call_api("POST", route, body).await)[0].ends_with("malformed"),
                "{route}"
            );
        }
        assert_eq!(
            get_validation_errors(app.admin.post(route, &json!({ "colour": 1 })).await),
            ["colour unknown_field"]
        );
        let too_large = app.admin.call_api("POST", route, vec![b' '; 512 * 1024 + 1]).await;
        assert_eq!(too_large.expect_problem(413, "too_large")["limit"], 512 * 1024);
    }
    assert_eq!(app.list_holders().await, ["sam"]);
}

#[tokio::test]
async fn rejects_invalid_requests_with_error_codes() {
    let app = TestApp::new().await;
    assert_eq!(
        get_validation_errors(app.sam.request_lock(json!({ "sections": [] })).await),
        ["sections required"]
    );
    assert_eq!(
        get_validation_errors(app.sam.request_lock(json!({ "sections": ["basic", "basic"] })).await),
        ["sections repeated_section"]
    );
    assert_eq!(
        get_validation_errors(app.sam.try_lock("claims").await),
        ["sections[0] malformed"]
    );
    assert_eq!(
        get_validation_errors(
            app.sam
                .post(&format!("{POLICY_PATH}/endorsements"), &json!({ "changes": {} }))
                .await
        ),
        ["changes required"]
    );
    assert_eq!(
        get_validation_errors(app.sam.get("/policies?q=%00").await),
        ["q control_character"]
    );
    assert_eq!(
        get_validation_errors(app.admin.get("/locks?after=x").await),
        ["after bad_cursor"]
    );
    app.sam.get("/policies?after=x").await.expect_problem(422, "invalid");

    let edit = app.sam.read_section("beneficiaries").await;
    let entry = &edit.data["entries"][0];
    assert_eq!(
        get_validation_errors(
            app.sam
                .save_edit(&edit.set_field("/entries", json!([entry, entry])))
                .await
        ),
        ["beneficiaries.entries[1].id bad_row_id"]
    );
    assert_eq!(
        get_validation_errors(
            app.sam
                .save_edit(&edit.set_field("/entries", vec![json!({}); 101]))
                .await
        ),
        ["beneficiaries.entries too_many"]
    );
    let mut request = edit.set_name("Changed").to_request();
    request["reason"] = "\u{0}".into();
    assert_eq!(
        get_validation_errors(app.sam.post(&format!("{POLICY_PATH}/endorsements"), &request).await),
        ["reason control_character"]
    );

    for path in [
        "/policies/NONE",
        "/policies/%00",
        "/policies/%FF",
        "/policies/NONE/endorsements",
        "/nothing",
    ] {
        app.sam.get(path).await.expect_problem(404, "not_found");
    }
    app.sam
        .post("/policies/NONE/locks", &json!({ "sections": ["basic"] }))
        .await
        .expect_problem(404, "not_found");
    app.sam
        .send_heartbeat("not-an-id")
        .await
        .expect_problem(404, "not_found");
    app.sam
        .call_api("PUT", POLICY_PATH, "")
        .await
        .expect_problem(405, "method_not_allowed");
    app.sam.get("/live").await.expect_problem(422, "invalid");

    assert!(app.list_endorsements().await.is_empty());
    assert_eq!(app.admin.get("/locks").await.to_json()["held"], 0);
}

#[tokio::test]
async fn returns_problems_for_invalid_socket_messages() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let mut socket = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;

    let heartbeats = vec![json!({ "lock": sam_lock.id(), "idle_ms": 0 }); 4];
    let texts = [
        "{",
        "{\"dance\":1}",
        "{\"watch_policy\":\"a\\u0000\"}",
        &json!({ "heartbeat": heartbeats }).to_string(),
    ];
    for message in texts.map(Message::text).into_iter().chain([Message::binary(vec![0])]) {
        socket.stream.send(message).await.unwrap();
        assert_eq!(socket.receive_message("problem").await["code"], "invalid");
    }
    for idle_ms in [0, u32::MAX] {
        assert_eq!(
            socket.send_heartbeat(sam_lock.id(), idle_ms).await["lost"]["code"],
            "forbidden"
        );
    }
    socket.stream.send(Message::text(" ".repeat(9000))).await.unwrap();
    assert_eq!(socket.receive_message("problem").await["code"], "too_large");
    assert_eq!(app.list_holders().await, ["sam"]);
}
