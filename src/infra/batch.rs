//! Groups concurrent requests into batches, so that they share a round trip.
//!
//! A request that arrives at an idle batcher is executed at once. Those that arrive while a batch is executing form
//! the next batch.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, oneshot},
    task::yield_now,
    time::{Instant, timeout, timeout_at},
};

use super::tasks::TaskSupervisor;

/// How many times the batcher yields to tasks that are about to submit a request.
const MAX_YIELD_COUNT: usize = 4;
/// How many pending requests are considered for a batch. It exceeds the size of a batch, so that requests with the
/// same conflict key do not hold up those behind them.
const MAX_PENDING_COUNT: usize = 512;

/// Executes the batches of one [`Batcher`].
pub trait BatchHandler: Send + Sync + 'static {
    type Request: Send;
    type Response: Send;

    /// Returns one response for each of `requests`, in their order.
    fn execute_batch(&self, requests: Vec<Self::Request>) -> impl Future<Output = Vec<Self::Response>> + Send;

    /// Returns the key of what the request writes. A batch is sorted by it, and has at most one request per key.
    fn get_conflict_key(_request: &Self::Request) -> Option<&str> {
        None
    }

    /// Returns whether the request may wait for [`BatchOptions::window`], so that others can join it.
    fn can_wait(_request: &Self::Request) -> bool {
        false
    }
}

/// The limits of one [`Batcher`].
#[derive(Clone, Copy)]
pub struct BatchOptions {
    pub max_batch_size: usize,
    /// How long a batch waits for more requests, while [`BatchHandler::can_wait`] is true for all that it has.
    pub window: Duration,
    /// How long the next batch waits for the previous one to finish. With `None`, batches never overlap.
    pub stall_timeout: Option<Duration>,
    pub abandoned_requests: AbandonedRequests,
}

/// What happens to a queued request whose caller has stopped waiting for the response.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AbandonedRequests {
    Skip,
    Execute,
}

/// The sending end of a queue whose requests a background task executes in batches.
pub struct Batcher<Handler: BatchHandler> {
    queue: mpsc::UnboundedSender<PendingRequest<Handler>>,
}

struct PendingRequest<Handler: BatchHandler> {
    request: Handler::Request,
    response_sender: oneshot::Sender<Handler::Response>,
}

/// The receiving end of a [`Batcher`]'s queue.
struct BatchCollector<Handler: BatchHandler> {
    options: BatchOptions,
    queue: mpsc::UnboundedReceiver<PendingRequest<Handler>>,
    /// The requests that were received from `queue` and are in no batch yet, oldest first.
    pending: Vec<PendingRequest<Handler>>,
}

impl<Handler: BatchHandler> Batcher<Handler> {
    /// Returns a batcher, and spawns its loop as the service task `name`.
    pub fn start(name: &'static str, handler: Handler, options: BatchOptions, tasks: &TaskSupervisor) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let collector = BatchCollector {
            options,
            queue: receiver,
            pending: Vec::new(),
        };
        tasks.spawn_service(name, async move {
            run_batch_loop(Arc::new(handler), collector).await;
            // The batcher was dropped, which is no failure for the supervisor to report.
            std::future::pending::<()>().await;
        });
        Self { queue: sender }
    }

    /// Queues `request` and returns its response, or `None` if the task that executed its batch panicked.
    pub async fn submit_request(&self, request: Handler::Request) -> Option<Handler::Response> {
        let (response_sender, response_receiver) = oneshot::channel();
        let pending = PendingRequest {
            request,
            response_sender,
        };
        self.queue.send(pending).ok()?;
        response_receiver.await.ok()
    }
}

async fn run_batch_loop<Handler: BatchHandler>(handler: Arc<Handler>, mut collector: BatchCollector<Handler>) {
    while let Some(batch) = collector.wait_for_batch().await {
        if batch.is_empty() {
            continue;
        }
        let execution = respond_to_batch(handler.clone(), batch);
        match collector.options.stall_timeout {
            // After the timeout, the spawned task goes on beside the next batch.
            Some(stall_timeout) => _ = timeout(stall_timeout, tokio::spawn(execution)).await,
            None => execution.await,
        }
    }
}

