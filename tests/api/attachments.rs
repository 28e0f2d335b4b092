//! Attachments: their formats, names, headers, audit records, withdrawal and backup.

mod requests;
mod streaming;

use axum::body::Bytes;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    support::{CliRunner, Client, Response},
    test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, TestDatabase, get_validation_errors},
};

const CHUNK_BYTES: usize = 256 << 10;
const PNG: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR";
const JPEG: &[u8] = b"\xFF\xD8\xFF\xE0\0\x10JFIF\0";

/// Returns a file of `size` bytes with a PDF's signature. Its period is prime, so no two of its chunks are equal.
fn build_pdf(size: usize) -> Bytes {
    let pattern: Vec<u8> = (0..251).collect();
    let mut content = pattern.repeat(size.div_ceil(pattern.len()));
    content[..8].copy_from_slice(b"%PDF-1.7");
    content.truncate(size);
    content.into()
}

async fn try_upload(client: &Client, query: &str, content: impl Into<Bytes>) -> Response {
    let path = format!("{POLICY_PATH}/attachments?{query}");
    client.call_api("POST", &path, content).await
}

/// Attaches `content` to the example policy, and returns the attachment's path.
async fn upload_attachment(client: &Client, query: &str, content: impl Into<Bytes>) -> String {
    let attachment = try_upload(client, query, content).await.expect_status(201).to_json();
    format!("/attachments/{}", attachment["id"].as_str().unwrap())
}

async fn list_attachments(client: &Client, query: &str) -> Vec<Value> {
    let response = client.get(&format!("{POLICY_PATH}/attachments?{query}")).await;
    let list = response.expect_status(200).to_json();
    list["attachments"].as_array().unwrap().clone()
}

async fn list_audit_records(app: &TestApp, kind: &str) -> Vec<Value> {
    let response = app.supervisor.get(&format!("/audit?kind={kind}")).await;
    let page = response.expect_status(200).to_json();
    page["records"].as_array().unwrap().clone()
}

async fn count_rows(app: &TestApp, table: &str) -> u64 {
    let rows = app.run_sql(&format!("select to_json(count(*)) from {table}")).await;
    rows[0].as_u64().unwrap()
}

#[tokio::test]
async fn recognizes_formats_by_content_and_names_each_rejection() {
    let app = TestApp::new().await;
    let pdf = build_pdf(2 * CHUNK_BYTES + 1);
    for (query, content, expected) in [
        (
            "name=form.pdf&kind=Signed+form",
            &pdf[..],
            ["form.pdf", "signed_form", "application/pdf"],
        ),
        ("name=photo.png&kind=W-9", JPEG, ["photo.png.jpg", "W-9", "image/jpeg"]),
        ("", PNG, ["attachment.png", "other", "image/png"]),
    ] {
        let client = app.sam.with_header("content-type", "text/html");
        let path = upload_attachment(&client, query, content.to_vec()).await;
        let listed = &list_attachments(&app.lina, "").await[0];
        assert_eq!(
            json!([listed["name"], listed["kind"], listed["media_type"]]),
            json!(expected)
        );
        assert_eq!(listed["size"], content.len());
        assert_eq!(listed["sha256"], hex::encode(Sha256::digest(content)));
        assert_eq!(listed["uploaded_by"]["name"], "sam");

        let download = app.lina.get(&path).await;
        assert_eq!(download.get_header("content-type"), expected[2]);
        assert!(download.body == content);
    }

    let long_name = format!("name={}", "x".repeat(256));
    for (query, content, expected) in [
        (
            "name=form.pdf",
            &b"<html><!-- %PDF-1.7 -->"[..],
            "file unsupported_file_type",
        ),
        (
            "name=id.png",
            b"<svg xmlns='http://www.w3.org/2000/svg'/>",
            "file unsupported_file_type",
        ),
        ("name=form.pdf", b"", "file empty_file"),
        ("name=a%00.png", PNG, "name control_character"),
        (&long_name, PNG, "name too_long"),
    ] {
        let response = try_upload(&app.sam, query, content).await;
        assert_eq!(get_validation_errors(response), [expected]);
    }
    for method in ["POST", "GET"] {
        let response = app.sam.call_api(method, "/policies/NONE/attachments", PNG).await;
        response.expect_problem(404, "not_found");
    }
    assert_eq!(list_attachments(&app.sam, "").await.len(), 3);
    assert_eq!(count_rows(&app, "attachment_chunks").await, 5);
    assert_eq!(count_rows(&app, "attachment_uploads").await, 0);
}

