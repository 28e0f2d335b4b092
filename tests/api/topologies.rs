//! Behavior that is specific to one Redis topology. `bin/test` also runs the lock tests on every topology.

use std::process::Command;

use nix::sys::signal::Signal;
use serde_json::json;
use uuid::Uuid;

use crate::{
    support::{CliRunner, Redis, RedisServer, Socket, Topology, run_to_success, wait_until_blocking},
    test_app::{Edit, LONG_TIMEOUTS, POLICY_NUMBER, TestApp, wait_until},
};

impl RedisServer {
    /// Returns whether any stored lease contains `text`, such as a lock id or a username.
    fn contains_lease(&self, text: &str) -> bool {
        let keys: Vec<String> = self.run_command(&["KEYS", "*:locks"]);
        keys.iter()
            .flat_map(|key| self.run_command::<Vec<String>>(&["HVALS", key]))
            .any(|leases| leases.contains(text))
    }

    fn flush_all(&self) {
        self.run_command::<()>(&["FLUSHALL"]);
    }
}

/// Asserts that `sam_lock` is still held, and that a waiter is granted the section after a save on another server.
async fn assert_lock_hands_over(app: &TestApp, sam_lock: &Edit) {
    wait_until(async || app.sam.send_heartbeat(sam_lock.id()).await.status == 200).await;
    wait_until(async || app.lina.try_lock("basic").await.status == 423).await;
    let second_server = app.start_second_server();
    let (lina_lock, _) = tokio::join!(
        app.lina.acquire_lock_with("basic", json!({ "wait_ms": 30_000 })),
        async {
            app.wait_for_waiter_count(1).await;
            app.sam
                .with_server(&second_server)
                .save_edit(&sam_lock.set_name("Carried on"))
                .await
                .expect_status(201)
        }
    );
    assert_eq!(lina_lock.data["owner"]["name"], "Carried on");
}

#[tokio::test]
async fn connects_with_password_acl_user_and_tls() {
    let app = TestApp::new().await;
    let directory = tempfile::tempdir().unwrap();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
        -subj /CN=redis -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
    run_to_success(
        Command::new("openssl")
            .args(request.split_whitespace())
            .current_dir(&directory),
    );
    let path = directory.path().display();
    let tls_settings = format!(
        "port 0\ntls-port PORT\ntls-auth-clients no\ntls-cert-file {path}/cert.pem\ntls-key-file {path}/key.pem"
    );
    let redis = Redis::start_with_settings(Topology::Single, &tls_settings);
    let cli_without_ca = CliRunner::with_stores(&app.database.get_url(), &redis.get_url().replace("redis:", "rediss:"));
    let mut cli_with_ca = cli_without_ca.clone();
    cli_with_ca
        .variables
        .push(("SSL_CERT_FILE", format!("{path}/cert.pem")));

    let server = cli_with_ca.start_server(&["serve"]);
    assert!(redis.servers[0].contains_lease(app.sam.with_server(&server).acquire_lock("basic").await.id()));
    app.sam
        .with_server(&cli_without_ca.start_server(&["serve"]))
        .try_lock("coverage")
        .await
        .expect_problem(503, "locks_unavailable");

    redis.servers[0].run_command::<()>(&["CONFIG", "SET", "requirepass", "plain"]);
    for (password, status) in [("guessed", 503), ("plain", 201)] {
        cli_with_ca.variables[1].1 = format!("rediss://:{password}@{}", redis.servers[0].get_address());
        let server = cli_with_ca.start_server(&["serve"]);
        app.sam
            .with_server(&server)
            .try_lock("coverage")
            .await
            .expect_status(status);
        assert!(!server.read_log().contains(password));
    }
}

