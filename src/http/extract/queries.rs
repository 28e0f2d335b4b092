//! Query strings that the pages and the API share.

use domain::error::ValidationError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    error::{Result, ServiceError, parse_optional},
    policies::AsOf,
};

const MAX_ENDORSEMENT_PAGE_SIZE: u16 = 50;

/// Selects a past state of a policy: `?on=DATE` or `?endorsement=NUMBER`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Moment")]
pub struct AsOfQuery {
    #[serde(rename = "on")]
    pub date: Option<String>,
    #[serde(rename = "endorsement")]
    endorsement_number: Option<i32>,
}

impl AsOfQuery {
    /// Returns the selected state, or `None` for the current one. Fails if the date is invalid, or both are given.
    pub fn to_as_of(&self) -> Result<Option<AsOf>> {
        let date = parse_optional("on", self.date.as_deref().unwrap_or_default())?;
        match (date, self.endorsement_number) {
            (Some(_), Some(_)) => Err(ServiceError::invalid_field("on", ValidationError::NotApplicable)),
            (Some(date), None) => Ok(Some(AsOf::Date(date))),
            (None, Some(number)) => Ok(Some(AsOf::Endorsement(number))),
            (None, None) => Ok(None),
        }
    }
}

/// A page of a policy's endorsements.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Paging")]
pub struct EndorsementPageQuery {
    pub after: Option<i32>,
    limit: Option<u16>,
}

impl EndorsementPageQuery {
    /// Returns `limit` clamped to the range from 1 to [`MAX_ENDORSEMENT_PAGE_SIZE`], which is also the default.
    pub fn get_limit(&self) -> u16 {
        let limit = self.limit.unwrap_or(MAX_ENDORSEMENT_PAGE_SIZE);
        limit.clamp(1, MAX_ENDORSEMENT_PAGE_SIZE)
    }
}
