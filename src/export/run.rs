//! Authorizes, validates and runs an export.

use std::fs::File;

use domain::{
    api::{AuditEvent, AuditFilter, ExportRequest, ExportSubject, Permission},
    error::ValidationError,
};

use super::exporter::{ExportJob, Exporter};
use crate::{
    actor::Actor,
    audit,
    error::{Result, ServiceError, parse_optional},
};

/// Returns the permission that it takes to run `request`, and to download its file.
pub fn get_required_permission(request: &ExportRequest) -> Permission {
    if request.reveal_identities {
        Permission::ExportUnmasked
    } else {
        Permission::Export
    }
}

impl Exporter {
    /// Fails if `actor` may not run `request`, or if its query or audit filter is invalid. A caller that runs the
    /// export in the background calls this first, so that it can reject the request itself.
    pub async fn validate_request(&self, actor: &Actor, request: &ExportRequest) -> Result<()> {
        actor.require(get_required_permission(request))?;
        parse_optional::<String>("q", &request.q)?;
        if request.subject != ExportSubject::Audit && has_criteria(&request.audit) {
            return Err(ServiceError::invalid_field("audit", ValidationError::NotApplicable));
        }
        // Reading one record validates the filter.
        audit::list_records(&self.database, actor, &request.audit, 1).await?;
        Ok(())
    }

    /// Records the export in the audit trail before anything is read, and then writes `file`. Fails if the actor lacks
    /// the permission, a store or the disk fails, or a workbook would be too large.
    pub async fn run_export(&self, job: &ExportJob<'_>, file: File) -> Result<()> {
        job.actor.require(get_required_permission(job.request))?;
        let subject = job.request.subject;
        let event = AuditEvent::Export {
            subject,
            identities_revealed: job.request.reveal_identities && subject == ExportSubject::Policies,
        };
        audit::record_event(&self.database, job.actor.id, None, &event).await?;
        match subject {
            ExportSubject::Policies => self.export_policies(job, file).await,
            ExportSubject::Endorsements => self.export_endorsements(job, file).await,
            ExportSubject::Audit => self.export_audit_trail(job, file).await,
        }
    }
}

fn has_criteria(filter: &AuditFilter) -> bool {
    let criteria = [&filter.policy, &filter.person, &filter.kind, &filter.from, &filter.to];
    criteria.iter().any(|criterion| !criterion.trim().is_empty())
}
