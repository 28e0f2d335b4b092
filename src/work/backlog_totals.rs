//! The backlog's totals. Counting reads every open item, so a server caches the counts of a large backlog.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use domain::api::{AgeGroup, AgeTotal, AssigneeTotal, BacklogCounts, BacklogTotals, DueGroup, UserSummary, WorkKind};
use parking_lot::Mutex;

use super::backlog_filter::{AssigneeCondition, BacklogConditions};
use crate::error::Result;

/// The item count above which the counts are cached.
const CACHE_THRESHOLD: i64 = 1000;
const CACHE_TTL: Duration = Duration::from_millis(1500);
/// While one caller loads the next summary, the others get the previous one up to this age.
const MAX_STALE_AGE: Duration = Duration::from_secs(2);

/// The number of items that have one combination of the values by which the backlog is filtered.
pub(super) struct BacklogCell {
    pub assignee_id: Option<i32>,
    pub assignee: Option<UserSummary>,
    pub is_assignee_disabled: bool,
    pub kind: WorkKind,
    pub due: DueGroup,
    pub age: AgeGroup,
    pub item_count: i64,
}

/// The counts of the whole backlog at one time.
pub(super) struct BacklogSummary {
    cells: Vec<BacklogCell>,
    pub totals: BacklogTotals,
    loaded_at: Instant,
}

/// The latest summary, if it is that of a large backlog.
#[derive(Default)]
pub(super) struct TotalsCache {
    summary: Mutex<Option<Arc<BacklogSummary>>>,
    /// Held by the one caller that is loading a summary.
    load_lock: tokio::sync::Mutex<()>,
}

impl TotalsCache {
    /// Returns the cached summary, or else that of the result of `load_cells`. Fails if `load_cells` does.
    pub async fn get_or_load(
        &self,
        load_cells: impl Future<Output = Result<Vec<BacklogCell>>>,
    ) -> Result<Arc<BacklogSummary>> {
        let is_loading = self.load_lock.try_lock().is_err();
        if let Some(summary) = self.get_summary(if is_loading { MAX_STALE_AGE } else { CACHE_TTL }) {
            return Ok(summary);
        }
        let _load_guard = self.load_lock.lock().await;
        if let Some(summary) = self.get_summary(CACHE_TTL) {
            return Ok(summary);
        }
        let summary = Arc::new(BacklogSummary::from_cells(load_cells.await?));
        *self.summary.lock() = (summary.totals.counts.open > CACHE_THRESHOLD).then(|| summary.clone());
        Ok(summary)
    }

    /// Discards the cached summary, including one that is being loaded.
    pub async fn invalidate_summary(&self) {
        let _load_guard = self.load_lock.lock().await;
        *self.summary.lock() = None;
    }

    fn get_summary(&self, max_age: Duration) -> Option<Arc<BacklogSummary>> {
        let summary = self.summary.lock().clone()?;
        (summary.loaded_at.elapsed() < max_age).then_some(summary)
    }
}

impl BacklogSummary {
    fn from_cells(cells: Vec<BacklogCell>) -> Self {
        let mut totals = BacklogTotals::default();
        for age in AgeGroup::ALL {
            let counts = BacklogCounts::default();
            totals.by_age.push(AgeTotal { age, counts });
        }
        let mut by_assignee = BTreeMap::new();
        for cell in &cells {
            let assignee_total = by_assignee.entry(cell.assignee_id).or_insert_with(|| AssigneeTotal {
                assignee: cell.assignee.clone(),
                disabled: cell.is_assignee_disabled,
                counts: BacklogCounts::default(),
            });
            cell.add_to_counts(&mut assignee_total.counts);
            cell.add_to_counts(&mut totals.by_age[cell.age as usize].counts);
            cell.add_to_counts(&mut totals.counts);
        }
        totals.by_assignee = by_assignee.into_values().collect();
        totals.by_assignee.sort_by_key(|total| {
            let urgency = Reverse((total.disabled, total.counts.overdue, total.counts.open));
            (total.assignee.is_some(), urgency)
        });
        Self {
            cells,
            totals,
            loaded_at: Instant::now(),
        }
    }

    /// Returns the number of items that meet `conditions`, on all pages.
    pub fn count_matches(&self, conditions: &BacklogConditions) -> i64 {
        let matching_cells = self.cells.iter().filter(|cell| cell.meets_conditions(conditions));
        matching_cells.map(|cell| cell.item_count).sum()
    }
}

impl BacklogCell {
    fn add_to_counts(&self, counts: &mut BacklogCounts) {
        counts.open += self.item_count;
        match self.due {
            DueGroup::Overdue => counts.overdue += self.item_count,
            DueGroup::Today => counts.due_today += self.item_count,
            DueGroup::Later => {}
        }
    }

    fn meets_conditions(&self, conditions: &BacklogConditions) -> bool {
        let has_assignee = match conditions.assignee {
            AssigneeCondition::Any => true,
            AssigneeCondition::Unassigned => self.assignee_id.is_none(),
            AssigneeCondition::User(user_id) => self.assignee_id == Some(user_id),
        };
        has_assignee
            && conditions.kind.is_none_or(|kind| kind == self.kind)
            && conditions.due.is_none_or(|due| due == self.due)
            && conditions.age.is_none_or(|age| age == self.age)
    }
}
