//! The service and its dependencies.

use std::sync::Arc;

use super::{backlog_totals::TotalsCache, count::CountRequest};
use crate::{
    clock::Clock,
    drafts::DraftService,
    infra::{
        postgres::{Database, QueryBatcher},
        tasks::TaskSupervisor,
    },
    locks::LockService,
};

/// Lists, counts and reassigns the open requests and tasks.
pub struct WorkService {
    pub(super) database: Database,
    /// The pool for searches. Every open page polls the queue, and those reads must not delay saves.
    pub(super) read_pool: Database,
    pub(super) clock: Clock,
    pub(super) drafts: Arc<DraftService>,
    pub(super) locks: Arc<LockService>,
    pub(super) count_batcher: QueryBatcher<CountRequest>,
    pub(super) totals_cache: TotalsCache,
}

impl WorkService {
    /// Returns the service, and starts its batcher.
    pub fn new(
        database: Database,
        clock: Clock,
        drafts: Arc<DraftService>,
        locks: Arc<LockService>,
        tasks: &TaskSupervisor,
    ) -> Self {
        let read_pool = database.search_pool();
        Self {
            count_batcher: QueryBatcher::start("work count batcher", &read_pool, tasks),
            totals_cache: TotalsCache::default(),
            database,
            read_pool,
            clock,
            drafts,
            locks,
        }
    }
}
