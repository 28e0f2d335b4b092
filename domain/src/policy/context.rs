//! The inputs of the rules that come from outside the sections.

use chrono::{DateTime, NaiveDate, TimeZone};

use super::Jurisdiction;
use crate::values::Currency;

/// The policy's jurisdiction and currency, and the date on which the rules are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValidationContext {
    pub jurisdiction: Jurisdiction,
    pub currency: Currency,
    pub today: NaiveDate,
    /// The latest date that is not in the future. It is after `today` only if the jurisdiction has no time zone.
    pub latest_date: NaiveDate,
}

impl ValidationContext {
    /// Returns the context at `now`. See [`Jurisdiction::get_today`] for the use of its time zone.
    pub fn new(jurisdiction: Jurisdiction, currency: Currency, now: DateTime<impl TimeZone>) -> Self {
        let latest_date = jurisdiction.get_latest_date(now.clone());
        Self {
            jurisdiction,
            currency,
            today: jurisdiction.get_today(now),
            latest_date,
        }
    }
}
