//! The plain HTML forms: signing in with a password, signing out and choosing a language.

use app::pages::{SignInForm, render_sign_in_page};
use axum::{
    Extension,
    http::{HeaderMap, Uri},
    response::{AppendHeaders, Html, IntoResponse, Redirect, Response},
};
use domain::i18n::Language;
use serde::Deserialize;
use tower_sessions::Session;

use super::layout::{HOME_PATH, PageResult, build_page_layout};
use crate::{
    accounts::{BrowserTokens, SignInClient},
    http::{
        app_state::State,
        cookies::{FORCE_LOGIN_COOKIE, KNOWN_BROWSER_COOKIE, SESSION_COOKIE, build_language_cookie, get_cookie},
        error::{ApiError, ApiResult},
        extract::{Caller, Form, Query, RequestLanguage, RequestOrigin, get_session_credential},
    },
};

/// The query of the sign-in page.
#[derive(Deserialize)]
pub(super) struct SignInQuery {
    /// The path to which to redirect after the sign-in.
    pub next: Option<String>,
    /// Present, with any value, after a sign-out.
    #[serde(rename = "signed-out")]
    signed_out: Option<String>,
}

/// The body of the sign-in form.
#[derive(Deserialize)]
pub(super) struct SignInSubmission {
    name: String,
    password: String,
    next: Option<String>,
}

/// The body of the language form.
#[derive(Deserialize)]
pub(super) struct LanguageSubmission {
    language: Language,
    next: Option<String>,
}

pub(super) async fn show_sign_in_form(
    state: State,
    RequestLanguage(language): RequestLanguage,
    uri: Uri,
    Query(query): Query<SignInQuery>,
) -> PageResult {
    let mut form = SignInForm {
        next: sanitize_redirect_path(query.next.as_deref()).to_owned(),
        is_signed_out: query.signed_out.is_some(),
        has_single_sign_on: state.config.oidc.is_enabled(),
        ..SignInForm::default()
    };
    // After a sign-out this page clears the tab's storage, so it must not depend on PostgreSQL.
    if !form.has_single_sign_on && !form.is_signed_out {
        form.has_no_accounts = !state.accounts.has_accounts().await?;
    }
    let layout = build_page_layout(language, None, &uri, &state.clock);
    Ok(Html(render_sign_in_page(layout, form)))
}

/// Redirects to `next` on success. On failure, responds with the form, the error's message and the error's status.
pub(super) async fn submit_sign_in_form(
    state: State,
    RequestLanguage(language): RequestLanguage,
    uri: Uri,
    headers: HeaderMap,
    session: Session,
    Extension(origin): Extension<RequestOrigin>,
    Form(submission): Form<SignInSubmission>,
) -> Response {
    let next = sanitize_redirect_path(submission.next.as_deref());
    let browser_cookie = get_cookie(&headers, KNOWN_BROWSER_COOKIE.name).unwrap_or_default();
    let mut client = SignInClient {
        address: origin.client_address,
        browser_tokens: BrowserTokens::from_cookie_value(browser_cookie),
    };
    let result = state
        .accounts
        .sign_in_with_password(&session, &mut client, &submission.name, submission.password)
        .await;
    match result {
        Ok(account_language) => {
            let mut cookies = vec![KNOWN_BROWSER_COOKIE.build_set_header(&client.browser_tokens.to_cookie_value())];
            cookies.extend(account_language.map(build_language_cookie));
            (AppendHeaders(cookies), Redirect::to(next)).into_response()
        }
        Err(error) => {
            let error = ApiError::from(error).to_localized_error(language);
            let form = SignInForm {
                next: next.to_owned(),
                username: submission.name,
                error_message: Some(error.problem.detail),
                has_single_sign_on: state.config.oidc.is_enabled(),
                ..SignInForm::default()
            };
            let layout = build_page_layout(language, None, &uri, &state.clock);
            (error.status, error.headers, Html(render_sign_in_page(layout, form))).into_response()
        }
    }
}

/// Removes the cookie itself, since the session layer removes it only after PostgreSQL has deleted the session.
pub(super) async fn sign_out(state: State, headers: HeaderMap) -> impl IntoResponse {
    if let Some(credential) = get_session_credential(&headers) {
        state.accounts.sign_out(credential).await;
    }
    let mut cookies = vec![SESSION_COOKIE.build_removal_header()];
    if state.config.oidc.is_enabled() {
        cookies.push(FORCE_LOGIN_COOKIE.build_set_header("1"));
    }
    (AppendHeaders(cookies), Redirect::to("/sign-in?signed-out"))
}

/// Sets the language cookie, and also the account's language if the request is authenticated.
pub(super) async fn choose_language(
    state: State,
    caller: ApiResult<Caller>,
    Form(submission): Form<LanguageSubmission>,
) -> ApiResult<impl IntoResponse> {
    if let Ok(Caller(actor)) = caller {
        state.accounts.set_language(&actor, submission.language).await?;
    }
    let next = sanitize_redirect_path(submission.next.as_deref());
    Ok(([build_language_cookie(submission.language)], Redirect::to(next)))
}

/// Returns `next` if it is a path on this site, and otherwise the home page's. This prevents an open redirect.
pub(super) fn sanitize_redirect_path(next: Option<&str>) -> &str {
    match next {
        Some(path) if is_local_path(path) => path,
        _ => HOME_PATH,
    }
}

/// Browsers read a backslash as a slash, and ignore tabs and newlines, so those could hide a leading `//`.
fn is_local_path(path: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    path.starts_with('/') && !path.starts_with("//") && path.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redirects_only_to_paths_on_this_site() {
        assert_eq!(sanitize_redirect_path(Some("/audit?kind=save")), "/audit?kind=save");
        assert_eq!(sanitize_redirect_path(None), "/work");
        for next in [
            "",
            "https://example.com",
            "//example.com",
            "/\\example.com",
            "/\t/example.com",
        ] {
            assert_eq!(sanitize_redirect_path(Some(next)), "/work", "{next:?}");
        }
    }
}
