//! URL construction. It uses no browser API, so the server calls it too.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// Returns `text` with every byte other than an ASCII letter or digit percent-encoded.
pub fn encode_url_component(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Returns the path of the sign-in page, which redirects to `next` after a successful sign-in.
pub fn build_sign_in_path(next: &str) -> String {
    format!("/sign-in?next={}", encode_url_component(next))
}
