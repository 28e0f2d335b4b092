//! Notes: their text, retries, pins, permanence and live updates.

mod tasks;
mod timeline;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::{
    support::{Client, Response, Socket},
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, get_date_in_days, get_validation_errors},
};

const UNKNOWN_ID: &str = "00000000-0000-4000-8000-000000000000";

async fn post_note(client: &Client, note: &Value) -> Response {
    client.post(&format!("{POLICY_PATH}/notes"), note).await
}

async fn add_note(client: &Client, note: &Value) -> Value {
    post_note(client, note).await.expect_status(201).to_json()
}

async fn list_notes(client: &Client, query: &str) -> Value {
    let response = client.get(&format!("{POLICY_PATH}/notes?{query}")).await;
    response.expect_status(200).to_json()
}

async fn set_pin(client: &Client, note: &Value, is_pinned: bool) -> Response {
    let path = format!("/notes/{}/pin", get_id(note));
    client
        .call_api("PUT", &path, json!({ "is_pinned": is_pinned }).to_string())
        .await
}

/// Logs a request as received on the policy at `policy_path`, and returns it.
async fn receive_request(client: &Client, policy_path: &str) -> Value {
    let request = json!({ "description": "Change of beneficiary" });
    let response = client.post(&format!("{policy_path}/change-requests"), &request).await;
    response.expect_status(201).to_json()
}

fn get_id(resource: &Value) -> &str {
    resource["id"].as_str().unwrap()
}

