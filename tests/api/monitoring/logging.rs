//! The JSON log.

use serde_json::{Value, json};

use crate::test_app::{POLICY_PATH, TestApp};

#[tokio::test]
async fn logs_json_with_request_id_and_without_query() {
    let app = TestApp::with_flags(&["--log-format=json", "--log-level=debug"]).await;
    app.sam.get("/policies?q=K73920481").await.expect_status(200);
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.run_sql("alter table endorsements add check (false)").await;
    let failed = app.sam.save_edit(&sam_lock.set_name("Doomed")).await.expect_status(500);

    let log = app.server.read_log();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let request_lines: Vec<Value> = lines
        .filter(|line| line["span"]["request_id"] == failed.get_header("x-request-id"))
        .collect();
    assert!(
        request_lines[0]["message"]
            .as_str()
            .unwrap()
            .contains("check constraint"),
        "{log}"
    );
    assert_eq!(
        (&request_lines[1]["status"], &request_lines[1]["route"]),
        (&json!(500), &json!("/api/v1/policies/{number}/endorsements"))
    );
    assert!(log.contains("\"route\":\"/api/v1/policies\"") && !log.contains("K73920481") && !log.contains(POLICY_PATH));
}
