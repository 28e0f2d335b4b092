//! The services of one process, and their wiring. Nothing in them has to survive a restart.

use std::sync::Arc;

use crate::{
    accounts::AccountService,
    activity::ActivityRecorder,
    attachments::AttachmentService,
    changes::ChangeService,
    clock::Clock,
    config::Config,
    drafts::DraftService,
    export::Exporter,
    import::Importer,
    infra::{
        events::EventBus,
        health::DatabaseMonitor,
        postgres::Database,
        redis::{Redis, RedisEndpoint},
        tasks::TaskSupervisor,
    },
    live::LiveService,
    locks::LockService,
    notes::NoteService,
    policies::PolicyService,
    retention::start_retention_task,
    search::SearchService,
    sessions::SessionService,
    timeline::TimelineService,
    transfers::TransferService,
    verification::VerificationService,
    work::WorkService,
};

/// The extractor with which a handler gets the services.
pub type State = axum::extract::State<Arc<AppState>>;

/// Every service, for handlers and commands. A service depends only on the fields above it.
pub struct AppState {
    pub config: Arc<Config>,
    pub clock: Clock,
    pub tasks: TaskSupervisor,
    pub database: Database,
    pub redis: Redis,
    pub database_monitor: Arc<DatabaseMonitor>,
    pub activity: Arc<ActivityRecorder>,
    pub sessions: Arc<SessionService>,
    pub locks: Arc<LockService>,
    pub policies: Arc<PolicyService>,
    pub drafts: Arc<DraftService>,
    pub notes: Arc<NoteService>,
    pub timeline: Arc<TimelineService>,
    pub attachments: Arc<AttachmentService>,
    pub verification: Arc<VerificationService>,
    pub changes: Arc<ChangeService>,
    pub accounts: Arc<AccountService>,
    pub search: Arc<SearchService>,
    pub work: Arc<WorkService>,
    pub live: Arc<LiveService>,
    pub transfers: Arc<TransferService>,
}

impl AppState {
    /// Builds the services, and starts only their batchers and Redis connections. Fails if PostgreSQL is unavailable.
    /// Redis may be unavailable.
    pub async fn new(
        config: Config,
        clock: Clock,
        database: Database,
        redis_endpoints: Vec<RedisEndpoint>,
    ) -> anyhow::Result<Arc<Self>> {
        let config = Arc::new(config);
        let tasks = TaskSupervisor::default();
        let events = EventBus::default();
        let redis = Redis::connect(redis_endpoints, &tasks).await;
        let database_monitor = Arc::new(DatabaseMonitor::new(database.clone()));
        let activity = Arc::new(ActivityRecorder::new(database.clone()));

        let sessions = Arc::new(SessionService::new(config.clone(), database.clone(), events.clone()));
        let locks = Arc::new(LockService::new(
            config.clone(),
            clock.clone(),
            database.clone(),
            redis.clone(),
            events.clone(),
            activity.clone(),
            &tasks,
        ));
        let policies = Arc::new(PolicyService::load(database.clone(), &tasks).await?);
        let attachments = Arc::new(AttachmentService::new(database.clone(), locks.clone()));
        let verification = Arc::new(VerificationService::new(database.clone(), policies.clone()));
        let notes = Arc::new(NoteService::new(database.clone(), clock.clone(), locks.clone()));
        let timeline = Arc::new(TimelineService::new(database.clone(), policies.clone()));
        let drafts = Arc::new(DraftService::new(database.clone(), clock.clone(), policies.clone()));

        let changes = Arc::new(ChangeService::new(
            config.clone(),
            database.clone(),
            clock.clone(),
            policies.clone(),
            locks.clone(),
            sessions.clone(),
            activity.clone(),
            events.clone(),
            &tasks,
        ));
        let accounts = Arc::new(AccountService::new(
            config.clone(),
            clock.clone(),
            database.clone(),
            database_monitor.clone(),
            sessions.clone(),
            locks.clone(),
        ));
        let work = Arc::new(WorkService::new(
            database.clone(),
            clock.clone(),
            drafts.clone(),
            locks.clone(),
            &tasks,
        ));
        let search = Arc::new(SearchService::new(database.clone(), policies.clone(), locks.clone()));

        let live = LiveService::new(
            config.clone(),
            database.clone(),
            redis.clone(),
            locks.clone(),
            sessions.clone(),
            &events,
        );
        let importer = Importer::new(
            database.clone(),
            clock.clone(),
            locks.clone(),
            policies.clone(),
            changes.clone(),
        );
        let exporter = Exporter::new(database.clone(), policies.clone(), search.clone());
        let transfers = Arc::new(TransferService::new(
            database.clone(),
            clock.clone(),
            tasks.clone(),
            importer,
            exporter,
        ));

        Ok(Arc::new(Self {
            config,
            clock,
            tasks,
            database,
            redis,
            database_monitor,
            activity,
            sessions,
            locks,
            policies,
            drafts,
            notes,
            timeline,
            attachments,
            verification,
            changes,
            accounts,
            search,
            work,
            live,
            transfers,
        }))
    }

    /// Starts every background task of a server. They run until the process exits.
    pub fn start_background_tasks(&self) {
        self.start_command_tasks();
        self.locks.start_tasks(&self.tasks);
        self.changes.start_request_worker(&self.tasks);
        self.accounts.start_tasks(&self.tasks);
        self.live.start_tasks(&self.tasks);
        self.changes.start_ended_coverage_scan(&self.tasks);
        start_retention_task(
            self.config.clone(),
            self.database.clone(),
            self.clock.clone(),
            &self.tasks,
        );
    }

    /// Starts the background tasks that a command such as `import` needs: the health check, which detects a restore
    /// and samples PostgreSQL's clock, and the flush of activity counts.
    pub fn start_command_tasks(&self) {
        self.database_monitor.start_tasks(&self.tasks);
        self.activity.start_tasks(&self.tasks);
    }
}