async fn respond_to_batch<Handler: BatchHandler>(handler: Arc<Handler>, batch: Vec<PendingRequest<Handler>>) {
    let mut requests = Vec::with_capacity(batch.len());
    let mut response_senders = Vec::with_capacity(batch.len());
    for pending in batch {
        requests.push(pending.request);
        response_senders.push(pending.response_sender);
    }
    let responses = handler.execute_batch(requests).await;
    for (response_sender, response) in response_senders.into_iter().zip(responses) {
        // This fails only if the caller has stopped waiting.
        _ = response_sender.send(response);
    }
}

impl<Handler: BatchHandler> BatchCollector<Handler> {
    /// Returns the next batch, which is empty if all requests were abandoned, or `None` if the batcher was dropped.
    async fn wait_for_batch(&mut self) -> Option<Vec<PendingRequest<Handler>>> {
        if self.pending.is_empty() {
            let first = self.queue.recv().await?;
            self.pending.push(first);
            self.receive_queued_requests();
        }
        self.wait_for_window().await;
        self.yield_to_callers().await;
        if self.options.abandoned_requests == AbandonedRequests::Skip {
            self.pending.retain(|pending| !pending.response_sender.is_closed());
        }
        Some(self.take_next_batch())
    }

    /// Receives requests until the window ends, the batch is full, or one of them can't wait.
    async fn wait_for_window(&mut self) {
        let deadline = Instant::now() + self.options.window;
        let mut checked_count = 0;
        while self.pending.len() < self.options.max_batch_size {
            let unchecked = &self.pending[checked_count..];
            if !unchecked.iter().all(|pending| Handler::can_wait(&pending.request)) {
                return;
            }
            checked_count = self.pending.len();

            let free_count = self.options.max_batch_size - self.pending.len();
            let received = timeout_at(deadline, self.queue.recv_many(&mut self.pending, free_count)).await;
            if !matches!(received, Ok(1..)) {
                return;
            }
        }
    }

    /// Lets runnable tasks run for as long as they submit requests. An idle server has none, so this needs no timer
    /// and does not delay a single request.
    async fn yield_to_callers(&mut self) {
        for _ in 0..MAX_YIELD_COUNT {
            yield_now().await;
            let previous_count = self.pending.len();
            self.receive_queued_requests();
            if self.pending.len() == previous_count {
                return;
            }
        }
    }

    fn receive_queued_requests(&mut self) {
        while self.pending.len() < MAX_PENDING_COUNT {
            let Ok(pending) = self.queue.try_recv() else {
                return;
            };
            self.pending.push(pending);
        }
    }

    /// Removes the oldest pending requests that have distinct conflict keys, and returns them sorted by key.
    fn take_next_batch(&mut self) -> Vec<PendingRequest<Handler>> {
        let mut batch: Vec<PendingRequest<Handler>> = Vec::new();
        for pending in std::mem::take(&mut self.pending) {
            let is_full = batch.len() == self.options.max_batch_size;
            if is_full || has_conflict_key(&batch, pending.get_conflict_key()) {
                self.pending.push(pending);
            } else {
                batch.push(pending);
            }
        }
        batch.sort_by(|left, right| left.get_conflict_key().cmp(&right.get_conflict_key()));
        batch
    }
}

impl<Handler: BatchHandler> PendingRequest<Handler> {
    fn get_conflict_key(&self) -> Option<&str> {
        Handler::get_conflict_key(&self.request)
    }
}

