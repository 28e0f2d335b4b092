//! The position at which a page of a timeline begins.

use chrono::{DateTime, Utc};

use crate::infra::cursor::{decode_cursor, encode_cursor};

/// The newest endorsement and the newest activity that a page may have.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TimelineCursor {
    /// 0 if no endorsement remains.
    pub endorsement_number: i32,
    pub activity: ActivityPosition,
}

/// A position in the list of notes, request steps and attachments.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ActivityPosition {
    Latest,
    At {
        time: DateTime<Utc>,
        sort_key: String,
    },
    /// No activity remains.
    End,
}

impl TimelineCursor {
    /// Returns the cursor of the first page of a policy whose latest endorsement is `endorsement_number`.
    pub fn from_latest(endorsement_number: i32) -> Self {
        Self {
            endorsement_number,
            activity: ActivityPosition::Latest,
        }
    }

    /// Parses the result of [`Self::to_text`]. Returns `None` for any other `text`.
    pub fn from_text(text: &str) -> Option<Self> {
        let (endorsement_number, activity): (u32, String) = decode_cursor(text, '_')?;
        let activity = match activity.as_str() {
            "latest" => ActivityPosition::Latest,
            "end" => ActivityPosition::End,
            _ => parse_activity_position(&activity)?,
        };
        Some(Self {
            endorsement_number: endorsement_number.try_into().ok()?,
            activity,
        })
    }

    /// Returns the cursor as text that needs no escaping in a URL.
    pub fn to_text(&self) -> String {
        let activity = match &self.activity {
            ActivityPosition::Latest => "latest".to_owned(),
            ActivityPosition::At { time, sort_key } => encode_cursor(time.timestamp_micros(), '_', sort_key),
            ActivityPosition::End => "end".to_owned(),
        };
        encode_cursor(self.endorsement_number, '_', activity)
    }

    /// Whether no entry remains.
    pub fn is_at_end(&self) -> bool {
        self.endorsement_number == 0 && self.activity == ActivityPosition::End
    }
}

fn parse_activity_position(text: &str) -> Option<ActivityPosition> {
    let (microseconds, sort_key): (u64, String) = decode_cursor(text, '_')?;
    let time = DateTime::from_timestamp_micros(microseconds.try_into().ok()?)?;
    let is_valid_key = sort_key.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_valid_key.then_some(ActivityPosition::At { time, sort_key })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_its_own_text() {
        for text in [
            "0_end",
            "7_latest",
            "7_1767225600000001_0000000000000000042",
            "0_1_ab-12",
        ] {
            assert_eq!(TimelineCursor::from_text(text).unwrap().to_text(), text);
        }
    }

    #[test]
    fn rejects_other_text() {
        for text in [
            "",
            "7",
            "7_",
            "-1_end",
            "4294967295_end",
            "7_-1_0",
            "7_1_\0",
            "7_9223372036854775807_0",
        ] {
            assert_eq!(TimelineCursor::from_text(text), None, "{text}");
        }
    }
}