#[test]
fn rejects_invalid_redis_url_without_printing_password() {
    for (url, cause) in [
        ("redis://:s3cret@a:1,b:2", "several hosts need"),
        ("redis+quorum://:s3cret@a,b", "3 or 5"),
        ("redis+quorum://:s3cret@a,b,a:6379", "must all differ"),
        ("redis+sentinel://:s3cret@a,b", "master's name"),
        ("redis+sentinel://a/policydesk?password=s3cret", "the one option"),
        ("redis+ring://:s3cret@a", "sentinel, cluster, quorum"),
        ("redis+cluster://:s3cret@a:port", "can't be read"),
        ("s3cret", "can't be read"),
    ] {
        let stderr = CliRunner::with_stores("unread", url).run_expecting_failure(&["serve"], "");
        assert!(stderr.contains(cause) && !stderr.contains("s3cret"), "{url}: {stderr}");
    }
}

#[tokio::test]
async fn follows_sentinel_failover() {
    let mut app = TestApp::with_topology(Topology::Sentinel, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    app.redis.fail_over(0);
    app.redis.sentinels[0].kill();
    assert_lock_hands_over(&app, &sam_lock).await;
}

#[tokio::test]
async fn disconnects_from_replaced_master_that_accepts_writes() {
    let app = TestApp::with_topology(Topology::Sentinel, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let [old_master, new_master] = &app.redis.servers[..] else {
        panic!("expected one master and one replica")
    };
    // Denying these commands stops the Sentinels from demoting the old master, as a network partition would.
    old_master.run_command::<()>(&["ACL", "SETUSER", "default", "-slaveof", "-replicaof", "-client"]);
    app.redis.force_sentinel_failover();

    // The new master may have a lease whose release reached only the old one, so every request uses the same editor id.
    let editor = json!({ "editor": Uuid::new_v4() });
    wait_until(async || {
        let coverage = app.admin.acquire_lock_with("coverage", editor.clone()).await;
        let has_moved = !old_master.contains_lease(coverage.id()) && new_master.contains_lease(coverage.id());
        app.admin.release_lock(coverage.id()).await;
        has_moved
    })
    .await;
    assert!(old_master.is_master());
    assert_lock_hands_over(&app, &sam_lock).await;
}

#[tokio::test]
async fn follows_cluster_failover() {
    let mut app = TestApp::with_topology(Topology::Cluster { replicas: 1 }, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let master = app
        .redis
        .servers
        .iter()
        .position(|server| server.is_master() && server.contains_lease(sam_lock.id()))
        .unwrap();
    app.redis.fail_over(master);
    app.run_redis_command(&["SCRIPT", "FLUSH"]);
    assert_lock_hands_over(&app, &sam_lock).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn tolerates_cluster_resharding() {
    let app = TestApp::with_topology(Topology::Cluster { replicas: 0 }, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;

    let servers = &app.redis.servers;
    let first_index = servers
        .iter()
        .position(|server| server.contains_lease(sam_lock.id()))
        .unwrap();
    let key = servers[first_index]
        .run_command::<Vec<String>>(&["KEYS", "*:locks"])
        .remove(0);
    let slot = servers[first_index].run_command(&["CLUSTER", "KEYSLOT", &key]);

    std::thread::scope(|scope| {
        let redis = &app.redis;
        let resharding = scope.spawn(move || {
            for source in first_index..first_index + 4 {
                redis.move_slot(slot, &servers[source % 3], &servers[(source + 1) % 3]);
            }
        });
        let send_requests = async {
            loop {
                // Read before the requests, so that the last ones are sent after the last move.
                let is_finished = resharding.is_finished();
                app.sam.send_heartbeat(sam_lock.id()).await.expect_status(200);
                app.lina.try_lock("basic").await.expect_problem(423, "locked");
                if is_finished {
                    break;
                }
            }
        };
        tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(send_requests));
    });
    assert!(
        servers[(first_index + 1) % 3].contains_lease(sam_lock.id())
            && !servers[first_index].contains_lease(sam_lock.id())
    );
    assert_lock_hands_over(&app, &sam_lock).await;
}

#[tokio::test]
async fn subscribes_to_each_cluster_seed_node() {
    let app = TestApp::with_topology(Topology::Cluster { replicas: 0 }, LONG_TIMEOUTS).await;
    let has_subscriber = |server: &RedisServer| server.run_command::<Vec<String>>(&["PUBSUB", "CHANNELS"]).len() == 1;
    wait_until(async || app.redis.servers.iter().all(has_subscriber)).await;
}

#[tokio::test]
async fn tolerates_minority_failure_but_not_majority_failure() {
    for nodes in [3, 5] {
        let mut app = TestApp::with_topology(Topology::Quorum { nodes }, LONG_TIMEOUTS).await;
        let sam_lock = app.sam.acquire_lock("basic").await;
        let mut watcher = Socket::watch_policy(&app.lina, POLICY_NUMBER).await;
        app.redis.servers[0].send_signal(Signal::SIGSTOP);
        for server in &mut app.redis.servers[1..nodes / 2] {
            server.kill();
        }

        app.sam.send_heartbeat(sam_lock.id()).await.expect_status(200);
        app.lina.try_lock("basic").await.expect_problem(423, "locked");
        app.lina
            .save_edit(&app.lina.acquire_lock("coverage").await.set_name("Term 25"))
            .await
            .expect_status(201);
        assert_lock_hands_over(&app, &sam_lock).await;

        app.redis.servers[nodes - 1].kill();
        app.sam
            .try_lock("coverage")
            .await
            .expect_problem(503, "locks_unavailable");
        watcher
            .wait_for_message("policy", |state| state["locks_available"] == false)
            .await;
    }
}

#[tokio::test]
async fn rolls_back_partial_grant_and_ignores_minority_lease() {
    let app = TestApp::with_topology(Topology::Quorum { nodes: 3 }, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let servers = &app.redis.servers;
    servers[0].flush_all();
    assert_eq!(
        app.lina.try_lock("basic").await.expect_problem(423, "locked")["locks"][0]["id"],
        sam_lock.id()
    );
    wait_until_blocking(|| !servers[0].contains_lease("lina"));
    assert_eq!(app.list_holders().await, ["sam"]);

    servers[1].flush_all();
    wait_until(async || app.list_holders().await.is_empty()).await;
    let lina_lock = app.lina.acquire_lock("basic").await;
    wait_until_blocking(|| servers[2].contains_lease(lina_lock.id()) && !servers[2].contains_lease(sam_lock.id()));
    app.sam
        .save_edit(&sam_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_lost");
}

#[tokio::test]
async fn preserves_holder_and_queue_order_across_rolling_restart() {
    let app = TestApp::with_topology(Topology::Quorum { nodes: 3 }, LONG_TIMEOUTS).await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let waiters = [Uuid::new_v4(), Uuid::new_v4()];
    let poll_queue = async |index: usize, is_queued: bool| {
        let id = waiters[index];
        app.lina
            .request_lock(json!({ "sections": ["basic"], "waiter": id, "editor": id, "in_line": is_queued }))
            .await
    };
    poll_queue(0, false).await.expect_status(423);
    poll_queue(1, false).await.expect_status(423);
    for server in &app.redis.servers {
        server.flush_all();
        // The later waiter polls first.
        poll_queue(1, false).await.expect_status(423);
        poll_queue(0, true).await.expect_status(423);
        wait_until(async || {
            app.sam.send_heartbeat(sam_lock.id()).await.expect_status(200);
            server.contains_lease(sam_lock.id())
        })
        .await;
    }
    app.sam.release_lock(sam_lock.id()).await.expect_status(204);
    assert_eq!(poll_queue(1, true).await.expect_problem(423, "locked")["place"], 2);
    poll_queue(0, true).await.expect_status(201);
}

#[tokio::test]
async fn rejects_grant_slower_than_lease_ttl() {
    let app = TestApp::with_topology(
        Topology::Quorum { nodes: 3 },
        &["--lock-expiry=100ms", "--heartbeat=50ms"],
    )
    .await;
    let proxied = app.start_proxied_server();
    let sam = app.sam.with_server(&proxied.server);
    proxied.redis.set_delay(std::time::Duration::from_millis(110));
    sam.try_lock("basic").await.expect_problem(503, "locks_unavailable");
    assert!(app.run_sql("select to_json(id) from locks").await.is_empty());
}
