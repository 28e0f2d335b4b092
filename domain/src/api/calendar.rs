//! The office's calendar, from which due dates are counted.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{i18n::Language, values::choices};

choices!(
    /// A day of the week.
    Weekday {
        Monday = "monday" monday,
        Tuesday = "tuesday" tuesday,
        Wednesday = "wednesday" wednesday,
        Thursday = "thursday" thursday,
        Friday = "friday" friday,
        Saturday = "saturday" saturday,
        Sunday = "sunday" sunday,
    }
);

impl Weekday {
    /// Returns the number in ISO 8601, where Monday is 1.
    pub const fn to_iso_number(self) -> i32 {
        self as i32 + 1
    }
}

/// The days on which the office works. Each list is sorted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Calendar {
    /// The IANA time zone in which a day begins and ends, such as `Asia/Shanghai`.
    pub time_zone: String,
    pub working_weekdays: Vec<Weekday>,
    pub holidays: Vec<NaiveDate>,
    /// Days that are worked although their weekday is not, such as China's make-up weekends.
    pub extra_working_days: Vec<NaiveDate>,
    /// It increases with each change.
    pub version: i32,
}

impl Calendar {
    /// Describes how this calendar differs from `previous`.
    pub fn describe_changes(&self, previous: &Self, language: Language) -> String {
        let mut changes = Vec::new();
        if self.time_zone != previous.time_zone {
            changes.push(language.calendar_changed(language.office_time_zone(), &previous.time_zone, &self.time_zone));
        }
        if self.working_weekdays != previous.working_weekdays {
            changes.push(language.calendar_changed(
                language.working_weekdays(),
                previous.format_weekdays(language),
                self.format_weekdays(language),
            ));
        }
        for (label, dates, previous_dates) in [
            (language.holidays(), &self.holidays, &previous.holidays),
            (
                language.extra_working_days(),
                &self.extra_working_days,
                &previous.extra_working_days,
            ),
        ] {
            if let Some(added) = format_dates_not_in(dates, previous_dates, language) {
                changes.push(language.calendar_dates_added(label, added));
            }
            if let Some(removed) = format_dates_not_in(previous_dates, dates, language) {
                changes.push(language.calendar_dates_removed(label, removed));
            }
        }
        changes.join(" · ")
    }

    fn format_weekdays(&self, language: Language) -> String {
        let labels: Vec<&str> = self.working_weekdays.iter().map(|day| day.label(language)).collect();
        labels.join(language.list_separator())
    }
}

/// Lists those of `dates` that are not in `excluded`. Returns `None` if there are none.
fn format_dates_not_in(dates: &[NaiveDate], excluded: &[NaiveDate], language: Language) -> Option<String> {
    let mut texts = Vec::new();
    for date in dates {
        if !excluded.contains(date) {
            texts.push(language.format_date(*date));
        }
    }
    (!texts.is_empty()).then(|| texts.join(language.list_separator()))
}

/// Replaces the calendar.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CalendarRequest {
    pub time_zone: String,
    pub working_weekdays: Vec<Weekday>,
    pub holidays: DateList,
    pub extra_working_days: DateList,
    /// If it is given, the calendar is replaced only if this is still its version.
    pub version: Option<i32>,
}

/// Dates and ranges of dates, as people type them: a list, or a text with one on each line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a list of dates, or a text with one date on each line"
)]
pub enum DateList {
    Entries(Vec<String>),
    Text(String),
}

impl Default for DateList {
    fn default() -> Self {
        Self::Entries(Vec::new())
    }
}

impl DateList {
    /// Returns each line of each entry.
    pub fn list_lines(&self) -> Vec<&str> {
        match self {
            Self::Entries(entries) => entries.iter().flat_map(|entry| entry.lines()).collect(),
            Self::Text(text) => text.lines().collect(),
        }
    }
}
