//! The OpenAPI document, and the examples in `docs/api.md`.

use std::process::Command;

use crate::{support::Client, test_app::TestApp};

#[tokio::test]
async fn serves_committed_openapi_document() {
    let app = TestApp::new().await;
    let anonymous = Client::new(&app.server);
    let served = format!(
        "{:#}\n",
        anonymous.get("/openapi.json").await.expect_status(200).to_json()
    );
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write("docs/openapi.json", &served).unwrap();
    }
    assert!(
        served == std::fs::read_to_string("docs/openapi.json").unwrap(),
        "docs/openapi.json is out of date; run this test with UPDATE_OPENAPI=1, and review the diff"
    );
    assert!(
        anonymous
            .get_page("/api-reference")
            .await
            .expect_status(200)
            .as_text()
            .contains("POST /policies/{number}/locks")
    );
}

#[tokio::test]
async fn runs_examples_in_api_manual() {
    let mut other_policy = crate::test_app::load_example_policy();
    other_policy["number"] = "other".into();
    let app = TestApp::with_policy(other_policy).await;
    let blocks = include_str!("../../docs/api.md")
        .split("```sh\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap());
    let script = blocks
        .collect::<String>()
        .replace("127.0.0.1:3000", &app.server.address);

    let directory = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(std::fs::canonicalize("tests").unwrap(), directory.path().join("tests")).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script])
        .current_dir(&directory)
        .env("TOKEN", app.cli.create_token("chen"))
        .env("no_proxy", "*");
    let output = bash.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success()
            && stdout.contains("US-2022-000042 1 +15035550199")
            && stdout.contains(r#"{"unchanged":2}"#),
        "{output:?}"
    );
}
