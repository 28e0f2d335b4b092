//! Field error codes and metrics of the release remain. Problem codes are the OpenAPI schema `Code`.

use std::collections::BTreeSet;

use super::{
    comparison::{assert_no_mismatches, find_removed},
    recording::read_text,
};
use crate::{support::Client, test_app::TestApp};

/// No response lists these codes, so this reads their literals from the table that declares them.
#[test]
fn preserves_released_field_error_codes() {
    let source = std::fs::read_to_string("domain/src/error.rs").unwrap();
    let current: BTreeSet<&str> = source
        .split(" = \"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .collect();
    assert_no_mismatches(&find_removed(
        &read_text("public-names/field-error-codes.txt").lines().collect(),
        &current,
    ));
}

#[tokio::test]
async fn preserves_released_metric_names_types_and_labels() {
    let app = TestApp::with_flags(&["--metrics-listen=127.0.0.1:0"]).await;
    let client = Client::new(&app.server);
    // The recording has the request series of this one route.
    client.get("/openapi.json").await.expect_status(200);
    let metrics_client = Client::from_address(app.server.get_metrics_address());
    let scrape = metrics_client.get_page("/metrics").await.expect_status(200);
    assert_no_mismatches(&find_removed(
        &parse_metrics(&read_text("public-names/metrics.txt")),
        &parse_metrics(scrape.as_text()),
    ));
}

/// Returns the `TYPE` lines of a scrape, each sample's name, and each pair of a name and a label with its value.
fn parse_metrics(scrape: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in scrape.lines() {
        if line.starts_with("# TYPE ") {
            names.insert(line.to_owned());
        } else if !line.starts_with('#')
            && let Some((series, _value)) = line.rsplit_once(' ')
        {
            let (name, labels) = series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
            names.insert(name.to_owned());
            for label in labels.split_terminator(',') {
                names.insert(format!("{name} {label}"));
            }
        }
    }
    names
}
