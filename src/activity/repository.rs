//! The SQL of the `activity` and `section_contention` tables, whose rows are buckets of 5 minutes.

use chrono::{DateTime, Utc};
use domain::api::{ActivityBucket, ActivityCounts, BucketLayout, PolicyContention, SectionContention};

use super::counters::ActivityCounters;
use crate::{
    error::Result,
    infra::postgres::{Database, parse_column},
};

/// The conflicts and waits of a period. Both lists have the most contended entry first.
#[derive(Default)]
pub(super) struct ContentionReport {
    pub policies: Vec<PolicyContention>,
    /// The totals of each section over all policies.
    pub sections: Vec<SectionContention>,
}

/// Adds `counters` to the current bucket of both tables, in one statement.
pub(super) async fn add_counts(database: &Database, counters: ActivityCounters) -> sqlx::Result<()> {
    let mut policy_keys = Vec::new();
    let mut section_codes = Vec::new();
    let mut conflict_counts = Vec::new();
    let mut wait_counts = Vec::new();
    for ((policy_key, section_code), counts) in counters.contention {
        policy_keys.push(policy_key);
        section_codes.push(section_code);
        conflict_counts.push(counts.conflict_count);
        wait_counts.push(counts.wait_count);
    }

    let totals = counters.totals;
    sqlx::query!(
        "with updated_totals as (
             insert into activity as stored (
                 bucket_start, save_count, conflict_count, wait_count, wait_duration_ms, abandoned_wait_count,
                 hold_count, hold_duration_ms, review_count, review_duration_ms)
             values (get_activity_bucket(now()), $1, $2, $3, $4, $5, $6, $7, $8, $9)
             on conflict (bucket_start) do update
             set save_count = stored.save_count + $1,
                 conflict_count = stored.conflict_count + $2,
                 wait_count = stored.wait_count + $3,
                 wait_duration_ms = stored.wait_duration_ms + $4,
                 abandoned_wait_count = stored.abandoned_wait_count + $5,
                 hold_count = stored.hold_count + $6,
                 hold_duration_ms = stored.hold_duration_ms + $7,
                 review_count = stored.review_count + $8,
                 review_duration_ms = stored.review_duration_ms + $9)
         insert into section_contention as stored (bucket_start, policy, section, conflict_count, wait_count)
         select get_activity_bucket(now()), * from unnest($10::text[], $11::text[], $12::bigint[], $13::bigint[])
         on conflict (bucket_start, policy, section) do update
         set conflict_count = stored.conflict_count + excluded.conflict_count,
             wait_count = stored.wait_count + excluded.wait_count",
        totals.save_count,
        totals.conflict_count,
        totals.wait_count,
        totals.wait_duration_ms,
        totals.abandoned_wait_count,
        totals.hold_count,
        totals.hold_duration_ms,
        totals.review_count,
        totals.review_duration_ms,
        &policy_keys,
        section_codes as _,
        &conflict_counts,
        &wait_counts,
    )
    .execute(database)
    .await?;
    Ok(())
}

/// Returns the totals for each bucket of `layout`, oldest first. The last one ends with the current stored bucket.
pub(super) async fn select_buckets(database: &Database, layout: BucketLayout) -> sqlx::Result<Vec<ActivityBucket>> {
    sqlx::query!(
        r#"select start as "start!",
                  coalesce(sum(save_count), 0)::bigint as "save_count!",
                  coalesce(sum(conflict_count), 0)::bigint as "conflict_count!",
                  coalesce(sum(wait_count), 0)::bigint as "wait_count!",
                  coalesce(sum(wait_duration_ms), 0)::bigint as "wait_duration_ms!",
                  coalesce(sum(abandoned_wait_count), 0)::bigint as "abandoned_wait_count!",
                  coalesce(sum(hold_count), 0)::bigint as "hold_count!",
                  coalesce(sum(hold_duration_ms), 0)::bigint as "hold_duration_ms!",
                  coalesce(sum(review_count), 0)::bigint as "review_count!",
                  coalesce(sum(review_duration_ms), 0)::bigint as "review_duration_ms!"
           from generate_series(1, $1::integer) buckets_ago
           cross join lateral (
               select get_activity_bucket(now()) + make_interval(mins => 5 - buckets_ago * $2) as start) buckets
           left join activity on bucket_start >= start and bucket_start < start + make_interval(mins => $2)
           group by start order by start"#,
        layout.bucket_count,
        layout.bucket_minutes,
    )
    .map(|row| ActivityBucket {
        start: row.start,
        counts: ActivityCounts {
            save_count: row.save_count,
            conflict_count: row.conflict_count,
            wait_count: row.wait_count,
            wait_duration_ms: row.wait_duration_ms,
            abandoned_wait_count: row.abandoned_wait_count,
            hold_count: row.hold_count,
            hold_duration_ms: row.hold_duration_ms,
            review_count: row.review_count,
            review_duration_ms: row.review_duration_ms,
        },
    })
    .fetch_all(database)
    .await
}

/// Returns the contention since `start`: each section's total, and at most `policy_limit` pairs of policy and section.
pub(super) async fn select_contention(
    database: &Database,
    start: DateTime<Utc>,
    policy_limit: i64,
) -> Result<ContentionReport> {
    let rows = sqlx::query!(
        r#"with totals as (
               select policy, section,
                      sum(conflict_count)::bigint as conflict_count, sum(wait_count)::bigint as wait_count
               from section_contention where bucket_start >= $1
               group by grouping sets ((policy, section), (section)))
           select number as "number?", basic->'owner'->>'name' as owner, section as "section!",
                  conflict_count as "conflict_count!", wait_count as "wait_count!"
           from ((select * from totals where policy is not null
                  order by conflict_count + wait_count desc, policy, section limit $2)
                 union all
                 select * from totals where policy is null) reported
           left join policies on key = policy
           where policy is null or key is not null
           order by conflict_count + wait_count desc, policy, section"#,
        start,
        policy_limit,
    )
    .fetch_all(database)
    .await?;

    let mut report = ContentionReport::default();
    for row in rows {
        let contention = SectionContention {
            section: parse_column(&row.section)?,
            conflict_count: row.conflict_count,
            wait_count: row.wait_count,
        };
        match (row.number, row.owner) {
            (Some(number), Some(owner)) => report.policies.push(PolicyContention {
                policy: parse_column(&number)?,
                owner,
                contention,
            }),
            _ => report.sections.push(contention),
        }
    }
    Ok(report)
}
