//! The client of the JSON API, and of the routes that return HTML fragments.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::OnceLock,
};

use domain::{
    api::{API_PREFIX, Problem, USER_HEADER, encode_user_header},
    i18n::Language,
};
use leptos::{prelude::window, task::spawn_local};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;
use wasm_bindgen::{JsCast, JsValue, prelude::wasm_bindgen};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, File, Headers, RequestInit, Response};

use super::clock::store_utc_offset;

#[wasm_bindgen]
extern "C" {
    /// Cancels a request.
    #[derive(Clone)]
    pub(super) type AbortController;

    #[wasm_bindgen(constructor)]
    pub(super) fn new() -> AbortController;

    #[wasm_bindgen(method)]
    pub(super) fn abort(this: &AbortController);

    #[wasm_bindgen(method, getter)]
    fn signal(this: &AbortController) -> AbortSignal;
}

/// The timeout of every request except an upload, and one that has an `AbortController`.
const REQUEST_TIMEOUT_MS: u32 = 10_000;

/// Browsers fail keepalive requests whose bodies total over 64 KiB, and a save and its draft may be sent at once.
const MAX_KEEPALIVE_BYTES: usize = 32 << 10;

/// The value of `USER_HEADER`: the account that the page was rendered for.
static USER_HEADER_VALUE: OnceLock<String> = OnceLock::new();

/// Sets the account that every request names in `USER_HEADER`. Only the first call has an effect.
pub(super) fn set_user(username: &str) {
    USER_HEADER_VALUE.get_or_init(|| encode_user_header(username));
}

/// Returns the encoded name of the account that the page was rendered for. It is empty before [`set_user`].
pub fn get_user_header() -> &'static str {
    USER_HEADER_VALUE.get().map_or("", String::as_str)
}

/// The outcome of [`fetch_html`].
pub enum HtmlResponse {
    Loaded(String),
    /// The server redirected to the sign-in page, or rejected the request.
    Rejected,
    /// There was no response, or one that reports an outage or overload.
    Unavailable,
}

/// Gets the HTML at the absolute `path`. It follows no redirect.
pub async fn fetch_html(path: String) -> HtmlResponse {
    let request = Request {
        path_prefix: "",
        redirect_mode: "manual",
        ..build_get(path)
    };
    let Ok((response, body)) = request.fetch_response().await else {
        return HtmlResponse::Unavailable;
    };
    match response.status() {
        200 => HtmlResponse::Loaded(body),
        408 | 429 | 502..=504 => HtmlResponse::Unavailable,
        _ => HtmlResponse::Rejected,
    }
}

/// The result of a request. The error is the server's `Problem`, or the one from [`build_network_error`].
pub type ApiResult<T> = Result<T, Box<Problem>>;

/// A request that has not been sent. Its path is relative to `API_PREFIX`.
pub struct Request {
    method: String,
    path_prefix: &'static str,
    path: String,
    /// The `redirect` option of `fetch`.
    redirect_mode: &'static str,
    json_body: Option<String>,
    file: Option<File>,
    idempotency_key: Option<Uuid>,
    is_keepalive: bool,
    abort_signal: Option<AbortSignal>,
}

/// Returns a `GET` request for `path`.
pub fn build_get(path: String) -> Request {
    Request::new("GET", path)
}

/// Returns a `DELETE` request for `path`.
pub fn build_delete(path: String) -> Request {
    Request::new("DELETE", path)
}

/// Returns a `POST` request for `path`, with `body` as JSON.
pub fn build_post(path: String, body: &impl Serialize) -> Request {
    build_json_request("POST", path, body)
}

/// Returns a `PUT` request for `path`, with `body` as JSON.
pub fn build_put(path: String, body: &impl Serialize) -> Request {
    build_json_request("PUT", path, body)
}

/// Returns a request with `method` for `path`, with `body` as JSON.
pub fn build_json_request(method: &str, path: String, body: &impl Serialize) -> Request {
    Request {
        json_body: serde_json::to_string(body).ok(),
        ..Request::new(method, path)
    }
}

/// Returns a `POST` request for `path`, with `file` as its body. It has no timeout.
pub fn build_upload(path: String, file: File) -> Request {
    Request {
        file: Some(file),
        ..Request::new("POST", path)
    }
}

/// Returns the error for a request with no response, or with one that is not the API's, such as a proxy's error page.
pub fn build_network_error(language: Language) -> Box<Problem> {
    Box::new(Problem {
        detail: language.no_response().to_owned(),
        ..Problem::default()
    })
}

