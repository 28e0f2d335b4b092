//! The tasks for policies whose base coverage has ended.

use serde_json::{Value, json};

use crate::test_app::{
    POLICY_NUMBER, POLICY_PATH, TestApp,
    imports::{HEADERS, build_row},
    load_example_policy, wait_until,
};

/// Waits until the scan is between two passes.
async fn wait_for_pass(app: &TestApp) {
    let query = "select to_json(last_key = '' and next_batch_at > now()) from ended_coverage_scan";
    wait_until(async || app.run_sql(query).await == [true]).await;
}

/// Makes a pass due, and runs it on two new servers.
async fn run_pass(app: &TestApp) {
    app.run_sql("update ended_coverage_scan set next_batch_at = now()")
        .await;
    let _servers = [app.start_second_server(), app.start_second_server()];
    wait_for_pass(app).await;
}

async fn list_task_policies(app: &TestApp) -> Vec<Value> {
    app.run_sql(
        "select to_json(number) from notes join policies on key = policy
         where kind = 'coverage_ended' and assignee_id is null and due_on is not null order by number",
    )
    .await
}

#[tokio::test]
async fn creates_one_task_for_each_policy_and_end_date() {
    let app = TestApp::new().await;
    wait_for_pass(&app).await;
    // These sort first, so the ended policies are in a later batch.
    let rows: Vec<String> = (0..250)
        .map(|index| build_row(&format!("A-{index}"), "Ann Lee"))
        .collect();
    let file = format!("{HEADERS}\n{}", rows.join("\n"));
    assert_eq!(app.import_file(file, json!({})).await.0, json!({ "added": 250 }));
    for (number, status, ends_on) in [("B-1", "matured", "2024-05-08"), ("B-2", "in_force", "2092-05-08")] {
        let mut policy = load_example_policy();
        policy["number"] = number.into();
        policy["status"] = status.into();
        let items = policy["coverage"]["items"].as_array_mut().unwrap();
        items[0]["ends_on"] = ends_on.into();
        let mut ended_rider = items[0].clone();
        ended_rider["role"] = "rider".into();
        ended_rider["ends_on"] = "2023-05-08".into();
        items.insert(0, ended_rider);
        app.sam.post("/policies", &policy).await.expect_status(201);
    }
    let set_end_date = async |ends_on: &str| {
        let edit = app
            .sam
            .read_section("coverage")
            .await
            .set_field("/items/0/ends_on", ends_on);
        app.sam.save_edit(&edit).await.expect_status(201);
    };

    set_end_date("2024-05-08").await;
    run_pass(&app).await;
    assert_eq!(list_task_policies(&app).await, [POLICY_NUMBER]);
    assert_eq!(app.sam.get(POLICY_PATH).await.to_json()["status"], "in_force");

    let page = app.supervisor.get(&format!("{POLICY_PATH}/notes")).await.to_json();
    let completion_path = format!("/notes/{}/completion", page["notes"][0]["id"].as_str().unwrap());
    app.supervisor
        .call_api("POST", &completion_path, "")
        .await
        .expect_status(200);
    run_pass(&app).await;
    assert_eq!(list_task_policies(&app).await, [POLICY_NUMBER]);

    set_end_date("2025-05-08").await;
    run_pass(&app).await;
    assert_eq!(list_task_policies(&app).await, [POLICY_NUMBER; 2]);
}
