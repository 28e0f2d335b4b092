//! A simulated editor, which runs random scenarios and records each request's outcome.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use crate::{
    checker::{Invariant, MAX_REQUEST_DELAY, Violation},
    history::{ForcedRelease, Grant, LockConflict, MissingLock, Recorder, Save, SaveOutcome, SectionKey},
    support::{Client, Edit, Response, SECTIONS, get_date_years_ago},
    test_cluster::{LOCK_EXPIRY, POLICY_COUNT, format_policy_number, get_marker},
};

/// A request with no response after this long has an unknown outcome.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(60);
/// The maximum time for which one save is retried.
const SAVE_TIMEOUT: Duration = Duration::from_secs(120);

/// One user's client. Methods that return an `Option` return `None` if the operation did not succeed.
pub struct Editor {
    /// One client for each server.
    clients: Vec<Client>,
    /// The index of the server that gets every request. With `None`, each request goes to a random server.
    pinned_server: Option<usize>,
    recorder: Arc<Recorder>,
    random: StdRng,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scenario {
    SaveWithoutLock,
    Review,
    Cancel,
    /// The editor neither saves nor releases its lock.
    Abandon,
    SaveAfterExpiry,
    SaveAfterHeartbeats,
    /// Another tab takes the lock over, and then both tabs save.
    TakeOver,
    /// A forced release runs during the save or just before it.
    ForcedRelease,
    Save,
}

impl Scenario {
    fn choose_randomly(random: &mut StdRng) -> Self {
        match random.random_range(0..200) {
            0..24 => Self::SaveWithoutLock,
            24..32 => Self::Review,
            32..40 => Self::Cancel,
            40 => Self::Abandon,
            41 => Self::SaveAfterExpiry,
            42..46 => Self::SaveAfterHeartbeats,
            46..54 => Self::TakeOver,
            54..62 => Self::ForcedRelease,
            _ => Self::Save,
        }
    }
}

impl Editor {
    /// Returns an editor whose choices are determined by `seed`.
    pub fn new(clients: Vec<Client>, recorder: Arc<Recorder>, seed: u64) -> Self {
        Self {
            clients,
            pinned_server: None,
            recorder,
            random: StdRng::seed_from_u64(seed),
        }
    }

    /// Runs random scenarios on random sections until the recorder is stopped.
    pub async fn run_until_stopped(mut self) {
        while !self.recorder.is_stopped() {
            let key = SectionKey {
                policy_index: self.random.random_range(0..POLICY_COUNT),
                section: SECTIONS[self.random.random_range(0..SECTIONS.len())],
            };
            let scenario = Scenario::choose_randomly(&mut self.random);
            if self.run_scenario(scenario, key).await.is_none() {
                self.sleep_randomly(40).await;
            }
        }
    }

