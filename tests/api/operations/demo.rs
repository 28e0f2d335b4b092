//! The demo's sample work. Its public password never protects real data, and is never accepted from another host.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::{
    support::{CliRunner, Client, Redis, Topology},
    test_app::{TestApp, TestDatabase, imports, wait_until},
};

#[tokio::test]
async fn rejects_demo_on_database_with_policies() {
    let app = TestApp::new().await;
    let database = TestDatabase::create_empty();
    let cli = CliRunner::with_stores(&database.get_url(), &app.redis.get_url());
    let server = cli.start_server(&["serve"]);
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("policies.csv");
    std::fs::write(
        &file,
        format!("{}\n{}\n", imports::HEADERS, imports::build_row("US-1", "Ada Okoro")),
    )
    .unwrap();
    assert!(
        cli.run_command(&["import", file.to_str().unwrap()], "")
            .status
            .success()
    );

    let mut demo = cli
        .build_command(&["demo", "--listen=127.0.0.1:0", "--policies=2"])
        .spawn()
        .unwrap();
    let mut first_byte = [0];
    let printed_byte_count = demo.stdout.take().unwrap().read(&mut first_byte).unwrap();
    if printed_byte_count > 0 {
        demo.kill().unwrap();
    }
    let error = String::from_utf8(demo.wait_with_output().unwrap().stderr).unwrap();
    assert!(error.contains("in real use"), "{error}");
    assert!(
        Client::new(&server)
            .get_page("/sign-in")
            .await
            .as_text()
            .contains("no accounts yet")
    );
}

#[tokio::test]
async fn serves_demo_database_only_to_direct_loopback_requests() {
    let database = TestDatabase::create_empty();
    let redis = Redis::start(Topology::Single);
    let cli = CliRunner::with_stores(&database.get_url(), &redis.get_url());
    let earlier_server = cli.start_server(&["serve", "--trusted-proxies=127.0.0.1"]);
    let demo = cli.start_server(&["demo", "--policies=2"]);
    let later_server = cli.start_server(&["serve"]);
    let proxied = Client::new(&earlier_server).with_header("x-forwarded-for", "203.0.113.9");
    wait_until(async || proxied.get_page("/sign-in").await.status == 403).await;

    for server in [&demo, &earlier_server, &later_server] {
        let client = Client::new(server);
        client.sign_in("admin", "policydesk-demo").await.expect_status(303);
        client
            .with_header("host", "localhost:3000")
            .get_page("/sign-in")
            .await
            .expect_status(200);
        for (name, value) in [
            ("host", "policydesk.example.com"),
            ("x-forwarded-for", "203.0.113.9"),
            ("x-forwarded-proto", "https"),
            ("x-real-ip", "203.0.113.9"),
            ("forwarded", "for=203.0.113.9"),
            ("via", "1.1 proxy"),
        ] {
            let response = client
                .with_header(name, value)
                .sign_in("admin", "policydesk-demo")
                .await
                .expect_status(403);
            assert!(response.as_text().contains("public password"), "{name}");
            client
                .with_header(name, value)
                .get("/policies")
                .await
                .expect_problem(403, "forbidden");
        }

        // This is what nginx sends when it has only `proxy_pass`.
        let mut connection = TcpStream::connect(&server.address).unwrap();
        write!(
            connection,
            "GET /sign-in HTTP/1.0\r\nHost: {}\r\nConnection: close\r\n\r\n",
            server.address
        )
        .unwrap();
        assert!(std::io::read_to_string(connection).unwrap().starts_with("HTTP/1.0 403"));
    }
}

#[tokio::test]
async fn seeds_work_once_that_a_second_person_can_approve() {
    let database = TestDatabase::create_empty();
    let redis = Redis::start(Topology::Single);
    let cli = CliRunner::with_stores(&database.get_url(), &redis.get_url());
    let first_demo = cli.start_server(&["demo", "--policies=30"]);
    let demo = cli.start_server(&["demo", "--policies=30"]);
    let supervisor = Client::with_token(&demo, &cli.create_token("supervisor"));
    let get_json = async |path: &str| supervisor.get(path).await.expect_status(200).to_json();

    let requests = get_json("/change-requests").await["requests"].take();
    let requests = requests.as_array().unwrap();
    assert_eq!(
        Value::from_iter(requests.iter().map(|request| request["state"].clone())),
        json!([
            "received",
            "scheduled",
            "returned",
            "pending_approval",
            "pending_approval"
        ]),
        "{}",
        first_demo.read_log()
    );
    let get_policy_path = |index: usize| format!("/policies/{}", requests[index]["policy"].as_str().unwrap());
    assert!(get_json(&format!("{}/notes", get_policy_path(2))).await["notes"][0]["due_on"].is_string());
    assert_eq!(
        get_json(&format!("{}/notes", get_policy_path(4))).await["notes"][0]["is_pinned"],
        true
    );

    let attachment = get_json(&format!("{}/attachments", get_policy_path(4))).await["attachments"][0].take();
    assert_eq!(attachment["requests"][0]["id"], requests[4]["id"]);
    let file = supervisor
        .get(&format!("/attachments/{}", attachment["id"].as_str().unwrap()))
        .await;
    assert!(file.as_text().starts_with("%PDF-") && file.as_text().ends_with("%%EOF\n"));

    for request in &requests[3..] {
        let path = format!("/change-requests/{}/approval", request["id"].as_str().unwrap());
        let response = supervisor.post(&path, &json!({ "revision": 1 })).await;
        assert_eq!(response.expect_status(200).to_json()["state"], "committed");
    }
}
