//! Notes with a due date, and the tasks that a server creates.

use chrono::Days;
use serde_json::{Value, json};

use super::{UNKNOWN_ID, add_note, get_id, list_notes, post_note, receive_request};
use crate::{
    support::{Client, Response},
    test_app::{POLICY_PATH, TestApp, get_date_in_days, get_validation_errors},
};

pub(super) async fn complete_task(client: &Client, task: &Value) -> Response {
    client
        .call_api("POST", &format!("/notes/{}/completion", get_id(task)), "")
        .await
}

/// Creates a server's task with no assignee, and returns whether it is new. `request_id` is a SQL expression.
async fn create_system_task(app: &TestApp, kind: &str, request_id: &str, dedup_key: &str) -> bool {
    let call = format!("create_system_task(key, '{kind}', {request_id}, null, current_date - 2, '{dedup_key}')");
    app.run_sql(&format!("select to_json({call}) from policies")).await == [true]
}

async fn get_latest_note(client: &Client) -> Value {
    list_notes(client, "").await["notes"][0].take()
}

#[tokio::test]
async fn assigns_a_task_and_keeps_who_completed_it_first() {
    let app = TestApp::new().await;
    let due_on = get_date_in_days(3);
    for (spelling, assignee, expected_name) in [
        ("%Y-%m-%d", None, "sam"),
        ("%b %-d, %Y", Some("LINA"), "lina"),
        ("%Y年%-m月%-d日", Some(" Ada Kim "), "ada"),
    ] {
        let note = json!({ "text": "Ring back", "due_on": due_on.format(spelling).to_string(), "assignee": assignee });
        let task = add_note(&app.sam, &note).await;
        assert_eq!(task["due_on"], json!(due_on));
        assert_eq!(task["assignee"]["name"], expected_name);
        assert_eq!(task["is_overdue"], false);
    }

    let task = get_latest_note(&app.sam).await;
    let completed = complete_task(&app.lina, &task).await.expect_status(200).to_json();
    assert_eq!(completed["completed_by"]["name"], "lina");
    assert!(completed["completed_at"].is_string());
    assert_eq!(
        complete_task(&app.sam, &task).await.expect_status(200).to_json(),
        completed
    );

    let plain_note = add_note(&app.sam, &json!({ "text": "No date" })).await;
    assert_eq!(
        get_validation_errors(complete_task(&app.sam, &plain_note).await),
        [" not_a_task"]
    );
    complete_task(&app.sam, &json!({ "id": UNKNOWN_ID }))
        .await
        .expect_problem(404, "not_found");
}

#[tokio::test]
async fn rejects_an_invalid_task_with_its_cause() {
    let app = TestApp::new().await;
    let due_on = get_date_in_days(3).to_string();
    let sam = app.sam.with_header("idempotency-key", "before-the-leave");
    let lina_task = json!({ "text": "Ring back", "due_on": due_on, "assignee": "lina" });
    let first_response = add_note(&sam, &lina_task).await;
    app.run_sql("update users set disabled = true where name = 'lina'")
        .await;
    app.run_sql("update users set full_name = 'Ada Kim' where name = 'chen'")
        .await;
    assert_eq!(add_note(&sam, &lina_task).await, first_response);

    let past_date = (get_date_in_days(0) - Days::new(2)).to_string();
    for (due_on, assignee, expected) in [
        (past_date.as_str(), "", "due_on due_date_past"),
        ("2072-01-14", "", "due_on due_date_too_far"),
        ("Thursday", "", "due_on bad_date"),
        ("03/04/2030", "", "due_on ambiguous_date"),
        ("", "ada", "due_on required"),
        (due_on.as_str(), "nobody", "assignee no_such_assignee"),
        (due_on.as_str(), "command line", "assignee no_such_assignee"),
        (due_on.as_str(), "Ada Kim", "assignee no_such_assignee"),
        (due_on.as_str(), "lina", "assignee assignee_disabled"),
    ] {
        let note = json!({ "text": "Ring back", "due_on": due_on, "assignee": assignee });
        assert_eq!(get_validation_errors(post_note(&app.sam, &note).await), [expected]);
    }
    assert_eq!(list_notes(&app.sam, "").await["notes"], json!([first_response]));
    let suggestions = app.sam.get_page("/assignee-suggestions").await.expect_status(200);
    assert!(suggestions.as_text().contains("Sam Okafor") && !suggestions.as_text().contains("lina"));
}

#[tokio::test]
async fn completes_the_task_of_ended_coverage_by_a_supervisor_or_a_change_of_status() {
    let app = TestApp::new().await;
    assert!(create_system_task(&app, "coverage_ended", "null", "first").await);
    let task = get_latest_note(&app.sam).await;
    assert_eq!(task["text"], "The base coverage has ended. Review the policy’s status.");
    assert_eq!((&task["author"], &task["is_overdue"]), (&Value::Null, &json!(true)));
    let chinese_task = get_latest_note(&app.sam.with_header("accept-language", "zh-CN")).await;
    assert_eq!(chinese_task["text"], "主险的保险期间已届满，请核实保单状态。");

    complete_task(&app.sam, &task).await.expect_problem(403, "forbidden");
    complete_task(&app.supervisor, &task).await.expect_status(200);
    assert!(!create_system_task(&app, "coverage_ended", "null", "first").await);

    assert!(create_system_task(&app, "coverage_ended", "null", "second").await);
    app.supervisor.set_status("paid_up").await.expect_status(201);
    assert_eq!(get_latest_note(&app.sam).await["completed_at"], Value::Null);
    app.supervisor.set_status("matured").await.expect_status(201);
    let notes = list_notes(&app.sam, "").await["notes"].take();
    assert!(notes[0]["completed_at"].is_string());
    assert_eq!(notes[0]["completed_by"], Value::Null);
    assert_eq!(notes[1]["completed_by"]["name"], "ada");
}

#[tokio::test]
async fn the_task_of_a_failed_request_follows_that_request() {
    let app = TestApp::new().await;
    let request = receive_request(&app.sam, POLICY_PATH).await;
    let request_path = format!("/change-requests/{}", get_id(&request));
    app.run_sql("update change_requests set state = 'returned'").await;
    create_system_task(&app, "request_failed", "(select id from change_requests)", "1").await;
    let fragment = app.sam.get_page(&format!("{POLICY_PATH}/notes/fragment")).await;
    assert!(fragment.as_text().contains("could not be applied") && fragment.as_text().contains(&request_path));

    app.run_sql("update change_requests set assignee_id = (select id from users where name = 'lina')")
        .await;
    let task = get_latest_note(&app.sam).await;
    assert_eq!(
        (&task["assignee"]["name"], &task["completed_at"]),
        (&json!("lina"), &Value::Null)
    );

    let withdrawal_path = format!("{request_path}/withdrawal");
    app.supervisor
        .call_api("POST", &withdrawal_path, "")
        .await
        .expect_status(200);
    assert!(get_latest_note(&app.sam).await["completed_at"].is_string());
}