/// Returns the problem in the `body` of an error response, or [`build_network_error`] if it has none.
pub fn parse_problem(body: &str, language: Language) -> Box<Problem> {
    match serde_json::from_str::<Problem>(body) {
        // JSON without a `status` did not come from the API.
        Ok(problem) if problem.status != 0 => Box::new(problem),
        _ => build_network_error(language),
    }
}

impl Request {
    fn new(method: &str, path: String) -> Self {
        Self {
            method: method.to_owned(),
            path_prefix: API_PREFIX,
            path,
            redirect_mode: "follow",
            json_body: None,
            file: None,
            idempotency_key: None,
            is_keepalive: false,
            abort_signal: None,
        }
    }

    /// Returns the request with `key` in its `Idempotency-Key` header.
    pub fn with_idempotency_key(mut self, key: Uuid) -> Self {
        self.idempotency_key = Some(key);
        self
    }

    /// Returns the request with an `Idempotency-Key` that depends only on `nonce`, its path and its body.
    pub fn with_content_key(self, nonce: &str) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let content_hash = hasher.hash_one((&self.path, &self.json_body));
        self.with_idempotency_key(Uuid::from_u64_pair(hasher.hash_one(nonce), content_hash))
    }

    /// Returns a request that the browser completes even if the tab closes, unless its body is over
    /// `MAX_KEEPALIVE_BYTES`.
    pub fn with_keepalive(mut self) -> Self {
        let body_length = self.json_body.as_ref().map_or(0, String::len);
        self.is_keepalive = body_length <= MAX_KEEPALIVE_BYTES;
        self
    }

    /// Returns a request that has no timeout, and fails when `controller` is aborted.
    pub(super) fn with_abort_controller(mut self, controller: &AbortController) -> Self {
        self.abort_signal = Some(controller.signal());
        self
    }

    /// Starts the request synchronously, since an unloading page may run no later task, and ignores the response.
    pub fn send_in_background(self) {
        if let Ok(promise) = self.start_fetch() {
            spawn_local(async { _ = JsFuture::from(promise).await });
        }
    }

    /// Returns the deserialized response body. Fails as [`Self::fetch_text`] does, and if the body is not a `T`.
    pub async fn fetch_json<T: DeserializeOwned>(self, language: Language) -> ApiResult<T> {
        let body = self.fetch_text(language).await?;
        serde_json::from_str(&body).map_err(|_| build_network_error(language))
    }

    /// Returns the response body. Fails if the status is not 2xx, on a timeout and on a network error.
    pub async fn fetch_text(self, language: Language) -> ApiResult<String> {
        let Ok((response, body)) = self.fetch_response().await else {
            return Err(build_network_error(language));
        };
        if response.ok() {
            return Ok(body);
        }
        Err(parse_problem(&body, language))
    }

    /// Returns the response and its body.
    async fn fetch_response(self) -> Result<(Response, String), JsValue> {
        let response: Response = JsFuture::from(self.start_fetch()?).await?.unchecked_into();
        let body = JsFuture::from(response.text()?).await?;
        Ok((response, body.as_string().unwrap_or_default()))
    }

    fn start_fetch(self) -> Result<js_sys::Promise, JsValue> {
        store_utc_offset();
        let options = RequestInit::new();
        let headers = Headers::new()?;
        if let Some(body) = &self.json_body {
            headers.set("Content-Type", "application/json")?;
            options.set_body(&body.into());
        }
        if let Some(key) = self.idempotency_key {
            headers.set("Idempotency-Key", &key.to_string())?;
        }
        headers.set(USER_HEADER, get_user_header())?;
        options.set_method(&self.method);
        options.set_headers(&headers);
        match (&self.file, &self.abort_signal) {
            (Some(file), _) => options.set_body(file),
            (None, Some(signal)) => options.set_signal(Some(signal)),
            (None, None) => options.set_signal(Some(&AbortSignal::timeout_with_u32(REQUEST_TIMEOUT_MS))),
        }
        js_sys::Reflect::set(&options, &"keepalive".into(), &self.is_keepalive.into())?;
        js_sys::Reflect::set(&options, &"redirect".into(), &self.redirect_mode.into())?;
        Ok(window().fetch_with_str_and_init(&[self.path_prefix, &self.path].concat(), &options))
    }
}