#[tokio::test]
async fn serves_any_name_safely_and_forbids_scripts_and_caching() {
    let app = TestApp::new().await;
    let name = utf8_percent_encode("<b>申请\"; x=1\r\nSet-Cookie: a.html", NON_ALPHANUMERIC);
    let path = upload_attachment(&app.sam, &format!("name={name}"), build_pdf(100)).await;
    let file_names = "filename=\"_b_____ x_1 Set-Cookie_ a.html.pdf\"; \
        filename*=UTF-8''%3Cb%3E%E7%94%B3%E8%AF%B7%22%3B%20x%3D1%20Set-Cookie%3A%20a.html.pdf";

    for (query, disposition_type) in [("", "attachment"), ("?preview=true", "inline")] {
        let response = app.sam.get(&format!("{path}{query}")).await;
        for (name, expected) in [
            (
                "content-disposition",
                format!("{disposition_type}; {file_names}").as_str(),
            ),
            ("content-length", "100"),
            ("x-content-type-options", "nosniff"),
            ("cache-control", "private, no-store"),
            ("cross-origin-resource-policy", "same-origin"),
            ("set-cookie", ""),
        ] {
            assert_eq!(response.get_header(name), expected);
        }
        let policy = response.get_header("content-security-policy");
        assert!(policy.starts_with("sandbox; default-src 'none';") && !policy.contains("script"));
    }

    for page_path in [POLICY_PATH, &path, &format!("{POLICY_PATH}/attachments"), "/audit"] {
        let page = app.supervisor.get_page(page_path).await.expect_status(200);
        assert!(page.as_text().contains("&lt;b&gt;申请"), "{page_path}");
        assert!(!page.as_text().contains("<b>申请"), "{page_path}");
    }
}

#[tokio::test]
async fn authorizes_and_audits_every_download() {
    let app = TestApp::new().await;
    let path = upload_attachment(&app.sam, "name=id.png", PNG).await;
    let preview_path = format!("{path}?preview=true");

    let anonymous = Client::new(&app.server);
    for path in [&path, &preview_path, &format!("{POLICY_PATH}/attachments")] {
        anonymous.get(path).await.expect_problem(401, "unauthenticated");
    }
    try_upload(&anonymous, "", PNG)
        .await
        .expect_problem(401, "unauthenticated");
    for page_path in [&path, &format!("{POLICY_PATH}/attachments")] {
        anonymous.get_page(page_path).await.expect_status(303);
        app.sam.get_page(page_path).await.expect_status(200);
    }
    assert_eq!(list_audit_records(&app, "attachment_download").await.len(), 0);

    assert_eq!(app.sam.get(&path).await.status, 200);
    assert_eq!(app.lina.get(&preview_path).await.status, 200);
    let records = list_audit_records(&app, "attachment_download").await;
    let describe_record = |record: &Value| json!([record["by"], record["policy"], record["detail"]["preview"]]);
    assert_eq!(
        Value::from_iter(records.iter().map(describe_record)),
        json!([["lina", POLICY_NUMBER, true], ["sam", POLICY_NUMBER, false]])
    );
    let chinese = app.supervisor.with_header("accept-language", "zh-CN");
    let export = chinese
        .download_export(json!({ "subject": "audit", "format": "csv" }))
        .await;
    let export = String::from_utf8_lossy(&export);
    assert!(
        export.contains("调阅附件") && export.contains("预览 · id.png"),
        "{export}"
    );

    // Nothing is served if its audit record can't be stored.
    let reject_records = "alter table audit add check (kind <> 'attachment_download') not valid";
    app.run_sql(reject_records).await;
    app.sam.get(&path).await.expect_problem(500, "internal");

    let disable = json!({ "disabled": true }).to_string();
    app.admin
        .call_api("PATCH", "/accounts/lina", disable)
        .await
        .expect_status(200);
    app.lina.get(&path).await.expect_problem(401, "unauthenticated");
}

