//! A server whose clock disagrees with PostgreSQL's commits nothing. libfaketime sets the server's clock.

use std::{fs, process::Command};

use serde_json::json;
use tempfile::TempDir;

use super::doctor::list_doctor_problems;
use crate::{
    support::{CliRunner, Client, Response, run_to_success},
    test_app::{LONG_TIMEOUTS, POLICY_PATH, TestApp, imports, load_example_policy, wait_until},
};

/// The wall clock of the processes that `cli` starts. Their monotonic clock is the real one.
struct FakeClock {
    cli: CliRunner,
    directory: TempDir,
}

impl FakeClock {
    fn new(app: &TestApp, offset: &str) -> Self {
        let mut clock = Self {
            cli: app.cli.clone(),
            directory: tempfile::tempdir().unwrap(),
        };
        let variable = if cfg!(target_os = "macos") {
            "DYLD_INSERT_LIBRARIES"
        } else {
            "LD_PRELOAD"
        };
        let library = run_to_success(Command::new("faketime").args(["-m", "-f", "+0", "printenv", variable]));
        clock.cli.variables.extend([
            (variable, library.trim().to_owned()),
            (
                "FAKETIME_TIMESTAMP_FILE",
                clock.directory.path().join("offset").display().to_string(),
            ),
            ("FAKETIME_NO_CACHE", "1".to_owned()),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1".to_owned()),
        ]);
        clock.set_offset(offset);
        clock
    }

    fn set_offset(&self, offset: &str) {
        let next = self.directory.path().join("next-offset");
        fs::write(&next, offset).unwrap();
        fs::rename(next, self.directory.path().join("offset")).unwrap();
    }
}

#[track_caller]
fn assert_clock_skew(response: Response) {
    let problem = response.expect_problem(503, "database_unavailable");
    assert!(problem["detail"].as_str().unwrap().contains("clock"), "{problem}");
}

#[tokio::test]
async fn rejects_writes_after_server_clock_jump() {
    let app = TestApp::new().await;
    let clock = FakeClock::new(&app, "+0");
    let server = clock.cli.start_server(&[&["serve"], LONG_TIMEOUTS].concat());
    let sam = app.sam.with_server(&server);
    sam.save_edit(&sam.acquire_lock("basic").await.set_name("Before the jump"))
        .await
        .expect_status(201);
    let locked_edit = sam.acquire_lock("coverage").await.set_name("Term 25");
    let unlocked_edit = sam.read_section("basic").await.set_name("After the jump");
    let mut new_policy = load_example_policy();
    new_policy["number"] = "US-2".into();

    for offset in ["+400d", "-400d", "+30"] {
        clock.set_offset(offset);
        assert_clock_skew(sam.save_edit(&locked_edit).await);
        assert_clock_skew(sam.save_edit(&unlocked_edit).await);
        assert_clock_skew(sam.post("/policies", &new_policy).await);
        let supervisor = app.supervisor.with_server(&server);
        assert_clock_skew(supervisor.set_status("lapsed").await);
        assert_clock_skew(
            supervisor
                .post(
                    &format!("{POLICY_PATH}/endorsements/1/reversal"),
                    &json!({ "reason": "Typo" }),
                )
                .await,
        );
        assert_eq!(
            sam.get_page("/readyz").await.expect_status(503).to_json()["clock"],
            "skewed"
        );
        sam.get(POLICY_PATH).await.expect_status(200);
    }
    assert_eq!(app.list_endorsements().await.len(), 1);
    assert_eq!(server.read_log().matches("the clock disagrees").count(), 1);

    clock.set_offset("+2");
    sam.save_edit(&locked_edit).await.expect_status(201);
    sam.post("/policies", &new_policy).await.expect_status(201);
    sam.get_page("/readyz").await.expect_status(200);
}

#[tokio::test]
async fn rejects_import_and_reports_clock_skew() {
    let app = TestApp::new().await;
    let clock = FakeClock::new(&app, "+400d");
    let file = clock.directory.path().join("policies.csv").display().to_string();
    let write_file = |owner: &str| {
        fs::write(
            &file,
            format!("{}\n{}\n", imports::HEADERS, imports::build_row("US-2", owner)),
        )
    };
    let assert_import_fails = || {
        let output = clock.cli.run_command(&["import", &file, "--update"], "");
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("clock"),
            "{output:?}"
        );
    };

    write_file("Ada Okoro").unwrap();
    assert_import_fails();
    app.sam.get("/policies/US-2").await.expect_problem(404, "not_found");

    assert!(app.cli.run_command(&["import", &file], "").status.success());
    write_file("Ada Kim").unwrap();
    assert_import_fails();
    assert_eq!(app.sam.get("/policies/US-2").await.to_json()["endorsements"], 0);

    assert!(
        list_doctor_problems(&clock.cli, &[])
            .iter()
            .any(|line| line.contains("saves nothing"))
    );
}

#[tokio::test]
async fn rejects_writes_after_database_clock_jump() {
    let app = TestApp::new().await;
    let name = app.run_sql("select to_json(current_database())").await.remove(0);
    app.run_sql("create function public.clock_timestamp() returns timestamptz return now()")
        .await;
    app.run_sql(&format!("alter database {name} set search_path = public, pg_catalog"))
        .await;
    let server = app.start_second_server();
    let sam = app.sam.with_server(&server);
    sam.save_edit(&sam.read_section("basic").await.set_name("Before the jump"))
        .await
        .expect_status(201);

    app.run_sql("create or replace function public.clock_timestamp() returns timestamptz return now() + '1 day'")
        .await;
    wait_until(async || server.read_log().contains("the clock disagrees")).await;
    assert_clock_skew(
        sam.save_edit(&sam.read_section("basic").await.set_name("After the jump"))
            .await,
    );
    Client::new(&server).get_page("/readyz").await.expect_status(503);
}