    /// Returns once the server at `server_index` has granted a lock and committed a save under it. Panics after 60 s.
    pub async fn wait_for_recovery(&mut self, server_index: usize) {
        // No other editor uses this section.
        let key = SectionKey {
            policy_index: POLICY_COUNT,
            section: SECTIONS[server_index],
        };
        let editor_id = Uuid::new_v4();
        let started_at = Instant::now();
        self.pinned_server = Some(server_index);
        loop {
            if let Some(edit) = self.acquire_lock(key, json!({ "editor": editor_id })).await
                && self.save_edit(key, &edit).await.is_some()
            {
                return;
            }
            assert!(
                started_at.elapsed() < RECOVERY_TIMEOUT,
                "server {server_index} did not recover within {RECOVERY_TIMEOUT:?}"
            );
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// Returns a violation unless every section of the policy can be locked within one lease period.
    pub async fn find_stuck_lock(&self, policy_index: usize) -> Option<Violation> {
        let path = format!("/policies/{}/locks", format_policy_number(policy_index));
        let request = json!({ "sections": SECTIONS, "wait_ms": (LOCK_EXPIRY + MAX_REQUEST_DELAY).as_millis() });
        let response = self.clients[0].post(&path, &request).await;
        if response.status == 201 {
            return None;
        }
        let detail = format!("after the run, {path} returned {}", response.as_text());
        Some(Violation::new(Invariant::NoStuckLock, detail))
    }

    async fn run_scenario(&mut self, scenario: Scenario, key: SectionKey) -> Option<()> {
        let edit = self.begin_edit(scenario, key).await?;
        match scenario {
            Scenario::SaveWithoutLock => {
                self.sleep_randomly(150).await;
                self.save_edit(key, &edit).await
            }
            Scenario::Review | Scenario::Cancel => self.release_lock(key, edit.id()).await,
            Scenario::Abandon => None,
            Scenario::SaveAfterExpiry => {
                sleep(LOCK_EXPIRY + LOCK_EXPIRY / 10).await;
                self.save_or_release(key, &edit).await
            }
            Scenario::SaveAfterHeartbeats => {
                for _ in 0..3 {
                    self.sleep_randomly(600).await;
                    self.send_heartbeat(key, edit.id()).await;
                }
                self.save_or_release(key, &edit).await
            }
            Scenario::TakeOver => {
                let successor = self.acquire_lock(key, json!({ "take_over": [edit.id()] })).await?;
                self.save_edit(key, &edit).await;
                self.save_edit(key, &successor).await
            }
            Scenario::ForcedRelease => self.save_during_forced_release(key, &edit).await,
            Scenario::Save => self.save_or_release(key, &edit).await,
        }
    }

    /// Reads or locks the section, as `scenario` requires.
    async fn begin_edit(&mut self, scenario: Scenario, key: SectionKey) -> Option<Edit> {
        if scenario == Scenario::SaveWithoutLock {
            return self.read_section(key).await;
        }
        let mode = if scenario == Scenario::Review { "review" } else { "edit" };
        let wait_ms = if self.random.random_ratio(1, 4) { 300 } else { 0 };
        self.acquire_lock(key, json!({ "mode": mode, "wait_ms": wait_ms }))
            .await
    }

    async fn save_or_release(&mut self, key: SectionKey, edit: &Edit) -> Option<()> {
        let result = self.save_edit(key, edit).await;
        if result.is_none() {
            self.release_lock(key, edit.id()).await;
        }
        result
    }

    async fn save_during_forced_release(&mut self, key: SectionKey, edit: &Edit) -> Option<()> {
        let mut admin = Self::new(self.clients.clone(), self.recorder.clone(), self.random.random());
        let save = async {
            self.sleep_randomly(100).await;
            self.save_edit(key, edit).await
        };
        let (save_result, _) = tokio::join!(save, admin.force_release(key, edit.id()));
        save_result
    }

    async fn read_section(&mut self, key: SectionKey) -> Option<Edit> {
        let response = self.send_request("GET", key, "", None, None).await?;
        Some(Edit::from_section(
            key.section,
            &response.to_json()["sections"][key.section],
        ))
    }

    async fn acquire_lock(&mut self, key: SectionKey, mut request: Value) -> Option<Edit> {
        request["sections"] = json!([key.section]);
        let requested_at = Utc::now();
        let response = self.send_request("POST", key, "/locks", Some(&request), None).await?;
        let body = response.to_json();
        if response.status != 201 {
            for conflicting_lock in body["locks"].as_array().into_iter().flatten() {
                self.record_conflict(conflicting_lock, requested_at);
            }
            return None;
        }

        let edit = Edit::from_section(key.section, &body["locks"][0]);
        let granted_at = Utc::now();
        let grant = Grant {
            section_key: key,
            requested_at,
            granted_at,
            version: edit.version,
        };
        let mut history = self.recorder.lock_history();
        history.grants.entry(edit.id().to_owned()).or_insert(grant);
        history.last_renewals.insert(edit.id().to_owned(), granted_at);
        Some(edit)
    }

    fn record_conflict(&self, lock: &Value, requested_at: DateTime<Utc>) {
        // A take-over inherits `since`, so the lock's own creation time comes from its id.
        let lock_id: Uuid = lock["id"].as_str().unwrap().parse().unwrap();
        let (seconds, nanoseconds) = lock_id.get_timestamp().unwrap().to_unix();
        let created_at = DateTime::from_timestamp(seconds.cast_signed(), nanoseconds).unwrap();
        let acquired_at = created_at.max(lock["since"].as_str().unwrap().parse().unwrap());

        let mut history = self.recorder.lock_history();
        let conflict = history.conflicts.entry(lock_id.to_string()).or_insert(LockConflict {
            acquired_at,
            last_rejected_at: requested_at,
        });
        conflict.last_rejected_at = conflict.last_rejected_at.max(requested_at);
    }

    async fn send_heartbeat(&mut self, key: SectionKey, lock_id: &str) {
        self.send_request("POST", key, &format!("/locks/{lock_id}/heartbeat"), None, None)
            .await;
        self.recorder
            .lock_history()
            .last_renewals
            .insert(lock_id.to_owned(), Utc::now());
    }

    async fn release_lock(&mut self, key: SectionKey, lock_id: &str) -> Option<()> {
        self.send_request("DELETE", key, &format!("/locks/{lock_id}"), None, None)
            .await?;
        Some(())
    }

    async fn force_release(&mut self, key: SectionKey, lock_id: &str) -> Option<()> {
        let path = format!("/locks/{lock_id}/forced-release");
        let request = json!({ "reason": "Test" });
        let response = self.send_request("POST", key, &path, Some(&request), None).await?;
        if response.status != 204 {
            return None;
        }
        let forced_release = ForcedRelease {
            version: self.read_section(key).await?.version,
            read_at: Utc::now(),
        };
        let mut history = self.recorder.lock_history();
        history.forced_releases.insert(lock_id.to_owned(), forced_release);
        Some(())
    }

    /// Saves a random change with a unique marker. Retries with one idempotency key until there is a response.
    async fn save_edit(&mut self, key: SectionKey, edit: &Edit) -> Option<()> {
        let marker = format!("Mark {:016x}", self.random.random::<u64>());
        let request = self.change_randomly(edit).set_name(&marker).to_request_with_consent();
        let idempotency_key = marker.replace(' ', "-");

        let started_at = Instant::now();
        let mut outcome = SaveOutcome::Rejected;
        let response = loop {
            let attempt = self.send_request("POST", key, "/endorsements", Some(&request), Some(&idempotency_key));
            if let Some(response) = attempt.await {
                break response;
            }
            outcome = SaveOutcome::Unknown;
            assert!(
                started_at.elapsed() < SAVE_TIMEOUT,
                "a save got no response within {SAVE_TIMEOUT:?}"
            );
            self.sleep_randomly(100).await;
        };

        let was_retried = outcome == SaveOutcome::Unknown;
        if response.status == 201 {
            outcome = SaveOutcome::Acknowledged(response.to_json()["number"].as_i64().unwrap() as i32);
        } else if response.status == 409 && response.as_text().contains(&marker) {
            self.record_unexpected_response("a retry conflicts with its own first attempt", &response);
        }
        let save = Save {
            section_key: key,
            lock_id: edit.lock.clone(),
            base_version: edit.version,
            base_marker: get_marker(key.section, &edit.data),
            outcome,
            was_retried,
            ended_at: Utc::now(),
        };
        self.recorder.record_save(marker, save);
        if response.status == 201 { Some(()) } else { None }
    }

    /// Each age and each sum is valid alone, but age 9 with 500,000 exceeds the child cover limit.
    fn change_randomly(&mut self, edit: &Edit) -> Edit {
        let is_near_limit = self.random.random_bool(0.5);
        match edit.section {
            "basic" => {
                let age = if is_near_limit { 9 } else { 11 };
                edit.set_field("/insured/born_on", json!(get_date_years_ago(age)))
            }
            "coverage" => {
                let sum_insured = if is_near_limit { "500000" } else { "200000" };
                edit.set_field("/items/0/sum_insured", sum_insured)
            }
            _ => edit.clone(),
        }
    }

    /// Sends a request for `path_suffix` under the policy of `key`. Returns `None` if the outcome is unknown.
    async fn send_request(
        &mut self,
        method: &str,
        key: SectionKey,
        path_suffix: &str,
        body: Option<&Value>,
        idempotency_key: Option<&str>,
    ) -> Option<Response> {
        let mut client = self.choose_client();
        if let Some(idempotency_key) = idempotency_key {
            client = client.with_header("idempotency-key", idempotency_key);
        }
        let path = format!(
            "/api/v1/policies/{}{path_suffix}",
            format_policy_number(key.policy_index)
        );
        self.recorder.lock_history().request_count += 1;
        let request = client.try_send_request(method, &path, body.map_or_default(Value::to_string));
        let Ok(Ok(response)) = timeout(REQUEST_TIMEOUT, request).await else {
            return None;
        };
        match response.status {
            200..300 | 409 | 423 => Some(response),
            422 if response.as_text().contains("child_cover_limit") => Some(response),
            404 if let Some(lock_id) = find_named_lock(key, path_suffix, body) => {
                self.recorder.lock_history().missing_locks.push(MissingLock {
                    lock_id: lock_id.to_owned(),
                    received_at: Utc::now(),
                });
                Some(response)
            }
            429 | 503 => None,
            _ => {
                self.record_unexpected_response(&format!("{method} {path}"), &response);
                None
            }
        }
    }

    fn choose_client(&mut self) -> Client {
        let server_index = match self.pinned_server {
            Some(server_index) => server_index,
            None => self.random.random_range(0..self.clients.len()),
        };
        self.clients[server_index].clone()
    }

    fn record_unexpected_response(&self, context: &str, response: &Response) {
        let description = format!("{context}: {}", response.as_text());
        self.recorder.lock_history().unexpected_responses.push(description);
    }

    async fn sleep_randomly(&mut self, max_ms: u64) {
        sleep(Duration::from_millis(self.random.random_range(0..max_ms))).await;
    }
}

/// Returns the id of the lock in the path of a request, or in the body of a save.
fn find_named_lock<'a>(key: SectionKey, path_suffix: &'a str, body: Option<&'a Value>) -> Option<&'a str> {
    match path_suffix.strip_prefix("/locks/") {
        Some(lock_path) => lock_path.split('/').next(),
        None => body?["changes"][key.section]["lock"].as_str(),
    }
}
