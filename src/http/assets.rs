//! The static files that build.rs embeds. Their URLs contain a hash of all of them, so they can be cached forever.

use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use domain::i18n::Language;

use super::{
    error::ApiResult,
    extract::{Path, get_header_text},
};
use crate::error::ServiceError;

struct Asset {
    name: &'static str,
    content_type: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

// Defines `BUILD`, the hash, and `ASSETS`.
include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// `GET /assets/{build}/{file}`: responds with the file in the best encoding that the client accepts, or with 404 if
/// `build` is another build's hash.
pub(super) async fn serve_asset(
    Path((build, name)): Path<(String, String)>,
    headers: HeaderMap,
) -> ApiResult<Response> {
    let asset = ASSETS
        .iter()
        .find(|asset| build == BUILD && asset.name == name)
        .ok_or(ServiceError::NotFound(Language::no_such_page))?;
    let response_headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let accept_encoding = get_header_text(&headers, header::ACCEPT_ENCODING).unwrap_or_default();
    for (encoding, body) in [("br", asset.brotli), ("gzip", asset.gzip)] {
        if is_encoding_accepted(accept_encoding, encoding) {
            return Ok((response_headers, [(header::CONTENT_ENCODING, encoding)], body).into_response());
        }
    }
    Ok((response_headers, asset.plain).into_response())
}

/// Returns whether the header value `accept_encoding` lists `encoding` with no weight, or with one above 0.
fn is_encoding_accepted(accept_encoding: &str, encoding: &str) -> bool {
    let is_nonzero_digit = |character: char| ('1'..='9').contains(&character);
    accept_encoding
        .split(',')
        .filter_map(|entry| entry.trim().strip_prefix(encoding))
        .any(|weight| weight.is_empty() || weight.contains(is_nonzero_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_a_listed_encoding_unless_its_weight_is_zero() {
        assert!(is_encoding_accepted("gzip, br", "br"));
        assert!(is_encoding_accepted("br;q=0.5", "br"));
        assert!(!is_encoding_accepted("gzip, br;q=0.0", "br"));
        assert!(!is_encoding_accepted("gzip", "br"));
    }
}
