//! The change feed.

use std::cell::Cell;

use futures_util::future::join_all;
use serde_json::json;

use crate::{
    support::Client,
    test_app::{TestApp, get_validation_errors, load_example_policy},
};

/// Returns the policy and endorsement number of up to 7 entries after `cursor`, and advances `cursor`.
async fn read_feed(client: &Client, cursor: &mut String) -> Vec<(String, i64)> {
    let feed = client
        .get(&format!("/endorsements?after={cursor}&limit=7"))
        .await
        .expect_status(200)
        .to_json();
    *cursor = feed["next"].as_str().unwrap().to_owned();
    let entries = feed["endorsements"].as_array().unwrap().iter();
    entries
        .map(|entry| {
            (
                entry["policy"].as_str().unwrap().to_owned(),
                entry["number"].as_i64().unwrap(),
            )
        })
        .collect()
}

async fn rename_owner(client: &Client, number: &str, version: i64) {
    let mut data = load_example_policy()["basic"].take();
    data["owner"]["name"] = format!("Owner {version}").into();
    let request = json!({ "changes": { "basic": { "base_version": version, "data": data } } });
    client
        .post(&format!("/policies/{number}/endorsements"), &request)
        .await
        .expect_status(201);
}

#[tokio::test]
async fn includes_endorsement_that_commits_out_of_order() {
    let app = TestApp::new().await;
    join_all(["slow", "quick"].map(|number| app.add_policy(number))).await;
    // This endorsement is assigned its id, and then blocks before its commit.
    let blocker = app
        .block_trigger_event("after insert on endorsements for each row when (new.policy = 'SLOW')")
        .await;

    let mut cursor = String::new();
    tokio::join!(rename_owner(&app.sam, "slow", 1), async {
        app.wait_for_blocked_queries(1).await;
        rename_owner(&app.lina, "quick", 1).await;
        assert_eq!(read_feed(&app.sam, &mut cursor).await, [("quick".to_owned(), 1)]);
        drop(blocker);
    });
    assert_eq!(read_feed(&app.sam, &mut cursor).await, [("slow".to_owned(), 1)]);
    assert_eq!(read_feed(&app.sam, &mut cursor).await, []);
    assert_eq!(
        get_validation_errors(app.sam.get("/endorsements?after=3").await),
        ["after bad_cursor"]
    );
}

#[tokio::test]
async fn delivers_each_save_once_in_same_order_on_two_servers() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let numbers = ["a", "b", "c", "d", "e", "f"];
    let is_writing = Cell::new(true);
    join_all(numbers.map(|number| app.add_policy(number))).await;
    let write_versions = async |number: &str| {
        for version in 1..=20 {
            rename_owner(&app.sam, number, version).await;
        }
    };
    let read_all_entries = async |client: Client| {
        let mut received = Vec::new();
        let mut cursor = String::new();
        loop {
            let was_writing = is_writing.get();
            let entries = read_feed(&client, &mut cursor).await;
            if entries.is_empty() && !was_writing {
                return received;
            }
            received.extend(entries);
        }
    };
    let writers = async {
        join_all(numbers.map(write_versions)).await;
        is_writing.set(false);
    };
    let ((), first_entries, second_entries) = tokio::join!(
        writers,
        read_all_entries(app.lina.clone()),
        read_all_entries(app.lina.with_server(&second_server))
    );
    assert_eq!(first_entries, second_entries);
    for number in numbers {
        assert!(
            first_entries
                .iter()
                .filter(|entry| entry.0 == number)
                .map(|entry| entry.1)
                .eq(1..=20)
        );
    }
}
