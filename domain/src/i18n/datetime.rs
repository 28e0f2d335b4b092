//! Formats dates, times and durations in each language.

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};

use super::Language;

pub(crate) const ENGLISH_MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

const SECONDS_PER_MINUTE: i64 = 60;
const SECONDS_PER_HOUR: i64 = 60 * SECONDS_PER_MINUTE;
const SECONDS_PER_DAY: i64 = 24 * SECONDS_PER_HOUR;

messages! {
    seconds(count) => "{count} s", "{count} 秒";
    minutes(count) => "{count} min", "{count} 分钟";
    whole_hours(count) => "{count} h", "{count} 小时";
    hours(hours, minutes) => "{hours} h {minutes} min", "{hours} 小时 {minutes} 分钟";
    days(count) => "{count} days", "{count} 天";
    ago(duration) => "{duration} ago", "{duration}前";
    today_at(time) => "today {time}", "今天 {time}";
}

impl Language {
    /// Returns `date` as `1 Mar 2024` or `2024年3月1日`.
    pub fn format_date(self, date: NaiveDate) -> String {
        match self {
            Self::English => {
                let month_abbreviation = &ENGLISH_MONTH_NAMES[date.month0() as usize][..3];
                format!("{} {month_abbreviation} {}", date.day(), date.year())
            }
            Self::Chinese => format!("{}年{}月{}日", date.year(), date.month(), date.day()),
        }
    }

    /// Returns the hour and minute of `timestamp` on a 24-hour clock.
    pub fn format_time(self, timestamp: NaiveDateTime) -> String {
        format!("{:02}:{:02}", timestamp.hour(), timestamp.minute())
    }

    /// Returns `timestamp` with its date, or with the word "today" if its date is `today`. Both are in the user's
    /// time zone.
    pub fn format_local_timestamp(self, timestamp: NaiveDateTime, today: NaiveDate) -> String {
        if timestamp.date() == today {
            self.today_at(self.format_time(timestamp))
        } else {
            self.format_date_time(timestamp)
        }
    }

    /// Returns the date and the time of `timestamp`.
    pub fn format_date_time(self, timestamp: NaiveDateTime) -> String {
        [self.format_date(timestamp.date()), self.format_time(timestamp)].join(" ")
    }

    /// Returns a duration of `seconds`, rounded down to a readable unit. A negative duration counts as zero.
    pub fn format_duration(self, seconds: i64) -> String {
        let hours = seconds / SECONDS_PER_HOUR;
        let minutes = seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE;
        if seconds < SECONDS_PER_MINUTE {
            self.seconds(seconds.max(0))
        } else if seconds < SECONDS_PER_HOUR {
            self.minutes(minutes)
        } else if seconds >= 2 * SECONDS_PER_DAY {
            self.days(seconds / SECONDS_PER_DAY)
        } else if minutes == 0 {
            self.whole_hours(hours)
        } else {
            self.hours(hours, minutes)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_duration_in_the_largest_readable_unit() {
        for (seconds, expected) in [
            (-5, "0 s"),
            (59, "59 s"),
            (3599, "59 min"),
            (3659, "1 h"),
            (172_799, "47 h 59 min"),
            (172_800, "2 days"),
        ] {
            assert_eq!(Language::English.format_duration(seconds), expected);
        }
    }
}
