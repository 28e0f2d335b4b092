//! Exports and a mapping file of the release import correctly.

use serde_json::json;

use super::{
    comparison::{assert_no_mismatches, ignore_fields},
    deployment::{Deployment, assert_command_succeeds, replay_exchange},
    recording::{Exchange, get_path, read_exchanges},
};
use crate::support::Client;

const EXPORT_SUFFIXES: [&str; 4] = ["en.csv", "en.xlsx", "zh.csv", "zh.xlsx"];

/// An import starts a new history, so these fields of a policy are not those of its source.
const HISTORY_FIELDS: &[&str] = &["version", "endorsements", "effective_on"];

/// Returns the recorded reads of each policy and of each of its identity numbers.
fn load_policy_exchanges() -> Vec<Exchange> {
    let mut exchanges: Vec<Exchange> = ["policies", "reveals"].into_iter().flat_map(read_exchanges).collect();
    for exchange in &mut exchanges {
        ignore_fields(&mut exchange.response, HISTORY_FIELDS);
    }
    exchanges
}

/// Runs `policydesk import` with `arguments` on an empty database, and then replays `exchanges`.
async fn check_import(arguments: &[&str], exchanges: &[Exchange]) {
    let deployment = Deployment::start_empty();
    assert_command_succeeds(&deployment.cli, &[&["import"], arguments].concat());
    let admin = Client::with_token(
        &deployment.server,
        &deployment.cli.create_account("chen", "Chen Wei", "admin"),
    );
    let mut mismatches = Vec::new();
    for exchange in exchanges {
        for mismatch in replay_exchange(&admin, exchange).await {
            mismatches.push(format!("after importing {}: {mismatch}", arguments[0]));
        }
    }
    assert_no_mismatches(&mismatches);
}

#[tokio::test]
async fn imports_revealed_exports_into_empty_database() {
    let exchanges = load_policy_exchanges();
    for suffix in EXPORT_SUFFIXES {
        check_import(&[&get_path(&format!("exports/revealed-{suffix}"))], &exchanges).await;
    }
}

#[tokio::test]
async fn imports_exports_as_unchanged_updates() {
    let deployment = Deployment::upgrade_database().await;
    let admin = deployment.create_client("chen");
    let policies = read_exchanges("policies");
    for prefix in ["masked", "revealed"] {
        for suffix in EXPORT_SUFFIXES {
            let name = format!("exports/{prefix}-{suffix}");
            let upload = admin
                .upload_file(std::fs::read(get_path(&name)).unwrap())
                .await
                .expect_status(201)
                .to_json();
            let transfer = admin
                .wait_for_transfer(admin.start_import(&upload, &json!({ "update": true })).await)
                .await;
            let outcome = &transfer["import"]["outcome"];
            assert_eq!(
                outcome["policies"],
                json!({ "unchanged": policies.len() }),
                "{name}: {}",
                outcome["findings"]
            );
        }
    }
    deployment.replay_exchanges(&policies).await;
}

#[tokio::test]
async fn imports_same_policies_with_released_mapping_file() {
    let mut exchanges = load_policy_exchanges();
    exchanges.retain(|exchange| exchange.path.starts_with("/policies/L-"));
    assert!(!exchanges.is_empty(), "no policy of legacy.csv is in the recording");
    for exchange in &mut exchanges {
        // The file has no row keys, so each import generates them.
        ignore_fields(&mut exchange.response, &["id", "row"]);
    }
    check_import(
        &[
            &get_path("import/legacy.csv"),
            "--mapping",
            &get_path("import/mapping.json"),
        ],
        &exchanges,
    )
    .await;
}
