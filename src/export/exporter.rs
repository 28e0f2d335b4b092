//! The export service, and the parameters of one export.

use std::sync::Arc;

use domain::{api::ExportRequest, i18n::Language};

use crate::{
    actor::Actor,
    infra::{postgres::Database, progress::ProgressCounter},
    policies::PolicyService,
    search::SearchService,
};

/// Writes policies, endorsements or audit records to a file.
#[derive(Clone)]
pub struct Exporter {
    pub(super) database: Database,
    pub(super) policies: Arc<PolicyService>,
    pub(super) search: Arc<SearchService>,
}

/// The parameters of one export.
pub struct ExportJob<'a> {
    pub actor: &'a Actor,
    pub request: &'a ExportRequest,
    /// The language of the headers and labels.
    pub language: Language,
    pub progress: &'a ProgressCounter,
}

impl Exporter {
    /// Returns an exporter. `search` selects the policies that a request names.
    pub fn new(database: Database, policies: Arc<PolicyService>, search: Arc<SearchService>) -> Self {
        Self {
            database,
            policies,
            search,
        }
    }
}
