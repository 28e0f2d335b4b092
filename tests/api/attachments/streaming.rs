//! The size limit, and uploads and downloads that are slow or interrupted.

use std::time::Duration;

use domain::api::MAX_ATTACHMENT_BYTES;
use nix::sys::signal::Signal;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use super::{CHUNK_BYTES, PNG, build_pdf, count_rows, list_attachments, try_upload, upload_attachment};
use crate::{
    support::Client,
    test_app::{POLICY_PATH, TestApp, get_validation_errors, wait_until},
};

const CHUNKED: &str = "transfer-encoding: chunked";
const READ_TIMEOUT: Duration = Duration::from_secs(20);
/// The server has 8 connections for requests, and admits 6 writes at once.
const SLOW_CLIENT_COUNT: usize = 10;

/// Connects as `client`, and sends a request's head with `extra_header`.
async fn send_head(client: &Client, method: &str, path: &str, extra_header: &str) -> TcpStream {
    let mut head = format!("{method} /api/v1{path} HTTP/1.1\r\nhost: localhost\r\n{extra_header}\r\n");
    for (name, value) in &client.headers {
        head += &format!("{name}: {value}\r\n");
    }
    let mut stream = TcpStream::connect(&client.address).await.unwrap();
    stream.write_all((head + "\r\n").as_bytes()).await.unwrap();
    stream
}

async fn start_upload(client: &Client, framing_header: &str) -> TcpStream {
    send_head(client, "POST", &format!("{POLICY_PATH}/attachments"), framing_header).await
}

/// Sends `bytes` as one chunk of a chunked body. An empty one ends the body.
async fn send_http_chunk(stream: &mut TcpStream, bytes: &[u8]) {
    let size_line = format!("{:x}\r\n", bytes.len());
    for part in [size_line.as_bytes(), bytes, b"\r\n"] {
        stream.write_all(part).await.unwrap();
    }
}

/// Reads until the response contains `expected`, and returns it. Panics if the connection ends or stalls first.
async fn read_until_text(stream: &mut TcpStream, expected: &str) -> String {
    let mut response = String::new();
    while !response.contains(expected) {
        let mut buffer = [0; 1024];
        let byte_count = timeout(READ_TIMEOUT, stream.read(&mut buffer)).await.unwrap().unwrap();
        assert!(byte_count > 0, "the response lacks {expected:?}: {response}");
        response += &String::from_utf8_lossy(&buffer[..byte_count]);
    }
    response
}

async fn wait_for_chunk_count(app: &TestApp, expected: usize) {
    wait_until(async || count_rows(app, "attachment_chunks").await == expected as u64).await;
}

#[tokio::test]
async fn accepts_20_megabytes_and_rejects_more_with_the_cause() {
    let app = TestApp::new().await;
    let oversized = build_pdf(21 << 20);
    let cause = "larger than the limit of 20 MB";

    // A declared size is rejected before any of the body is sent.
    let mut stream = start_upload(&app.sam, &format!("content-length: {}", MAX_ATTACHMENT_BYTES + 1)).await;
    assert!(read_until_text(&mut stream, cause).await.starts_with("HTTP/1.1 413"));

    // A client that sends the whole body before it reads still gets the response.
    let mut stream = start_upload(&app.sam, &format!("content-length: {}", oversized.len())).await;
    stream.write_all(&oversized).await.unwrap();
    read_until_text(&mut stream, cause).await;

    // An undeclared size is rejected before the body ends.
    let mut stream = start_upload(&app.sam, CHUNKED).await;
    send_http_chunk(&mut stream, &oversized).await;
    assert!(read_until_text(&mut stream, cause).await.starts_with("HTTP/1.1 413"));

    let response = try_upload(&app.sam, "", oversized.slice(8..MAX_ATTACHMENT_BYTES)).await;
    assert_eq!(get_validation_errors(response), ["file unsupported_file_type"]);
    assert_eq!(count_rows(&app, "attachment_chunks").await, 0);

    let largest = oversized.slice(..MAX_ATTACHMENT_BYTES);
    let path = upload_attachment(&app.sam, "", largest.clone()).await;
    assert!(app.lina.get(&path).await.body == largest);

    // Downloads that nobody reads hold no connection, and a withdrawal ends them.
    let mut downloads = Vec::new();
    for _ in 0..SLOW_CLIENT_COUNT {
        let mut stream = send_head(&app.sam, "GET", &path, "connection: close").await;
        read_until_text(&mut stream, "%PDF").await;
        downloads.push(stream);
    }
    let edit = app.sam.read_section("basic").await.set_name("Nora Lin");
    app.sam.save_edit(&edit).await.expect_status(201);
    let withdrawal = json!({ "reason": "Misfiled" });
    let response = app.supervisor.post(&format!("{path}/withdrawal"), &withdrawal).await;
    response.expect_status(200);
    let mut remainder = Vec::new();
    let read_remainder = timeout(READ_TIMEOUT, downloads[0].read_to_end(&mut remainder)).await;
    assert!(read_remainder.is_ok() && remainder.len() < MAX_ATTACHMENT_BYTES - CHUNK_BYTES);
}

