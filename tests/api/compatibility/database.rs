//! A database and a backup of the release open with nothing lost.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha384};
use sqlx::{Connection, PgConnection};

use super::{
    comparison::{assert_no_mismatches, find_mismatches, ignore_fields},
    deployment::Deployment,
    recording::{Exchange, read_exchanges, read_json, read_text},
};
use crate::support::{Client, PASSWORD};

/// `reveals` is last, because it adds audit records.
const READ_GROUPS: [&str; 8] = [
    "policies",
    "history",
    "searches",
    "drafts",
    "audit",
    "transfers",
    "credentials",
    "reveals",
];

fn load_read_exchanges() -> Vec<Exchange> {
    READ_GROUPS.into_iter().flat_map(read_exchanges).collect()
}

#[tokio::test]
async fn returns_recorded_responses_after_upgrade() {
    Deployment::upgrade_database()
        .await
        .replay_exchanges(&load_read_exchanges())
        .await;
}

#[tokio::test]
async fn returns_recorded_responses_after_restore() {
    let mut exchanges = load_read_exchanges();
    for exchange in &mut exchanges {
        // A restore may renumber versions.
        ignore_fields(&mut exchange.response, &["version", "versions", "base_version", "seen"]);
    }
    Deployment::restore_backup().replay_exchanges(&exchanges).await;
}

#[tokio::test]
async fn preserves_password_and_language_across_upgrade() {
    let deployment = Deployment::upgrade_database().await;
    let response = Client::new(&deployment.server)
        .sign_in("lina", PASSWORD)
        .await
        .expect_status(303);
    let mut cookies = response.headers.get_all("set-cookie").iter();
    assert!(
        cookies.any(|cookie| cookie.as_bytes().starts_with(b"policydesk-language=zh")),
        "{response:?}"
    );
}

#[tokio::test]
async fn returns_original_response_for_retry_across_upgrade() {
    let deployment = Deployment::upgrade_database().await;
    deployment.replay_exchanges(&read_exchanges("retries")).await;
    deployment.replay_exchanges(&read_exchanges("history")).await;
}

#[tokio::test]
async fn continues_feed_cursor_across_upgrade() {
    let deployment = Deployment::upgrade_database().await;
    deployment.replay_exchanges(&read_exchanges("feed")).await;
}

#[tokio::test]
async fn accepts_released_locks_masks_and_drafts_in_writes() {
    Deployment::upgrade_database()
        .await
        .replay_exchanges(&read_exchanges("writes"))
        .await;
}

#[tokio::test]
async fn rejects_writes_of_released_server_after_upgrade() {
    let deployment = Deployment::upgrade_database().await;
    let mut connection = PgConnection::connect(&deployment.database.get_url()).await.unwrap();
    let released_endorsement = "insert into endorsements (policy, number, user_id, record) \
        select policy, 99, user_id, record from endorsements limit 1";
    let released_policy_column = "update policies set created_by = 0";
    for (statement, expected) in [
        (released_endorsement, "record_is_format_2"),
        (released_policy_column, "created_by"),
    ] {
        let error = sqlx::query(statement).execute(&mut connection).await.unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn preserves_activity_counts_across_upgrade() {
    let deployment = Deployment::upgrade_database().await;
    let actual = deployment
        .create_client("ada")
        .get("/insights?period=hour")
        .await
        .expect_status(200)
        .to_json();
    let expected: Value = read_json("responses/insights.json");
    assert_no_mismatches(&find_mismatches(
        "insights",
        &summarize_insights(&expected),
        &summarize_insights(&actual),
    ));
}

/// Returns the counts of `insights` without their times.
fn summarize_insights(insights: &Value) -> Value {
    let mut totals: BTreeMap<&str, i64> = BTreeMap::new();
    for step in insights["steps"].as_array().unwrap() {
        for (name, value) in step.as_object().unwrap() {
            if let Some(count) = value.as_i64() {
                *totals.entry(name).or_default() += count;
            }
        }
    }
    json!({ "totals": totals, "policies": insights["policies"], "sections": insights["sections"] })
}

/// A server refuses to start on a database that applied a migration with another checksum.
#[test]
fn preserves_checksums_of_released_migrations() {
    let mut checksums = BTreeMap::new();
    for entry in std::fs::read_dir("migrations").unwrap() {
        let entry = entry.unwrap();
        let file_name = entry.file_name().into_string().unwrap();
        if let Some(Ok(version)) = file_name.split('_').next().map(str::parse::<u32>) {
            checksums.insert(
                version.to_string(),
                hex::encode(Sha384::digest(std::fs::read(entry.path()).unwrap())),
            );
        }
    }
    for line in read_text("migration-checksums.txt").lines() {
        let (version, expected) = line.split_once(' ').unwrap();
        assert!(
            checksums.get(version).is_some_and(|checksum| checksum == expected),
            "migration {version} is released, and its file has changed; revert it and add a new migration"
        );
    }
}
