//! A model-based test of the Lua scripts on real Redis, with random operations from fixed seeds.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    support::{Client, SECTIONS},
    test_app::{POLICY_PATH, TestApp},
};

const EDITOR_COUNT: usize = 7;
/// Bit masks over `SECTIONS`. A single section is twice as likely as each combination.
const SECTION_MASKS: [usize; 10] = [1, 1, 2, 2, 4, 4, 3, 5, 6, 7];

#[derive(Clone, Debug)]
struct LockRequest {
    editor: usize,
    sections: Vec<&'static str>,
    is_review: bool,
    /// Whether the editor asks to be queued on a conflict.
    joins_queue: bool,
}

#[derive(Debug)]
struct HeldLock {
    id: String,
    editor: usize,
    section: &'static str,
    is_review: bool,
}

/// The expected locks and queue of one policy. Each operation is applied to the model and to the server.
struct Model<'a> {
    app: &'a TestApp,
    /// Each id serves as both the editor id and the waiter id.
    editor_ids: [Uuid; EDITOR_COUNT],
    locks: Vec<HeldLock>,
    queue: Vec<LockRequest>,
}

impl<'a> Model<'a> {
    fn new(app: &'a TestApp) -> Self {
        Self {
            app,
            editor_ids: std::array::from_fn(|_| Uuid::new_v4()),
            locks: Vec::new(),
            queue: Vec::new(),
        }
    }

    fn get_client(&self, editor: usize) -> &Client {
        [&self.app.supervisor, &self.app.admin][editor % 2]
    }

    fn count_waiters_ahead(&self, editor: usize, section: &str) -> usize {
        self.queue
            .iter()
            .take_while(|waiter| waiter.editor != editor)
            .filter(|waiter| waiter.sections.contains(&section))
            .count()
    }

    fn is_grantable(&self, request: &LockRequest, section: &str) -> bool {
        let is_own = |lock: &HeldLock| lock.editor == request.editor && lock.is_review == request.is_review;
        let mut section_locks = self.locks.iter().filter(|lock| lock.section == section);
        let respects_queue =
            section_locks.clone().any(is_own) || self.count_waiters_ahead(request.editor, section) == 0;
        respects_queue && section_locks.all(|lock| is_own(lock) || (lock.is_review && request.is_review))
    }

    /// Sends `request`, and returns whether it was granted. Panics if the response differs from the model's.
    async fn request_lock(&mut self, request: &LockRequest) -> bool {
        let is_granted = request
            .sections
            .iter()
            .all(|section| self.is_grantable(request, section));
        let holds_lock = self.locks.iter().any(|lock| lock.editor == request.editor);
        let is_queued = request.joins_queue && !is_granted && !holds_lock;

        let editor_id = self.editor_ids[request.editor];
        let mode = if request.is_review { "review" } else { "edit" };
        let waiter_id = if request.joins_queue { Some(editor_id) } else { None };
        let body = json!({ "sections": request.sections, "editor": editor_id, "mode": mode, "waiter": waiter_id });
        let response = self.get_client(request.editor).request_lock(body).await;

        let expected_status = if is_granted { 201 } else { 423 };
        assert_eq!(
            response.status, expected_status,
            "{request:?} with {:?} and {:?}",
            self.locks, self.queue
        );
        let response_body = response.to_json();
        if is_queued {
            self.assert_queue_position(request, response_body["place"].as_u64().unwrap());
            if self.queue.iter().all(|waiter| waiter.editor != request.editor) {
                self.queue.push(request.clone());
            }
        } else {
            assert_eq!(response_body["place"].as_u64(), None);
            self.queue.retain(|waiter| waiter.editor != request.editor);
        }
        if is_granted {
            self.add_locks(request, response_body["locks"].as_array().unwrap());
        }
        is_granted
    }

    fn assert_queue_position(&self, request: &LockRequest, position: u64) {
        for section in &request.sections {
            // Until the expiry sweeper runs, the position also counts expired waiters.
            assert!(position > self.count_waiters_ahead(request.editor, section) as u64);
        }
    }

    fn add_locks(&mut self, request: &LockRequest, grants: &[Value]) {
        for (&section, grant) in request.sections.iter().zip(grants) {
            let id = grant["id"].as_str().unwrap().to_owned();
            if self.locks.iter().all(|lock| lock.id != id) {
                self.locks.push(HeldLock {
                    id,
                    editor: request.editor,
                    section,
                    is_review: request.is_review,
                });
            }
        }
    }