#[tokio::test]
async fn holds_no_connection_for_slow_uploads_and_discards_interrupted_ones() {
    let app = TestApp::new().await;
    let pdf = build_pdf(CHUNK_BYTES + 100);
    let (first_part, last_part) = pdf.split_at(CHUNK_BYTES + 1);
    let mut streams = Vec::new();
    for _ in 0..SLOW_CLIENT_COUNT / 2 {
        let mut stream = start_upload(&app.sam, &format!("content-length: {}", pdf.len())).await;
        stream.write_all(first_part).await.unwrap();
        streams.push(stream);
        let mut stream = start_upload(&app.sam, CHUNKED).await;
        send_http_chunk(&mut stream, first_part).await;
        streams.push(stream);
    }
    wait_for_chunk_count(&app, SLOW_CLIENT_COUNT).await;

    let edit = app.sam.read_section("basic").await.set_name("Nora Lin");
    app.sam.save_edit(&edit).await.expect_status(201);
    assert_eq!(list_attachments(&app.sam, "").await.len(), 0);

    let mut resumed = streams.pop().unwrap();
    drop(streams);
    wait_for_chunk_count(&app, 1).await;
    assert_eq!(list_attachments(&app.sam, "").await.len(), 0);

    send_http_chunk(&mut resumed, last_part).await;
    send_http_chunk(&mut resumed, b"").await;
    read_until_text(&mut resumed, "HTTP/1.1 201").await;
    assert_eq!(list_attachments(&app.sam, "").await[0]["size"], pdf.len());
    assert_eq!(count_rows(&app, "attachment_uploads").await, 0);
}

#[tokio::test]
async fn deletes_abandoned_uploads_and_never_attaches_part_of_a_file() {
    let app = TestApp::new().await;
    upload_attachment(&app.sam, "", PNG).await;
    let pdf = build_pdf(CHUNK_BYTES + 1);
    let mut killed_server = app.start_second_server();
    let mut orphaned = start_upload(&app.sam.with_server(&killed_server), CHUNKED).await;
    let mut expired = start_upload(&app.sam, CHUNKED).await;
    send_http_chunk(&mut orphaned, &pdf).await;
    send_http_chunk(&mut expired, &pdf).await;
    wait_for_chunk_count(&app, 3).await;
    killed_server.stop_with_signal(Signal::SIGKILL);
    app.run_sql("update attachment_uploads set started_at = now() - interval '61 minutes'")
        .await;
    let mut recent = start_upload(&app.lina, CHUNKED).await;
    send_http_chunk(&mut recent, &pdf).await;
    wait_for_chunk_count(&app, 4).await;

    // A server deletes expired rows when it starts.
    let _server = app.start_second_server();
    wait_for_chunk_count(&app, 2).await;
    send_http_chunk(&mut expired, b"").await;
    read_until_text(&mut expired, "HTTP/1.1 408").await;

    // A user who is disabled during an upload attaches nothing.
    let disable = json!({ "disabled": true }).to_string();
    app.admin
        .call_api("PATCH", "/accounts/lina", disable)
        .await
        .expect_status(200);
    send_http_chunk(&mut recent, b"").await;
    read_until_text(&mut recent, "HTTP/1.1 401").await;
    assert_eq!(count_rows(&app, "attachment_chunks").await, 1);
    assert_eq!(list_attachments(&app.sam, "").await.len(), 1);
}