#[tokio::test]
async fn withdraws_once_with_a_reason_and_then_serves_nobody() {
    let app = TestApp::new().await;
    let path = upload_attachment(&app.sam, "name=id.png", PNG).await;
    let withdrawal_path = format!("{path}/withdrawal");
    let request = json!({ "reason": "Another customer's ID" });
    app.sam
        .post(&withdrawal_path, &request)
        .await
        .expect_problem(403, "forbidden");
    let response = app.supervisor.post(&withdrawal_path, &json!({ "reason": " " })).await;
    assert_eq!(get_validation_errors(response), ["reason required"]);

    for client in [&app.supervisor, &app.admin] {
        let attachment = client
            .post(&withdrawal_path, &request)
            .await
            .expect_status(200)
            .to_json();
        assert_eq!(attachment["withdrawal"]["user"]["name"], "ada");
    }
    let records = list_audit_records(&app, "attachment_withdrawal").await;
    assert_eq!(records.len(), 1);
    assert_eq!(records[0]["detail"]["reason"], request["reason"]);
    for client in [&app.sam, &app.supervisor, &app.admin] {
        let problem = client.get(&path).await.expect_problem(404, "not_found");
        assert_eq!(problem["detail"], "This attachment was withdrawn.");
    }
    assert_eq!(list_audit_records(&app, "attachment_download").await.len(), 0);

    assert_ne!(upload_attachment(&app.sam, "name=id.png", PNG).await, path);
    for statement in [
        "delete from attachments",
        "update attachments set name = 'other.png' where withdrawn_at is null",
        "update attachments set (withdrawn_at, withdrawn_by, withdrawal_reason) = (null, null, null)",
        "delete from attachment_chunks",
        "update attachment_chunks set bytes = ''",
    ] {
        assert!(app.try_run_sql(statement).await.is_err(), "{statement}");
    }
}

#[tokio::test]
async fn stores_one_attachment_for_retries_on_any_server() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let clients = [app.sam.clone(), app.sam.with_server(&second_server)];
    let pdf = build_pdf(CHUNK_BYTES + 1);
    let uploads = clients.iter().cycle().take(6);
    let uploads = uploads.map(|client| upload_attachment(client, "name=form.pdf", pdf.clone()));
    let mut paths = futures_util::future::join_all(uploads).await;
    paths.dedup();
    assert_eq!(paths.len(), 1);
    assert_eq!(count_rows(&app, "attachment_chunks").await, 2);

    // A scanner gives each file the same name.
    assert_ne!(
        upload_attachment(&app.sam, "name=form.pdf", build_pdf(100)).await,
        paths[0]
    );
}

#[tokio::test]
async fn restores_attachments_whole_from_a_backup() {
    let app = TestApp::new().await;
    let pdf = build_pdf(3 * CHUNK_BYTES + 17);
    let path = upload_attachment(&app.sam, "name=form.pdf", pdf.clone()).await;
    let withdrawn_path = upload_attachment(&app.sam, "", PNG).await;
    let withdrawal = json!({ "reason": "Misfiled" });
    let response = app
        .supervisor
        .post(&format!("{withdrawn_path}/withdrawal"), &withdrawal)
        .await;
    response.expect_status(200);

    let directory = tempfile::tempdir().unwrap();
    let backup_path = directory.path().join("backup.dump").display().to_string();
    let database = TestDatabase::create_empty();
    let cli = CliRunner::with_stores(&database.get_url(), &app.redis.get_url());
    for (cli, command) in [(&app.cli, "backup"), (&cli, "restore")] {
        let output = cli.run_command(&[command, &backup_path], "");
        assert!(output.status.success(), "{output:?}");
    }

    let server = cli.start_server(&["serve"]);
    let client = Client::with_token(&server, &cli.create_token("sam"));
    assert!(client.get(&path).await.body == pdf);
    client.get(&withdrawn_path).await.expect_problem(404, "not_found");
    assert_eq!(
        list_attachments(&client, "").await,
        list_attachments(&app.sam, "").await
    );
}
