//! Mappings that are saved by name.

use serde_json::json;

use super::{INCOMPLETE_FILE, Upload, answer_questions};
use crate::test_app::{
    TestApp, get_validation_errors,
    imports::{HEADERS, build_row},
};

#[tokio::test]
async fn offers_a_saved_mapping_for_the_same_columns() {
    let app = TestApp::new().await;
    let first_upload = Upload::new(&app, INCOMPLETE_FILE).await;
    let mut mapping = first_upload.get_review().await["mapping"].take();
    answer_questions(&mut mapping);
    first_upload
        .run_import(json!({ "mapping": mapping, "save_as": " 核心/A ", "dry_run": true }))
        .await;
    let path = "/mappings/%E6%A0%B8%E5%BF%83%2FA";
    assert_eq!(app.admin.get(path).await.to_json(), mapping);

    // The same columns in another order and letter case.
    let file = "COUNTRY,policy no,Status,Issue date,Owner name,Frequency,Plan,Sum insured
US,N-1,ZC,01/02/2022,Di Roy,Annual,Term 20,5000";
    let upload = Upload::new(&app, file).await;
    assert_eq!(upload.get_review().await["saved_mappings"], json!(["核心/A"]));
    let run = upload.run_import(json!({ "saved_mapping": "核心/A" })).await;
    assert_eq!(run["import"]["saved_mapping"], "核心/A");
    assert_eq!(
        app.get_stored_policy("N-1").await["header"],
        json!(["US", "USD", "terminated", "2022-02-01"])
    );

    let other_upload = Upload::new(&app, INCOMPLETE_FILE.replace("Plan", "Product")).await;
    assert_eq!(other_upload.get_review().await["saved_mappings"], json!([]));
    for (name, expected_error) in [("核心/A", "save_as name_taken"), ("..", "save_as bad_mapping_name")] {
        let response = other_upload.change_import(json!({ "save_as": name })).await;
        assert_eq!(get_validation_errors(response), [expected_error]);
    }
    assert_eq!(app.admin.get(path).await.to_json(), mapping);

    for (method, path) in [("GET", "/mappings"), ("GET", path), ("PUT", path), ("DELETE", path)] {
        let response = app.supervisor.call_api(method, path, "{}").await;
        response.expect_problem(403, "forbidden");
    }
    app.admin.call_api("DELETE", path, "").await.expect_status(204);
    app.admin.get(path).await.expect_problem(404, "not_found");

    app.run_sql(
        "insert into saved_mappings select name, '{}', '{}' from generate_series(1, 200) as name
         returning to_json(name)",
    )
    .await;
    app.admin.call_api("PUT", "/mappings/1", "{}").await.expect_status(204);
    assert_eq!(
        get_validation_errors(app.admin.call_api("PUT", path, "{}").await),
        ["save_as too_many_mappings"]
    );
}

#[tokio::test]
async fn rejects_a_slow_change_that_would_erase_the_outcome_of_a_run() {
    let app = TestApp::new().await;
    let upload = Upload::new(&app, format!("{HEADERS}\n{}", build_row("N-1", "Di Roy"))).await;
    let blocker = app.block_trigger_event("before insert on saved_mappings").await;
    let run_meanwhile = async {
        app.wait_for_blocked_queries(1).await;
        let transfer = upload.run_import(json!({})).await;
        drop(blocker);
        transfer
    };
    let (response, transfer) = tokio::join!(upload.change_import(json!({ "save_as": "Core" })), run_meanwhile);

    assert_eq!(get_validation_errors(response), [" import_changed"]);
    let stored = app.admin.get(&format!("/transfers/{}", upload.id)).await.to_json();
    assert_eq!(stored["import"]["outcome"], transfer["import"]["outcome"]);
}
