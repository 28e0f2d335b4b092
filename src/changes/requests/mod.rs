//! What happens to a change request after it is sent: decisions, revisions, and the commit once it is approved or due.
//!
//! Each decision is one SQL call under the policy's row lock, so only one of several concurrent decisions is accepted.

mod decide;
mod details;
mod error;
mod receive;
mod repository;
mod revise;
mod settle;
mod worker;

use domain::{
    error::ValidationError,
    values::{IdentityNumber, is_blank, sanitize_multiline_text},
};

use crate::error::{Result, ServiceError};

/// The maximum length of a request's description, or of the reason for a decision, in characters.
const MAX_EXPLANATION_LENGTH: usize = 2000;

/// Returns `text` as it is stored, with its line breaks and with identity numbers masked. Fails with an error at `path`
/// if it is blank or too long.
fn parse_explanation(path: &str, text: &str) -> Result<String> {
    if is_blank(text) {
        return Err(ServiceError::invalid_field(path, ValidationError::Required));
    }
    let text = sanitize_multiline_text(text, MAX_EXPLANATION_LENGTH)
        .map_err(|error| ServiceError::invalid_field(path, error))?;
    Ok(IdentityNumber::mask_numbers_in_text(&text))
}