fn has_conflict_key<Handler: BatchHandler>(batch: &[PendingRequest<Handler>], key: Option<&str>) -> bool {
    key.is_some() && batch.iter().any(|pending| pending.get_conflict_key() == key)
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, future::join_all};
    use tokio::sync::Notify;

    use super::*;

    const TEST_TIMEOUT: Duration = Duration::from_secs(15);
    const OPTIONS: BatchOptions = BatchOptions {
        max_batch_size: 3,
        window: Duration::from_hours(1),
        stall_timeout: None,
        abandoned_requests: AbandonedRequests::Skip,
    };

    /// Responds to each request with its whole batch. A request "KEY:…" has a conflict key, "deferrable" can wait,
    /// and "blocked" makes its batch hang.
    #[derive(Default)]
    struct EchoHandler {
        blocked: Arc<Notify>,
    }

    impl BatchHandler for EchoHandler {
        type Request = &'static str;
        type Response = String;

        async fn execute_batch(&self, requests: Vec<&'static str>) -> Vec<String> {
            if requests.contains(&"blocked") {
                self.blocked.notify_one();
                std::future::pending::<()>().await;
            }
            vec![requests.join(" "); requests.len()]
        }

        fn get_conflict_key(request: &Self::Request) -> Option<&str> {
            request.split_once(':').map(|(key, _)| key)
        }

        fn can_wait(request: &Self::Request) -> bool {
            *request == "deferrable"
        }
    }

    fn start_batcher(options: BatchOptions) -> Batcher<EchoHandler> {
        Batcher::start("test", EchoHandler::default(), options, &TaskSupervisor::default())
    }

    async fn submit_requests(batcher: &Batcher<EchoHandler>, requests: &[&'static str]) -> Vec<String> {
        let responses = join_all(requests.iter().map(|request| batcher.submit_request(request)));
        let responses = timeout(TEST_TIMEOUT, responses).await.expect("no response within 15 s");
        responses.into_iter().map(Option::unwrap).collect()
    }

    #[tokio::test]
    async fn limits_the_batch_size() {
        let responses = submit_requests(&start_batcher(OPTIONS), &["c", "b", "a", "d"]).await;
        assert_eq!(responses, ["c b a", "c b a", "c b a", "d"]);
    }

    #[tokio::test]
    async fn sorts_by_conflict_key_and_defers_a_repeated_key() {
        let responses = submit_requests(&start_batcher(OPTIONS), &["B:1", "B:2", "A:3"]).await;
        assert_eq!(responses, ["A:3 B:1", "B:2", "A:3 B:1"]);
    }

    #[tokio::test]
    async fn handles_an_abandoned_request_as_configured() {
        for (abandoned_requests, expected) in [(AbandonedRequests::Skip, "b"), (AbandonedRequests::Execute, "a b")] {
            let batcher = start_batcher(BatchOptions {
                abandoned_requests,
                ..OPTIONS
            });
            assert_eq!(batcher.submit_request("a").now_or_never(), None);
            assert_eq!(submit_requests(&batcher, &["b"]).await, [expected]);
        }
    }

    #[tokio::test]
    async fn ends_the_window_for_a_request_that_cannot_wait() {
        let batcher = start_batcher(OPTIONS);
        let mut deferrable = Box::pin(batcher.submit_request("deferrable"));
        assert!(timeout(Duration::from_millis(20), &mut deferrable).await.is_err());
        assert_eq!(submit_requests(&batcher, &["a"]).await, ["deferrable a"]);
    }

    #[tokio::test]
    async fn executes_the_next_batch_after_the_stall_timeout() {
        let handler = EchoHandler::default();
        let blocked = handler.blocked.clone();
        let options = BatchOptions {
            stall_timeout: Some(Duration::from_millis(1)),
            abandoned_requests: AbandonedRequests::Execute,
            ..OPTIONS
        };
        let batcher = Batcher::start("test", handler, options, &TaskSupervisor::default());
        assert_eq!(batcher.submit_request("blocked").now_or_never(), None);
        blocked.notified().await;
        assert_eq!(submit_requests(&batcher, &["a"]).await, ["a"]);
    }
}
