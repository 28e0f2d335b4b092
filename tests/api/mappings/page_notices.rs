//! What the page of an import says about its file, its saved mapping and its latest run.

use serde_json::json;

use super::{INCOMPLETE_FILE, Upload, answer_questions};
use crate::test_app::{
    TestApp,
    imports::{HEADERS, build_row},
};

#[tokio::test]
async fn marks_an_outcome_as_earlier_after_another_sheet_is_read() {
    let app = TestApp::new().await;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for name in ["East", "West"] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row(0, 0, HEADERS.split(',')).unwrap();
        let row = build_row(&format!("{name}-1"), "Ann");
        sheet.write_row(1, 0, row.split(',')).unwrap();
    }
    let upload = Upload::new(&app, workbook.save_to_buffer().unwrap()).await;
    upload.run_import(json!({})).await;
    let page = upload.get_page().await;
    assert!(page.contains("Finished") && !page.contains("earlier run"));

    let response = upload.change_import(json!({ "sheet": "West" })).await;
    response.expect_status(200);
    let page = upload.get_page().await;
    assert!(!page.contains("Finished") && page.contains("earlier run"));

    upload.run_import(json!({})).await;
    let page = upload.get_page().await;
    assert!(page.contains("Finished") && !page.contains("earlier run"));
}

#[tokio::test]
async fn does_not_offer_a_saved_mapping_that_is_in_use_with_changes() {
    let app = TestApp::new().await;
    let first_upload = Upload::new(&app, INCOMPLETE_FILE).await;
    let mut mapping = first_upload.get_review().await["mapping"].take();
    answer_questions(&mut mapping);
    let change = json!({ "mapping": mapping, "save_as": "Core" });
    first_upload.change_import(change).await.expect_status(200);

    let upload = Upload::new(&app, INCOMPLETE_FILE.replace("ZC", "ZD")).await;
    assert!(upload.get_page().await.contains("Use this mapping"));
    let response = upload.change_import(json!({ "saved_mapping": "Core" })).await;
    response.expect_status(200);
    for code in ["lapsed", "grace"] {
        mapping["columns"][2]["codes"]["ZD"] = code.into();
        upload.run_import(json!({ "mapping": mapping, "dry_run": true })).await;
        let page = upload.get_page().await;
        assert!(!page.contains("Use this mapping") && page.contains("“Core” with your changes"));
    }

    let response = upload.change_import(json!({ "save_as": "Core" })).await;
    assert!(response.expect_status(200).to_json()["edited_mapping"].is_null());
    assert!(upload.get_page().await.contains("This mapping is saved as “Core”"));
}

#[tokio::test]
async fn lists_options_by_label_and_says_that_a_file_has_no_headers() {
    let app = TestApp::new().await;
    let row = build_row("N-1", "Ann").replace("Active", "ZZ");
    let upload = Upload::new(&app, format!("{HEADERS}\n{row}")).await;
    let client = app.admin.with_header("accept-language", "zh-CN");
    let response = client.start_import(&upload.transfer, &json!({})).await;
    let transfer = client.wait_for_transfer(response).await;
    let cause = transfer["import"]["outcome"]["findings"][0]["cause"].as_str().unwrap();
    assert!(cause.contains("宽限") && !cause.contains("in_force"), "{cause}");

    let response = upload.change_import(json!({ "header_row": 0 })).await;
    response.expect_status(200);
    assert!(upload.get_page().await.contains("Rows: 2, with no headers"));
}
