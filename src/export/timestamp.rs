//! The format of timestamps in exported files.

use chrono::{DateTime, Utc};

/// Returns `timestamp` as `2024-03-01 09:30:00 UTC`.
pub(super) fn format_timestamp(timestamp: DateTime<Utc>) -> String {
    timestamp.format("%F %T UTC").to_string()
}