    async fn release_lock(&mut self, index: usize) {
        let lock = self.locks.remove(index);
        self.get_client(lock.editor)
            .release_lock(&lock.id)
            .await
            .expect_status(204);
    }

    /// Moves the expiry time of the lock or waiter `id` into the past, ahead of the expiry sweeper.
    fn expire_lease(&self, id: &str) {
        let mut expired_count = 0;
        for server in self.app.redis.list_masters() {
            for key in server.run_command::<Vec<String>>(&["KEYS", "*:expiries"]) {
                let lease_keys: Vec<String> = server.run_command(&["ZRANGEBYSCORE", &key, "2", "+inf"]);
                if let Some(lease_key) = lease_keys.iter().find(|lease_key| lease_key.starts_with(id)) {
                    server.run_command::<()>(&["ZADD", &key, "1", lease_key]);
                    expired_count += 1;
                }
            }
        }
        assert_ne!(expired_count, 0);
    }

    /// Expires or cancels the waiter at `index`, and gives its editor a new id.
    async fn remove_waiter(&mut self, index: usize, random: &mut StdRng) {
        let editor = self.queue.remove(index).editor;
        let waiter_id = self.editor_ids[editor];
        if random.random() {
            self.expire_lease(&waiter_id.to_string());
        } else {
            let path = format!("{POLICY_PATH}/waiters/{waiter_id}");
            self.get_client(editor)
                .call_api("DELETE", &path, "")
                .await
                .expect_status(204);
        }
        self.editor_ids[editor] = Uuid::new_v4();
    }

    /// Returns a request of a random editor. A queued editor repeats its queued request.
    fn generate_request(&self, random: &mut StdRng) -> LockRequest {
        let editor = random.random_range(0..EDITOR_COUNT);
        let mask = SECTION_MASKS[random.random_range(0..SECTION_MASKS.len())];
        if let Some(queued_request) = self.queue.iter().find(|waiter| waiter.editor == editor) {
            return queued_request.clone();
        }
        let section_indexes = (0..SECTIONS.len()).filter(|index| mask & (1 << index) != 0);
        LockRequest {
            editor,
            sections: section_indexes.map(|index| SECTIONS[index]).collect(),
            is_review: random.random_bool(0.35),
            joins_queue: random.random_bool(0.7),
        }
    }

    async fn run_random_operation(&mut self, random: &mut StdRng) {
        let lock_index = random.random_range(0..=self.locks.len());
        let waiter_index = random.random_range(0..=self.queue.len());
        match random.random_range(0..10) {
            0..=2 if lock_index < self.locks.len() => self.release_lock(lock_index).await,
            3 if lock_index < self.locks.len() => {
                let lock = self.locks.remove(lock_index);
                self.expire_lease(&lock.id);
            }
            4 if waiter_index < self.queue.len() => self.remove_waiter(waiter_index, random).await,
            _ => {
                let request = self.generate_request(random);
                self.request_lock(&request).await;
            }
        }
    }

    async fn assert_matches_server(&self) {
        let state = self.app.admin.get(&format!("{POLICY_PATH}/locks")).await.to_json();
        let server_locks = state["locks"].as_array().unwrap();
        for section in SECTIONS {
            let section_locks: Vec<&Value> = server_locks.iter().filter(|lock| lock["section"] == section).collect();
            assert!(
                section_locks.len() < 2 || section_locks.iter().all(|lock| lock["mode"] == "review"),
                "an edit lock on {section} is not exclusive: {state}"
            );
        }
        assert_eq!(server_locks.len(), self.locks.len());
        for lock in &self.locks {
            assert!(server_locks.iter().any(|server_lock| server_lock["id"] == lock.id));
        }
    }

    /// Releases every lock, and asserts that each waiter is then granted its request in order.
    async fn drain_queue(&mut self) {
        loop {
            while !self.locks.is_empty() {
                self.release_lock(0).await;
            }
            let Some(first_waiter) = self.queue.first().cloned() else {
                return;
            };
            assert!(self.request_lock(&first_waiter).await);
        }
    }
}

#[tokio::test]
async fn matches_model_under_random_operations() {
    let app = TestApp::with_flags(&["--lock-expiry=10m", "--heartbeat=2s"]).await;
    for seed in 0..3 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut model = Model::new(&app);
        for _ in 0..400 {
            model.run_random_operation(&mut random).await;
            model.assert_matches_server().await;
        }
        model.drain_queue().await;
        app.wait_for_empty_redis().await;
    }
}
