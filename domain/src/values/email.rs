//! E-mail addresses.

use email_address::{EmailAddress, Options};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ParseInput, normalize_text};
use crate::error::ValidationError;

/// An e-mail address with a top-level domain and no display name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Email(String);

impl ParseInput for Email {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        let address = normalize_text(text);
        let options = Options::default().with_required_tld().without_display_text();
        EmailAddress::parse_with_options(&address, options).map_err(|_| ValidationError::BadEmail)?;
        Ok(Self(address))
    }
}

impl Email {
    /// Returns the address.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
