//! Import updates that the approval rules hold.

use serde_json::{Value, json};

use crate::test_app::{POLICY_NUMBER, SentRequest, TestApp};

fn build_file(face_amount: u32) -> String {
    format!("Policy number,Plan,Sum insured\n{POLICY_NUMBER},Term 20,{face_amount}")
}

/// Runs `file` as a dry run and then for real. Returns the status of its one policy, and the codes of its findings.
async fn run_update(app: &TestApp, file: &str) -> (String, Vec<String>) {
    let dry_run_options = json!({ "update": true, "dry_run": true });
    let requests = list_requests(app).await;
    let (predicted_counts, _) = app.import_file(file.to_owned(), dry_run_options).await;
    assert_eq!(list_requests(app).await, requests);

    let (counts, findings) = app.import_file(file.to_owned(), json!({ "update": true })).await;
    assert_eq!(counts, predicted_counts);
    let status = counts.as_object().unwrap().keys().next().unwrap().clone();
    let codes = findings.iter().map(|finding| finding.replace("2  ", ""));
    (status, codes.collect())
}

async fn assert_update(app: &TestApp, file: &str, expected_status: &str, expected_codes: &[&str]) {
    let (status, codes) = run_update(app, file).await;
    assert_eq!(status, expected_status, "{codes:?}");
    assert_eq!(codes, expected_codes);
}

async fn list_requests(app: &TestApp) -> Vec<Value> {
    let page = app
        .supervisor
        .get("/change-requests")
        .await
        .expect_status(200)
        .to_json();
    page["requests"].as_array().unwrap().clone()
}

async fn get_only_request(app: &TestApp) -> SentRequest {
    let [request] = &list_requests(app).await[..] else {
        panic!("expected exactly one request")
    };
    SentRequest::from_json(request)
}

#[tokio::test]
async fn sends_a_held_update_for_approval_once() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let before = app.get_stored_policy(POLICY_NUMBER).await;
    let sent_codes = ["change_requested", "sent_for_approval"];
    let file = build_file(900_000);
    assert_update(&app, &file, "pending_approval", &sent_codes).await;
    assert_update(&app, &file, "pending_approval", &["change_requested", "already_sent"]).await;
    let corrected_file = build_file(500_000);
    assert_update(&app, &corrected_file, "refused", &["fields_in_open_request"]).await;

    let request = get_only_request(&app).await;
    request
        .decline_as(&app.supervisor, "return", "The form says 500,000")
        .await
        .expect_status(200);
    assert_update(&app, &file, "refused", &["request_returned"]).await;
    assert_update(&app, &corrected_file, "pending_approval", &sent_codes).await;
    assert_eq!(app.get_stored_policy(POLICY_NUMBER).await, before);

    let request = get_only_request(&app).await;
    request.approve_as(&app.supervisor).await.expect_status(200);
    assert_eq!(
        app.get_section("coverage").await["data"]["items"][0]["sum_insured"],
        "500000.00"
    );
    assert_update(&app, &corrected_file, "unchanged", &[]).await;
    let contact_file = format!("Policy number,Phone\n{POLICY_NUMBER},+1 503 555 0100");
    assert_update(&app, &contact_file, "updated", &["changed"]).await;
}

#[tokio::test]
async fn never_takes_equal_masks_for_the_same_identity_number() {
    let app = TestApp::with_approval_of(&["personal_details_change"]).await;
    let build_identity_file = |number: &str| format!("Policy number,Owner ID number\n{POLICY_NUMBER},{number}");
    assert_eq!(
        run_update(&app, &build_identity_file("A11110999")).await.0,
        "pending_approval"
    );
    assert_update(
        &app,
        &build_identity_file("B22220999"),
        "refused",
        &["fields_in_open_request"],
    )
    .await;
}

#[tokio::test]
async fn reports_a_held_update_on_the_command_line() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let directory = tempfile::tempdir().unwrap();
    let [file, report_file] = ["book.csv", "report.csv"].map(|name| directory.path().join(name).display().to_string());
    std::fs::write(&file, build_file(900_000)).unwrap();

    for (options, label, expected_counts) in [
        (
            &["--dry-run"][..],
            "Would send for approval",
            "Would update 0, Would send for approval 1",
        ),
        (&[], "Sent for approval", "Updated 0, Sent for approval 1"),
        (&[], "already_sent", "Updated 0, Sent for approval 1"),
    ] {
        let arguments = [&["import", &file, "--update", "--report", &report_file], options].concat();
        let output = app.cli.run_command(&arguments, "");
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains(expected_counts), "{output:?}");
        let report = std::fs::read_to_string(&report_file).unwrap();
        assert!(report.contains(label) && !report.contains("Updated"), "{report}");
    }
    let request = get_only_request(&app).await;
    request.approve_as(&app.supervisor).await.expect_status(200);
    assert_eq!(app.list_endorsements().await[0]["by"], "command line");
}

#[tokio::test]
async fn shows_a_held_update_on_the_page() {
    let app = TestApp::with_approval_of(&["coverage_change"]).await;
    let upload = app
        .admin
        .upload_file(build_file(900_000))
        .await
        .expect_status(201)
        .to_json();
    let start_response = app.admin.start_import(&upload, &json!({ "update": true })).await;
    let transfer = app.admin.wait_for_transfer(start_response).await;

    let path = format!("/transfers/{}", transfer["id"].as_str().unwrap());
    for (language, expected) in [("en", "Sent for approval as request no. 1"), ("zh-CN", "已提交复核")] {
        let page = app.admin.with_header("accept-language", language).get_page(&path).await;
        assert!(page.expect_status(200).as_text().contains(expected), "{expected}");
    }
}
