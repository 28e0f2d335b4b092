//! One user's work.

use domain::{
    api::{MAX_WORK_COUNT, MyWork, MyWorkFilter},
    i18n::Language,
};

use super::{
    WorkService,
    repository::{self, Worker},
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
};

const DEFAULT_GROUP_SIZE: usize = 10;

impl WorkService {
    /// Returns the first items of each group of the work of `actor`, with the servers' messages in `language`.
    pub async fn load_my_work(&self, actor: &Actor, filter: &MyWorkFilter, language: Language) -> Result<MyWork> {
        let group_size = filter.limit.unwrap_or(DEFAULT_GROUP_SIZE).clamp(1, MAX_WORK_COUNT);
        let (rows, mut drafts) = tokio::try_join!(
            repository::select_work_groups(&self.read_pool, Worker::from_actor(actor), group_size),
            self.drafts.list_latest_drafts(actor, group_size as i64 + 1),
        )?;

        let mut work = MyWork {
            has_more_drafts: drafts.len() > group_size,
            ..MyWork::default()
        };
        drafts.truncate(group_size);
        work.drafts = drafts;
        for row in rows {
            let group = match row.group_name.as_str() {
                "returned" => &mut work.returned,
                "received" => &mut work.received,
                "approvals" => &mut work.approvals,
                "tasks_due" => &mut work.tasks_due,
                "tasks_later" => &mut work.tasks_later,
                "in_progress" => &mut work.in_progress,
                name => return Err(ServiceError::internal(format!("unknown work group {name:?}"))),
            };
            group.count = row.item_count as usize;
            for item in row.items {
                group.items.push(item.into_work_item(language)?);
            }
            work.today = row.today;
        }
        Ok(work)
    }
}
