//! Statistics of saves, locks and contention over a period.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    policy::Section,
    values::{PolicyNumber, choices},
};

choices!(
    /// A span of time that ends now.
    Period {
        Day = "day" last_day,
        Hour = "hour" last_hour,
        Week = "week" last_week,
        Month = "month" last_month,
    }
);

/// The division of a period into time buckets of equal length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BucketLayout {
    pub bucket_count: i32,
    pub bucket_minutes: i32,
}

impl Period {
    /// Returns the number and the length of this period's buckets.
    pub const fn get_bucket_layout(self) -> BucketLayout {
        let (bucket_count, bucket_minutes) = match self {
            Self::Hour => (12, 5),
            Self::Day => (48, 30),
            Self::Week => (42, 240),
            Self::Month => (30, 1440),
        };
        BucketLayout {
            bucket_count,
            bucket_minutes,
        }
    }
}

/// Selects the period of the statistics.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InsightsFilter {
    pub period: Period,
}

/// Activity and lock contention over a period.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Insights {
    pub period: Period,
    /// Time buckets of equal length, oldest first.
    #[serde(rename = "steps")]
    pub buckets: Vec<ActivityBucket>,
    /// The end of the last bucket.
    pub end: DateTime<Utc>,
    /// Contention by policy and section, highest first.
    pub policies: Vec<PolicyContention>,
    /// Contention by section, over all policies.
    pub sections: Vec<SectionContention>,
    pub turnaround: Turnaround,
}

/// The time from receipt to completion of the change requests that were committed or rejected in a period. A scheduled
/// request counts as complete from when it was scheduled or approved.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Turnaround {
    #[serde(rename = "completed")]
    pub completed_count: i64,
    /// Null if none was completed.
    pub median_seconds: Option<i64>,
    /// How many of `completed` took at most `target_working_days`.
    #[serde(rename = "on_time")]
    pub on_time_count: i64,
    pub target_working_days: i32,
}

/// The activity in the time bucket that begins at `start`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct ActivityBucket {
    pub start: DateTime<Utc>,
    #[serde(flatten)]
    pub counts: ActivityCounts,
}

/// Counts and total durations of saves, waits and locks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ActivityCounts {
    #[serde(rename = "saves")]
    pub save_count: i64,
    /// The number of lock requests and saves that were rejected because of another user.
    #[serde(rename = "conflicts")]
    pub conflict_count: i64,
    /// The number of waits that ended, with or without the lock.
    #[serde(rename = "waits")]
    pub wait_count: i64,
    /// The total duration of `waits`.
    #[serde(rename = "waited_ms")]
    pub wait_duration_ms: i64,
    /// How many of `waits` ended without the lock.
    #[serde(rename = "abandoned_waits")]
    pub abandoned_wait_count: i64,
    /// The number of edit locks that ended. A take-over continues a hold.
    #[serde(rename = "holds")]
    pub hold_count: i64,
    /// The total duration of `holds`.
    #[serde(rename = "held_ms")]
    pub hold_duration_ms: i64,
    /// The number of review locks that ended.
    #[serde(rename = "reviews")]
    pub review_count: i64,
    /// The total duration of `reviews`.
    #[serde(rename = "reviewed_ms")]
    pub review_duration_ms: i64,
}

/// The conflicts and waits on one section of one policy.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Contested")]
pub struct PolicyContention {
    pub policy: PolicyNumber,
    /// The name of the policy's owner.
    pub owner: String,
    #[serde(flatten)]
    pub contention: SectionContention,
}

/// The number of conflicts and waits on one section.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SectionContests")]
pub struct SectionContention {
    pub section: Section,
    #[serde(rename = "conflicts")]
    pub conflict_count: i64,
    #[serde(rename = "waits")]
    pub wait_count: i64,
}
