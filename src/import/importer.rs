//! The import service, and the parameters of one import.

use std::sync::Arc;

use domain::i18n::Language;

use super::plan::ImportPlan;
use crate::{
    actor::Actor,
    changes::ChangeService,
    clock::Clock,
    infra::{postgres::Database, progress::ProgressCounter},
    locks::LockService,
    policies::PolicyService,
};

/// Adds new policies in bulk, and updates existing ones through [`ChangeService`].
#[derive(Clone)]
pub struct Importer {
    pub(super) database: Database,
    pub(super) clock: Clock,
    pub(super) locks: Arc<LockService>,
    pub(super) policies: Arc<PolicyService>,
    pub(super) changes: Arc<ChangeService>,
}

/// The parameters of one import.
pub struct ImportJob<'a> {
    pub actor: &'a Actor,
    /// The name that the audit trail and each endorsement's reason give for the file.
    pub file_name: &'a str,
    pub plan: Arc<ImportPlan>,
    /// Whether to report what would happen, and change nothing.
    pub is_dry_run: bool,
    /// Whether an existing policy that differs from the file is updated. If not, it is skipped.
    pub updates_existing: bool,
    /// The language of the report and of each endorsement's reason.
    pub language: Language,
    pub progress: &'a ProgressCounter,
}

impl Importer {
    /// Returns an importer. `locks` lets a dry run report the sections that would block an update.
    pub fn new(
        database: Database,
        clock: Clock,
        locks: Arc<LockService>,
        policies: Arc<PolicyService>,
        changes: Arc<ChangeService>,
    ) -> Self {
        Self {
            database,
            clock,
            locks,
            policies,
            changes,
        }
    }
}
