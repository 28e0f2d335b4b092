//! Post-processing of every response: rendering its error in the client's language, and adding security headers.

use std::sync::Arc;

use app::pages::{build_sign_in_path, render_error_page};
use axum::{
    Json,
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header},
    middleware::Next,
    response::{Html, IntoResponse, Redirect, Response},
};
use domain::{api::API_PREFIX, i18n::Language};
use tower_http::csrf::ProtectionError;

use super::demo_guard::check_demo_access;
use crate::{
    actor::Actor,
    error::ServiceError,
    http::{
        app_state::AppState,
        error::{ApiError, LocalizedError},
        extract::{RequestOrigin, get_session_credential, negotiate_language},
        pages::build_page_layout,
    },
};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self'; frame-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A response gets each of these unless its handler has set that header.
const DEFAULT_HEADERS: [(HeaderName, HeaderValue); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(CONTENT_SECURITY_POLICY),
    ),
    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
    (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
];

/// The parts of a request that an error response depends on. The headers are parsed only if there is an error.
struct ErrorContext {
    uri: Uri,
    method: Method,
    cookie: Option<HeaderValue>,
    accept_language: Option<HeaderValue>,
}

/// Runs the rest of the stack unless the demo guard rejects `request`. Then replaces a response that carries an error,
/// and adds the security headers.
pub(super) async fn finalize_response(
    request: Request,
    next: Next,
    origin: &RequestOrigin,
    state: &AppState,
) -> Response {
    let context = ErrorContext::from_request(&request);
    let mut response = match check_demo_access(state.database.deployment(), &request) {
        Ok(()) => next.run(request).await,
        Err(error) => ApiError::from(error).into_response(),
    };

    if let Some(error) = take_error(&mut response) {
        let allowed_methods = response.headers_mut().remove(header::ALLOW);
        // Boxed, so that the error path does not enlarge the future of every request.
        response = Box::pin(context.render_error_response(error, state)).await;
        if let Some(allowed_methods) = allowed_methods {
            response.headers_mut().insert(header::ALLOW, allowed_methods);
        }
    }
    add_default_headers(response.headers_mut());
    if !origin.is_plain_loopback {
        mark_cookies_secure(response.headers_mut());
    }
    response
}

/// Returns the error of a handler or an extractor, or else the rejection of the CSRF layer.
fn take_error(response: &mut Response) -> Option<ApiError> {
    if let Some(error) = response.extensions_mut().remove::<ApiError>() {
        return Some(error);
    }
    if response.extensions().get::<ProtectionError>().is_some() {
        return Some(ServiceError::Forbidden(Language::cross_site).into());
    }
    None
}

fn add_default_headers(headers: &mut HeaderMap) {
    // The extra entry is for the request id.
    headers.reserve(DEFAULT_HEADERS.len() + 1);
    for (name, value) in DEFAULT_HEADERS {
        headers.entry(name).or_insert(value);
    }
}

fn mark_cookies_secure(headers: &mut HeaderMap) {
    let header::Entry::Occupied(mut cookies) = headers.entry(header::SET_COOKIE) else {
        return;
    };
    for cookie in cookies.iter_mut() {
        if let Ok(secure_cookie) = HeaderValue::from_bytes(&[cookie.as_bytes(), b"; Secure"].concat()) {
            *cookie = secure_cookie;
        }
    }
}

impl ErrorContext {
    fn from_request(request: &Request) -> Self {
        Self {
            uri: request.uri().clone(),
            method: request.method().clone(),
            cookie: request.headers().get(header::COOKIE).cloned(),
            accept_language: request.headers().get(header::ACCEPT_LANGUAGE).cloned(),
        }
    }

    /// Returns a problem document for the API, a redirect to the sign-in page for an unauthenticated `GET` of a page,
    /// and otherwise an error page.
    async fn render_error_response(&self, error: ApiError, state: &AppState) -> Response {
        let headers = self.to_headers();
        let language = negotiate_language(&headers);
        let error = error.to_localized_error(language);
        if self.uri.path().starts_with(API_PREFIX) {
            return render_problem_response(error);
        }
        let actor = find_signed_in_actor(state, &headers, error.status).await;
        let mut layout = build_page_layout(language, actor.as_deref(), &self.uri, &state.clock);
        if self.method != Method::GET {
            // The page's links and its language button load `current_path` with `GET`, which this route may lack.
            layout.current_path = "/".to_owned();
        }
        if error.status == StatusCode::UNAUTHORIZED && self.method == Method::GET {
            return Redirect::to(&build_sign_in_path(&layout.current_path)).into_response();
        }
        let page = Html(render_error_page(layout, error.problem));
        (error.status, error.headers, page).into_response()
    }

    fn to_headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        if let Some(cookie) = &self.cookie {
            headers.insert(header::COOKIE, cookie.clone());
        }
        if let Some(accept_language) = &self.accept_language {
            headers.insert(header::ACCEPT_LANGUAGE, accept_language.clone());
        }
        headers
    }
}

/// Returns the user of the session cookie in `headers`, for the navigation bar of an error page. Returns `None` if
/// there is no valid session, and for a `status` that reports overload or an outage, when a lookup would add to it.
async fn find_signed_in_actor(state: &AppState, headers: &HeaderMap, status: StatusCode) -> Option<Arc<Actor>> {
    if !status.is_client_error() || matches!(status, StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS) {
        return None;
    }
    let credential = get_session_credential(headers)?;
    state.sessions.authenticate(credential).await.ok()
}

fn render_problem_response(error: LocalizedError) -> Response {
    let mut headers = error.headers;
    if error.status == StatusCode::UNAUTHORIZED {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    headers.insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/problem+json"),
    );
    (error.status, headers, Json(error.problem)).into_response()
}
