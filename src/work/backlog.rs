//! The team's backlog.

use domain::{
    api::{Backlog, BacklogFilter, Permission},
    i18n::Language,
};

use super::{
    WorkService,
    backlog_filter::{BacklogConditions, BacklogCursor},
    repository,
};
use crate::{actor::Actor, error::Result, infra::cursor::take_page};

impl WorkService {
    /// Returns the page of the backlog that `filter` selects, and the totals. Fails without
    /// [`Permission::ManageWork`], or with `Invalid` if a field of `filter` is.
    pub async fn load_backlog(&self, actor: &Actor, filter: &BacklogFilter, language: Language) -> Result<Backlog> {
        actor.require(Permission::ManageWork)?;
        let conditions = BacklogConditions::parse_filter(&self.read_pool, filter).await?;
        let now = self.clock.now();
        let (today, rows) = repository::select_backlog_page(&self.read_pool, &conditions, now).await?;
        let load_cells = repository::select_backlog_cells(&self.read_pool, now);
        let summary = self.totals_cache.get_or_load(load_cells).await?;

        let mut items = Vec::with_capacity(rows.len());
        for row in rows {
            items.push(row.into_work_item(language)?);
        }
        let next = take_page(&mut items, conditions.page_size, BacklogCursor::format_cursor);
        Ok(Backlog {
            today,
            items,
            next,
            match_count: summary.count_matches(&conditions),
            totals: summary.totals.clone(),
        })
    }
}
