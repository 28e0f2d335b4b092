//! A simulated user, who sends, schedules, revises and decides change requests, and holds their section.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Days, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::{
    POLICY_COUNT, format_policy_number,
    history::{Action, Decision, Submission},
};
use crate::{
    editor::REQUEST_TIMEOUT,
    history::Recorder,
    support::{Client, Edit, Response},
};

/// How often a revision is sent under one idempotency key while it gets no response.
const MAX_SUBMISSION_ATTEMPTS: usize = 20;

/// One user's client. Methods that return an `Option` return `None` if the operation did not succeed.
pub struct RequestWorker {
    /// One client for each server.
    clients: Vec<Client>,
    username: String,
    recorder: Arc<Recorder>,
    random: StdRng,
}

impl RequestWorker {
    /// Returns the worker of the account `username`, whose choices are determined by `seed`.
    pub fn new(clients: Vec<Client>, username: &str, recorder: Arc<Recorder>, seed: u64) -> Self {
        Self {
            clients,
            username: username.to_owned(),
            recorder,
            random: StdRng::seed_from_u64(seed),
        }
    }

    /// Acts on random policies until the recorder is stopped.
    pub async fn run_until_stopped(mut self) {
        while !self.recorder.is_stopped() {
            let policy_path = format!(
                "/policies/{}",
                format_policy_number(self.random.random_range(0..POLICY_COUNT))
            );
            self.act_on_policy(&policy_path).await;
            self.sleep_randomly(200).await;
        }
    }

    async fn act_on_policy(&mut self, policy_path: &str) -> Option<()> {
        if self.random.random_ratio(1, 10) {
            return self.hold_section(policy_path).await;
        }
        let policy = self.send_request("GET", policy_path, None, None).await?.to_json();
        let edit = Edit::from_section("coverage", policy["sections"].get("coverage")?);
        let open_requests = policy["requests"].as_array().map_or_default(Vec::as_slice);
        let Some(request) = open_requests.choose(&mut self.random) else {
            return self.submit_revision(policy_path, &edit, None).await;
        };

        // Meanwhile, other users may decide the request or revise it.
        self.sleep_randomly(300).await;
        let is_author = request["author"]["name"] == self.username.as_str();
        match (request["state"].as_str()?, self.random.random_range(0..20)) {
            ("returned", 0..16) if is_author => self.submit_revision(policy_path, &edit, request["id"].as_str()).await,
            ("pending_approval", 0..12) => self.decide_request(request, Action::Approve).await,
            ("pending_approval", 12..17) => self.decide_request(request, Action::Return).await,
            ("pending_approval", 17) => self.decide_request(request, Action::Reject).await,
            (_, 18) => self.decide_request(request, Action::Withdraw).await,
            _ => self.submit_revision(policy_path, &edit, None).await,
        }
    }

    /// Holds the coverage for a while, so that approved requests have to wait for it.
    async fn hold_section(&mut self, policy_path: &str) -> Option<()> {
        let locks_path = format!("{policy_path}/locks");
        let body = json!({ "sections": ["coverage"] });
        let response = self.send_request("POST", &locks_path, Some(&body), None).await?;
        if response.status == 201 {
            self.sleep_randomly(600).await;
            let lock_path = format!("{locks_path}/{}", response.to_json()["locks"][0]["id"].as_str()?);
            self.send_request("DELETE", &lock_path, None, None).await?;
        }
        Some(())
    }

    /// Sends a new request, or a revision of the one with `request_id`. A third of them are for a future date.
    async fn submit_revision(&mut self, policy_path: &str, edit: &Edit, request_id: Option<&str>) -> Option<()> {
        let marker = format!("Mark {:016x}", self.random.random::<u64>());
        let mut body = edit.set_name(&marker).to_request();
        if let Some(request_id) = request_id {
            body["request"] = request_id.into();
        }
        if self.random.random_ratio(1, 3) {
            body["effective_on"] = json!(Utc::now().date_naive() + Days::new(3));
            body["schedule"] = true.into();
        }
        self.record_submission(&marker, None);

        let path = format!("{policy_path}/endorsements");
        let idempotency_key = marker.replace(' ', "-");
        for _ in 0..MAX_SUBMISSION_ATTEMPTS {
            match self
                .send_request("POST", &path, Some(&body), Some(&idempotency_key))
                .await
            {
                Some(response) if response.status == 202 => {
                    self.record_submission(&marker, Some(Utc::now()));
                    if self.random.random_bool(0.5) {
                        // An author's own approval must be refused.
                        let request = &response.to_json()["request"];
                        self.decide_request(request, Action::Approve).await;
                    }
                    return Some(());
                }
                Some(_) => break,
                None => self.sleep_randomly(200).await,
            }
        }
        None
    }

    fn record_submission(&self, marker: &str, acknowledged_at: Option<DateTime<Utc>>) {
        let submission = Submission {
            author: self.username.clone(),
            acknowledged_at,
        };
        let mut history = self.recorder.lock_history();
        history.requests.submissions.insert(marker.to_owned(), submission);
    }

    /// Applies `action` to the revision of `request` that this user has read.
    async fn decide_request(&mut self, request: &Value, action: Action) -> Option<()> {
        let marker = request["differences"][0]["after"].as_str().unwrap();
        let path = format!("/change-requests/{}/{}", request["id"].as_str()?, action.get_route());
        let body = match action {
            Action::Approve => Some(json!({ "revision": request["revision"] })),
            Action::Return | Action::Reject => Some(json!({ "revision": request["revision"], "reason": "Test" })),
            Action::Withdraw => None,
        };
        let acknowledged_at = match self.send_request("POST", &path, body.as_ref(), None).await {
            Some(response) if response.status == 200 => Some(Utc::now()),
            Some(_) => return None,
            None => None,
        };
        let decision = Decision {
            action,
            username: self.username.clone(),
            acknowledged_at,
        };
        let mut history = self.recorder.lock_history();
        let decisions = history.requests.decisions.entry(marker.to_owned()).or_default();
        decisions.push(decision);
        Some(())
    }

    /// Sends a request to a random server. Returns `None` if the outcome is unknown.
    async fn send_request(
        &mut self,
        method: &str,
        path: &str,
        body: Option<&Value>,
        idempotency_key: Option<&str>,
    ) -> Option<Response> {
        let mut client = self.clients.choose(&mut self.random)?.clone();
        if let Some(idempotency_key) = idempotency_key {
            client = client.with_header("idempotency-key", idempotency_key);
        }
        let path = format!("/api/v1{path}");
        let request = client.try_send_request(method, &path, body.map_or_default(Value::to_string));
        let response = timeout(REQUEST_TIMEOUT, request).await.ok()?.ok()?;
        match response.status {
            // A restore discards requests and locks, which are then not found.
            200..300 | 403 | 404 | 409 | 423 => Some(response),
            429 | 503 => None,
            _ => {
                let description = format!("{method} {path}: {}", response.as_text());
                self.recorder.lock_history().unexpected_responses.push(description);
                None
            }
        }
    }

    async fn sleep_randomly(&mut self, max_ms: u64) {
        sleep(Duration::from_millis(self.random.random_range(0..max_ms))).await;
    }
}
