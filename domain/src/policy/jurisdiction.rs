//! Jurisdictions, and the current date in each.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, TimeDelta, TimeZone, Utc};
use tzdb_data::time_zone::{america::LOS_ANGELES, asia::SHANGHAI};

use crate::values::choices;

choices!(
    /// The law that determines a policy's rules. It is independent of the user's language.
    Jurisdiction {
        China = "CN" china,
        UnitedStates = "US" united_states,
        Other = "other" other_choice,
    }
);

/// The greatest offset from UTC of any time zone.
const MAX_UTC_OFFSET: TimeDelta = TimeDelta::hours(14);

impl Jurisdiction {
    /// Returns the calendar date at `now`: in Beijing, in Los Angeles, or for `Other` in the time zone of `now`.
    pub fn get_today(self, now: DateTime<impl TimeZone>) -> NaiveDate {
        match self.find_utc_offset(now.timestamp()) {
            Some(utc_offset) => (now.naive_utc() + utc_offset).date(),
            None => now.date_naive(),
        }
    }

    /// Returns the instant at which `date` begins: in Beijing, in Los Angeles, or for `Other` at `author_offset`.
    pub fn get_start_of_day(self, date: NaiveDate, author_offset: FixedOffset) -> DateTime<Utc> {
        let utc_midnight = date.and_time(NaiveTime::MIN).and_utc();
        // Neither zone changes its offset between midnight in UTC and local midnight.
        match self.find_utc_offset(utc_midnight.timestamp()) {
            Some(utc_offset) => utc_midnight - utc_offset,
            None => utc_midnight - TimeDelta::seconds(author_offset.local_minus_utc().into()),
        }
    }

    /// Returns the latest date that is not in the future at `now`. For `Other`, that is in any time zone.
    pub fn get_latest_date(self, now: DateTime<impl TimeZone>) -> NaiveDate {
        match self {
            Self::China | Self::UnitedStates => self.get_today(now),
            Self::Other => (now.naive_utc() + MAX_UTC_OFFSET).date(),
        }
    }

    /// Returns the offset from UTC at the Unix time `timestamp`, or `None` for `Other`, which has no time zone.
    fn find_utc_offset(self, timestamp: i64) -> Option<TimeDelta> {
        let time_zone = match self {
            Self::China => SHANGHAI,
            Self::UnitedStates => LOS_ANGELES,
            Self::Other => return None,
        };
        let offset_seconds = time_zone
            .find_local_time_type(timestamp)
            .map_or(0, |local_time_type| local_time_type.ut_offset());
        Some(TimeDelta::seconds(offset_seconds.into()))
    }
}
