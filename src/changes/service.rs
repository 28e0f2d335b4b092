//! The state that the write use cases share.

use std::sync::Arc;

use super::{approval_rules::ApprovalRulesCache, repository::BatchedSave, snapshot_cache::PolicySnapshotCache};
use crate::{
    activity::ActivityRecorder,
    clock::Clock,
    config::Config,
    infra::{
        events::EventBus,
        postgres::{Database, QueryBatcher},
        tasks::TaskSupervisor,
    },
    locks::LockService,
    policies::PolicyService,
    sessions::SessionService,
};

/// How often a change is validated and sent to PostgreSQL. Each retry means that another change has committed, so
/// only sustained contention on one policy reaches this limit.
pub(super) const MAX_ATTEMPTS: usize = 50;

/// Opens policies for editing, and creates and changes them.
pub struct ChangeService {
    pub(super) config: Arc<Config>,
    pub(super) database: Database,
    pub(super) clock: Clock,
    pub(super) policies: Arc<PolicyService>,
    pub(super) locks: Arc<LockService>,
    pub(super) sessions: Arc<SessionService>,
    pub(super) activity: Arc<ActivityRecorder>,
    pub(super) events: EventBus,
    pub(super) commit_batcher: QueryBatcher<BatchedSave>,
    pub(super) snapshot_cache: PolicySnapshotCache,
    pub(super) rules_cache: ApprovalRulesCache,
}

impl ChangeService {
    /// Returns the service, and starts its batcher.
    #[expect(clippy::too_many_arguments, reason = "each dependency is one argument")]
    pub fn new(
        config: Arc<Config>,
        database: Database,
        clock: Clock,
        policies: Arc<PolicyService>,
        locks: Arc<LockService>,
        sessions: Arc<SessionService>,
        activity: Arc<ActivityRecorder>,
        events: EventBus,
        tasks: &TaskSupervisor,
    ) -> Self {
        Self {
            commit_batcher: QueryBatcher::start("commit batcher", &database, tasks),
            snapshot_cache: PolicySnapshotCache::default(),
            rules_cache: ApprovalRulesCache::default(),
            config,
            database,
            clock,
            policies,
            locks,
            sessions,
            activity,
            events,
        }
    }
}
