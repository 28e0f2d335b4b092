//! Values from a request's headers: the language and the host.

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts, uri::Authority},
};
use domain::i18n::Language;

use crate::{
    config::is_loopback_host,
    http::cookies::{LANGUAGE_COOKIE, get_cookie},
};

/// The language of the response, as [`negotiate_language`] chooses it.
pub struct RequestLanguage(pub Language);

impl<S: Sync> FromRequestParts<S> for RequestLanguage {
    type Rejection = !;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, !> {
        Ok(Self(negotiate_language(&parts.headers)))
    }
}

/// Returns the language in the user's cookie, or else the best supported one in `Accept-Language`, or else the default.
pub fn negotiate_language(headers: &HeaderMap) -> Language {
    get_cookie(headers, LANGUAGE_COOKIE.name)
        .and_then(Language::from_tag)
        .or_else(|| find_accepted_language(headers))
        .unwrap_or_default()
}

fn find_accepted_language(headers: &HeaderMap) -> Option<Language> {
    let tags = accept_language::parse(get_header_text(headers, header::ACCEPT_LANGUAGE)?);
    tags.iter().find_map(|tag| Language::from_tag(tag))
}

/// Returns whether the `Host` header is `localhost` or a loopback address.
pub fn has_loopback_host(headers: &HeaderMap) -> bool {
    let authority = get_header_text(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok());
    authority.is_some_and(|authority| is_loopback_host(authority.host()))
}

/// Returns the first value of the header `name`, or `None` if it is absent or not ASCII.
pub fn get_header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
