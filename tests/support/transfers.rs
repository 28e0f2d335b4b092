//! Starts imports and exports through the API, and waits for them.

use std::time::Duration;

use axum::body::Bytes;
use serde_json::Value;

use super::{Client, Response, wait_until_with_timeout};

/// A transfer runs at the lowest scheduling priority, so it makes little progress while other tests keep the CPU busy.
pub const TRANSFER_TIMEOUT: Duration = Duration::from_secs(300);

impl Client {
    /// Uploads `file` for an import, with the name `book.csv`.
    pub async fn upload_file(&self, file: impl Into<Bytes>) -> Response {
        self.call_api("POST", "/imports?name=book.csv", file).await
    }

    /// Starts a run of the uploaded file `upload` with `options`.
    pub async fn start_import(&self, upload: &Value, options: &Value) -> Response {
        let path = format!("/imports/{}/runs", upload["id"].as_str().unwrap());
        self.post(&path, options).await
    }

    /// Waits for the transfer that `start_response` created, and returns it. Panics unless it finishes.
    pub async fn wait_for_transfer(&self, start_response: Response) -> Value {
        let started = start_response.expect_status(201).to_json();
        let path = format!("/transfers/{}", started["id"].as_str().unwrap());
        let has_ended = async || self.get(&path).await.to_json()["progress"]["state"] != "running";
        wait_until_with_timeout(TRANSFER_TIMEOUT, has_ended).await;
        let transfer = self.get(&path).await.to_json();
        assert_eq!(transfer["progress"]["state"], "finished", "{}", transfer["failure"]);
        transfer
    }

    /// Returns the result file of the finished `transfer`.
    pub async fn download_result(&self, transfer: &Value) -> Bytes {
        let path = format!("/transfers/{}/result", transfer["id"].as_str().unwrap());
        self.get(&path).await.expect_status(200).body
    }

    /// Runs the export `request`, and returns its file. Panics unless it finishes.
    pub async fn download_export(&self, request: Value) -> Bytes {
        let start_response = self.post("/exports", &request).await;
        let transfer = self.wait_for_transfer(start_response).await;
        self.download_result(&transfer).await
    }
}
