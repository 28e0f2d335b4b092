//! The commands, and the embedded stores that they start when no URL is set.

use std::{os::unix::fs::PermissionsExt, path::Path};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    support::Client,
    test_app::{POLICY_PATH, TestApp, create_embedded_cli, load_example_policy, wait_until},
};

/// Returns the process id of each embedded store that has a pid file under `directory`.
fn read_store_pids(directory: &Path) -> Vec<Pid> {
    let read_pid = |file: &str| {
        std::fs::read_to_string(directory.join(file))
            .ok()?
            .lines()
            .next()?
            .parse()
            .ok()
            .map(Pid::from_raw)
    };
    ["postgres/cluster/postmaster.pid", "redis/redis.pid"]
        .into_iter()
        .filter_map(read_pid)
        .collect()
}

#[tokio::test]
async fn shares_embedded_stores_and_stops_them_after_last_process() {
    let (cli, directory, _parent) = create_embedded_cli();
    let first_server = cli.start_server(&["serve"]);
    assert!(
        Client::new(&first_server)
            .get_page("/sign-in")
            .await
            .as_text()
            .contains("no accounts yet")
    );
    let token = cli.create_account("sam", "Sam Okafor", "agent");
    Client::with_token(&first_server, &token)
        .post("/policies", &load_example_policy())
        .await
        .expect_status(201);
    for store in ["postgres", "redis"] {
        assert_eq!(
            directory.join(store).metadata().unwrap().permissions().mode() & 0o777,
            0o700
        );
    }

    let second_server = cli.start_server(&["serve"]);
    Client::with_token(&first_server, &token).acquire_lock("basic").await;
    drop(first_server);
    Client::with_token(&second_server, &token)
        .try_lock("basic")
        .await
        .expect_problem(423, "locked");
    assert_eq!(read_store_pids(&directory).len(), 2);
    drop(second_server);
    wait_until(async || read_store_pids(&directory).is_empty()).await;

    let third_server = cli.start_server(&["serve"]);
    Client::with_token(&third_server, &token)
        .get(POLICY_PATH)
        .await
        .expect_status(200);
}

#[tokio::test]
async fn preserves_acknowledged_save_after_sigkill() {
    let (cli, directory, _parent) = create_embedded_cli();
    let token = cli.create_account("sam", "Sam Okafor", "agent");
    let mut server = cli.start_server(&["serve"]);
    Client::with_token(&server, &token)
        .post("/policies", &load_example_policy())
        .await
        .expect_status(201);

    for (name, kills_stores) in [("Server killed", false), ("All killed", true)] {
        let sam = Client::with_token(&server, &token);
        sam.save_edit(&sam.acquire_lock("basic").await.set_name(name))
            .await
            .expect_status(201);
        server.stop_with_signal(Signal::SIGKILL);
        if kills_stores {
            for store_pid in read_store_pids(&directory) {
                kill(store_pid, Signal::SIGKILL).unwrap();
            }
        }

        server = cli.start_server(&["serve"]);
        assert_eq!(
            sam.with_server(&server).read_section("basic").await.data["owner"]["name"],
            name
        );
    }
    drop(server);
    wait_until(async || read_store_pids(&directory).is_empty()).await;
}

#[tokio::test]
async fn seeds_demo_data_and_binds_only_loopback() {
    let (cli, _, _parent) = create_embedded_cli();
    assert!(
        cli.run_expecting_failure(&["demo", "--listen", "0.0.0.0:0"], "")
            .contains("loopback only")
    );

    let demo = cli.start_server(&["demo"]);
    let password = demo.startup_output.lines().next().unwrap().rsplit(' ').next().unwrap();
    for name in ["agent", "supervisor", "admin"] {
        assert!(demo.startup_output.contains(name));
        Client::new(&demo).sign_in(name, password).await.expect_status(303);
    }
    let agent = Client::with_token(&demo, &cli.create_token("agent"));
    for country in ["CN-", "US-"] {
        assert!(agent.get(&format!("/policies?q={country}")).await.to_json()["next"].is_string());
    }
    assert!(
        cli.run_expecting_failure(&["serve", "--listen", "0.0.0.0:0"], "")
            .contains("loopback only")
    );
}

#[tokio::test]
async fn reports_cause_of_invalid_commands() {
    let app = TestApp::new().await;
    let add_user = |name: &str, password: &str| {
        app.cli
            .run_expecting_failure(&["user", "add", name, "--role", "agent", "--password-stdin"], password)
    };
    assert!(add_user("SAM", "long enough\n").contains("already an account"));
    assert!(add_user("ruth", "short\n").contains("8 to 1024 characters"));
    assert!(add_user("ruth carter", "long enough\n").contains("letters, digits"));
    assert!(
        app.cli
            .run_expecting_failure(&["token", "create", "ruth"], "")
            .contains("no account with that name")
    );
    assert!(
        app.cli
            .run_expecting_failure(&["serve", "--lock-expiry=4s"], "")
            .contains("at least twice")
    );
    assert!(
        app.cli
            .run_expecting_failure(&["demo", "--listen=127.0.0.1:0"], "")
            .contains("in real use")
    );
    assert!(
        app.cli
            .run_expecting_failure(&["serve", "--listen", &app.server.address], "")
            .contains("can't listen")
    );
}