fn list_texts(page: &Value) -> Vec<&str> {
    let notes = page["notes"].as_array().unwrap();
    notes.iter().map(|note| note["text"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn adds_notes_without_a_lock_and_notifies_another_server() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let mut watcher = Socket::watch_policy(&app.lina.with_server(&second_server), POLICY_NUMBER).await;
    let lina_lock = app.lina.acquire_lock("basic").await;

    let note = add_note(&app.sam, &json!({ "text": " Rang twice.\r\n\r\n\t再打一次 \n" })).await;
    assert_eq!(note["text"], "Rang twice.\n\n\t再打一次");
    assert_eq!(note["author"], json!({ "name": "sam", "full_name": "Sam Okafor" }));
    assert_eq!(note["policy"], POLICY_NUMBER);
    assert_eq!(note["owner"], "Nora Lindqvist");
    assert_eq!(note["due_on"], Value::Null);
    watcher
        .wait_for_message("policy", |state| state["activity_version"] == 1)
        .await;
    assert_eq!(
        list_notes(&app.lina, "").await,
        json!({ "notes": [note], "next": null })
    );

    app.lina
        .save_edit(&lina_lock.set_name("Nora Lin"))
        .await
        .expect_status(201);
    let feed = app.admin.get("/endorsements").await.expect_status(200);
    assert!(!feed.as_text().contains("Rang twice"));
    for suffix in ["/summary", "/endorsements", "/endorsements/1"] {
        let printed_page = app
            .sam
            .get_page(&format!("{POLICY_PATH}{suffix}"))
            .await
            .expect_status(200);
        assert!(!printed_page.as_text().contains("Rang twice"), "{suffix}");
    }
}

#[tokio::test]
async fn pages_and_filters_notes() {
    let app = TestApp::new().await;
    let request = receive_request(&app.sam, POLICY_PATH).await;
    for (text, request_id) in [("a", None), ("b", Some(get_id(&request))), ("c", None)] {
        add_note(&app.sam, &json!({ "text": text, "request": request_id })).await;
    }

    let first_page = list_notes(&app.sam, "limit=2").await;
    assert_eq!(list_texts(&first_page), ["c", "b"]);
    add_note(&app.sam, &json!({ "text": "d" })).await;
    let last_page = list_notes(
        &app.sam,
        &format!("limit=2&after={}", first_page["next"].as_str().unwrap()),
    )
    .await;
    assert_eq!(list_texts(&last_page), ["a"]);
    assert_eq!(last_page["next"], Value::Null);

    let request_page = list_notes(&app.sam, &format!("request={}", get_id(&request))).await;
    assert_eq!(list_texts(&request_page), ["b"]);
    assert_eq!(request_page["notes"][0]["request_number"], request["number"]);
    for cursor in ["x", UNKNOWN_ID] {
        let response = app.sam.get(&format!("{POLICY_PATH}/notes?after={cursor}")).await;
        assert_eq!(get_validation_errors(response), ["after bad_cursor"]);
    }
}

#[tokio::test]
async fn rejects_an_invalid_note_with_its_cause() {
    let app = TestApp::new().await;
    let other_request = receive_request(&app.sam, &app.add_policy("US-OTHER").await).await;
    for (note, expected) in [
        (json!({}), "text required"),
        (json!({ "text": " \n\u{200B}" }), "text required"),
        (json!({ "text": "注".repeat(4001) }), "text too_long"),
        (json!({ "text": "a\0b" }), "text control_character"),
        (json!({ "text": "a", "author": "lina" }), "author unknown_field"),
        (
            json!({ "text": "a", "request": other_request["id"] }),
            "request no_such_request",
        ),
    ] {
        assert_eq!(get_validation_errors(post_note(&app.sam, &note).await), [expected]);
    }
    assert_eq!(list_notes(&app.sam, "").await["notes"], json!([]));

    let note = json!({ "text": "注".repeat(4000) });
    post_note(&Client::new(&app.server), &note)
        .await
        .expect_problem(401, "unauthenticated");
    app.sam
        .post("/policies/US-NONE/notes", &note)
        .await
        .expect_problem(404, "not_found");
    app.sam
        .get("/policies/US-NONE/notes")
        .await
        .expect_problem(404, "not_found");
    assert_eq!(add_note(&app.sam, &note).await["text"], note["text"]);
}

#[tokio::test]
async fn adds_one_note_for_each_idempotency_key() {
    let app = TestApp::new().await;
    let sam = app.sam.with_header("idempotency-key", "call-17");
    let note = json!({ "text": "Asked for a duplicate" });
    let notes = join_all((0..8).map(|_| add_note(&sam, &note))).await;
    assert!(notes.iter().all(|added| *added == notes[0]));

    let other_path = format!("{}/notes", app.add_policy("US-OTHER").await);
    for response in [
        post_note(&sam, &json!({ "text": "Another" })).await,
        sam.post(&other_path, &note).await,
    ] {
        assert_eq!(get_validation_errors(response), ["Idempotency-Key key_reused"]);
    }
    add_note(&app.lina.with_header("idempotency-key", "call-17"), &note).await;
    assert_eq!(list_texts(&list_notes(&app.sam, "").await).len(), 2);
}

#[tokio::test]
async fn pins_up_to_twenty_notes() {
    let app = TestApp::new().await;
    let mut notes = Vec::new();
    for index in 0..21 {
        notes.push(add_note(&app.sam, &json!({ "text": format!("Note {index}.") })).await);
    }
    for note in notes[..20].iter().chain([&notes[0]]) {
        assert_eq!(
            set_pin(&app.lina, note, true).await.expect_status(200).to_json()["is_pinned"],
            true
        );
    }
    let response = set_pin(&app.lina, &notes[20], true).await;
    assert_eq!(get_validation_errors(response), ["is_pinned too_many_pinned_notes"]);

    assert_eq!(
        set_pin(&app.sam, &notes[1], false).await.expect_status(200).to_json(),
        notes[1]
    );
    set_pin(&app.lina, &notes[20], true).await.expect_status(200);
    let page = app.sam.get_page(POLICY_PATH).await.expect_status(200);
    assert!(page.as_text().contains("Note 0.") && !page.as_text().contains("Note 1."));
    set_pin(&app.sam, &json!({ "id": UNKNOWN_ID }), true)
        .await
        .expect_problem(404, "not_found");
}

#[tokio::test]
async fn postgres_rejects_rewriting_and_deleting_notes() {
    let app = TestApp::new().await;
    add_note(&app.sam, &json!({ "text": "Permanent" })).await;
    let task = add_note(&app.sam, &json!({ "text": "Done", "due_on": get_date_in_days(2) })).await;
    tasks::complete_task(&app.lina, &task).await.expect_status(200);
    let notes = list_notes(&app.sam, "").await;

    for statement in [
        "update notes set text = 'Rewritten'",
        "update notes set author_id = 0",
        "update notes set created_at = now() - interval '1 day'",
        "update notes set policy = 'OTHER'",
        "update notes set due_on = current_date where due_on is null",
        "update notes set completed_by = 0 where due_on is not null",
        "update notes set completed_at = null, completed_by = null where due_on is not null",
        "delete from notes",
        "truncate notes",
    ] {
        let error = app.try_run_sql(statement).await.expect_err(statement);
        assert!(
            error.to_string().contains("the record is permanent"),
            "{statement}: {error}"
        );
    }
    assert_eq!(list_notes(&app.sam, "").await, notes);
}
