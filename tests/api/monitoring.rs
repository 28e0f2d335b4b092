//! Metrics, Insights and the log, and the workload that their tests share.

mod insights;
mod logging;
mod metrics;

use serde_json::json;
use uuid::Uuid;

use crate::{
    support::Socket,
    test_app::{Edit, POLICY_NUMBER, TestApp, wait_until},
};

const METRICS_FLAGS: &[&str] = &[
    "--lock-expiry=2m",
    "--heartbeat=200ms",
    "--close-grace=200ms",
    "--metrics-listen=127.0.0.1:0",
];

impl TestApp {
    /// Causes two saves, three conflicts, two waits, a forced release and an expiry, with four locks.
    async fn run_contention_workload(&self) {
        let sam_lock = self.sam.acquire_lock("basic").await;
        let waiter = Uuid::new_v4();
        self.lina.try_lock("basic").await.expect_status(423);
        let queue_request = json!({ "waiter": waiter, "editor": waiter, "sections": ["basic"] });
        self.lina.request_lock(queue_request.clone()).await.expect_status(423);
        self.sam.save_edit(&sam_lock.set_name("First")).await.expect_status(201);

        let lina_lock = self.lina.acquire_lock_with("basic", queue_request).await;
        let (ada_lock, _) = tokio::join!(
            self.supervisor.acquire_lock_with("basic", json!({ "wait_ms": 14_000 })),
            async {
                self.wait_for_waiter_count(1).await;
                self.admin.force_release(lina_lock.id()).await.expect_status(204);
                self.admin.force_release(lina_lock.id()).await.expect_status(204)
            }
        );
        self.lina
            .save_edit(&lina_lock.set_name("Late"))
            .await
            .expect_status(409);
        self.supervisor
            .save_edit(&ada_lock.set_name(""))
            .await
            .expect_status(422);
        self.supervisor
            .save_edit(&ada_lock.set_name("Second"))
            .await
            .expect_status(201);

        let coverage = self.sam.acquire_lock("coverage").await;
        let mut socket = Socket::watch_policy(&self.sam, POLICY_NUMBER).await;
        socket.send_heartbeat(coverage.id(), 0).await;
        socket.stream.close(None).await.unwrap();
        wait_until(async || {
            self.run_sql("select to_json(id) from locks where end_reason = 'expired'")
                .await
                .len()
                == 1
        })
        .await;
        self.sam
            .save_edit(&Edit {
                version: 9,
                ..coverage.set_name("Stale")
            })
            .await
            .expect_status(409);
    }
}
