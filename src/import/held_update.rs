//! Compares an update that needs approval with the policy's open requests, so that a file can be run again.

use domain::{
    api::{OpenRequest, RequestState},
    error::ValidationError,
    form::{FieldLevel, FieldType},
    policy::{ChangeKind, Difference, Policy, ValidationResult, list_changed_fields},
};
use uuid::Uuid;

use super::importer::{ImportJob, Importer};
use crate::{
    change_requests::{load_open_requests, load_request},
    error::Result,
};

/// What the policy's open requests mean for an update.
pub(super) enum RequestMatch {
    /// None of them is about its fields.
    None,
    /// The request with this number has the same changes, and waits for approval or for its commit.
    Duplicate(i64),
    /// The update corrects this returned request, which an earlier import of the file made.
    Revision(Uuid),
    /// The update can't be sent, for this cause.
    Conflict(ValidationError),
}

impl Importer {
    /// Compares the change to `policy` that `validation` describes with the policy's open requests. Fails if
    /// PostgreSQL does.
    pub(super) async fn match_open_requests(
        &self,
        job: &ImportJob<'_>,
        policy: &Policy,
        validation: &ValidationResult,
    ) -> Result<RequestMatch> {
        let policy_key = policy.number.to_key();
        let mut requests_by_key = load_open_requests(&self.database, std::slice::from_ref(&policy_key)).await?;
        let mut requests = requests_by_key.remove(&policy_key).unwrap_or_default();
        let fields = list_update_fields(policy, validation);
        requests.retain(|request| request.fields.iter().any(|field| fields.contains(field)));

        let differences = &validation.summary.differences;
        let is_waiting =
            |request: &&OpenRequest| matches!(request.state, RequestState::PendingApproval | RequestState::Approved);
        if let Some(request) = requests.iter().find(is_waiting) {
            let number = request.number;
            if has_same_changes(request, differences) {
                return Ok(RequestMatch::Duplicate(number));
            }
            return Ok(RequestMatch::Conflict(ValidationError::FieldsInOpenRequest { number }));
        }

        for request in &requests {
            if request.state != RequestState::Returned {
                continue;
            }
            if has_same_changes(request, differences) {
                let number = request.number;
                return Ok(RequestMatch::Conflict(ValidationError::SameChangesReturned { number }));
            }
            let returned = load_request(&self.database, request.id, job.language).await?;
            let is_own_request = returned.author.is_some_and(|author| author.name == job.actor.user.name);
            if is_own_request && returned.reason == validation.reason {
                return Ok(RequestMatch::Revision(request.id));
            }
        }
        Ok(RequestMatch::None)
    }
}

fn list_update_fields(policy: &Policy, validation: &ValidationResult) -> Vec<String> {
    let mut fields = Vec::new();
    for parsed in &validation.parsed_sections {
        let section = parsed.data.get_section();
        let saved_form = policy.sections.to_form(section);
        fields.extend(list_changed_fields(section, &saved_form, &parsed.data.to_form()));
    }
    fields
}

/// Whether `request` is known to have exactly `differences`. Equal masks may stand for different identity numbers.
fn has_same_changes(request: &OpenRequest, differences: &[Difference]) -> bool {
    request.differences == differences && !differences.iter().any(has_identity_number)
}

/// Whether `difference` sets an identity number, by itself or as a field of an added row.
fn has_identity_number(difference: &Difference) -> bool {
    let level = FieldLevel::from_row(difference.row.as_ref());
    let fields = difference.section.get_schema().get_fields(level);
    fields.iter().any(|field| {
        let is_set = match difference.change {
            ChangeKind::Added => difference.fields.contains_key(field.name),
            _ => difference.field == field.name && !difference.after.is_empty(),
        };
        is_set && matches!(field.field_type, FieldType::Identity)
    })
}
