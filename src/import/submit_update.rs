//! Saves a valid update or sends it for approval, and reports which. A dry run predicts the same outcome.

use domain::{
    api::{ImportStatus, SaveRequest},
    error::ValidationError,
    form::Form,
    i18n::Language,
    policy::{ApprovalRules, ChangeProfile, Difference, EndorsementDetails, Policy, Section, ValidationResult},
};

use super::{
    held_update::RequestMatch,
    importer::{ImportJob, Importer},
    mapped_policy::LocatedError,
};
use crate::{
    changes::{ChangeError, ChangeOutcome},
    error::{ServiceError, ToProblem},
    locks::LockError,
};

/// What became of a policy, and the errors or notices to report for it.
pub(super) type UpdateOutcome = (ImportStatus, Vec<LocatedError>);

/// A change to `policy` that violates no rule.
pub(super) struct ValidatedUpdate<'a> {
    pub policy: &'a Policy,
    /// The changed sections.
    pub forms: Vec<(Section, Form)>,
    pub details: EndorsementDetails,
    pub validation: ValidationResult,
    /// The stored values that were kept although the file has others.
    pub notices: Vec<LocatedError>,
}

impl Importer {
    /// Sends `update` through the write path, unless `job` is a dry run or an open request already has it. A rejected
    /// update is an outcome, so this fails only if the import can't go on, as when a store fails.
    pub(super) async fn submit_update(
        &self,
        job: &ImportJob<'_>,
        mut update: ValidatedUpdate<'_>,
        approval_rules: &ApprovalRules,
    ) -> Result<UpdateOutcome, ChangeError> {
        let profile = ChangeProfile::from_sections(update.policy, &update.validation, false);
        let requirement = approval_rules.find_requirement(&profile);
        let mut predicted_status = ImportStatus::Updated;
        if requirement.needs_approval {
            predicted_status = ImportStatus::PendingApproval;
            match self.match_open_requests(job, update.policy, &update.validation).await? {
                RequestMatch::None => {}
                RequestMatch::Revision(request_id) => update.details.request = Some(request_id),
                RequestMatch::Duplicate(number) => {
                    update.add_notice(ValidationError::AlreadySentForApproval { number });
                    return Ok(update.into_outcome(predicted_status, job.language));
                }
                RequestMatch::Conflict(error) => return Ok(reject_update(error)),
            }
        }
        if requirement.needs_attachment {
            update.add_notice(ValidationError::RequestNeedsAttachment);
        }

        let result = if job.is_dry_run {
            self.check_sections_unlocked(&update).await.map(|()| predicted_status)
        } else {
            self.save_update(job, &mut update).await
        };
        match result {
            Ok(status) => Ok(update.into_outcome(status, job.language)),
            Err(error) if is_rejection(&error) => {
                let cause = error.to_problem(job.language).get_message();
                Ok(reject_update(ValidationError::NotSaved { cause }))
            }
            Err(error) => Err(error),
        }
    }

    /// Fails, as a save would, if someone holds a lock on one of the sections of `update`.
    async fn check_sections_unlocked(&self, update: &ValidatedUpdate<'_>) -> Result<(), ChangeError> {
        let policy = update.policy;
        let lock_states = self.locks.load_lock_states(&[policy.number.to_key()]).await?;
        let mut locks = lock_states
            .to_policy_state(&policy.number, policy.latest_endorsement_number)
            .locks;
        locks.retain(|lock| update.validation.changed_sections.contains(&lock.section));
        if !locks.is_empty() {
            return Err(ChangeError::Lock(LockError::from_held_locks(locks)));
        }
        Ok(())
    }

    /// Returns whether `update` committed or was held. A held one gets a notice with the number of its request.
    async fn save_update(
        &self,
        job: &ImportJob<'_>,
        update: &mut ValidatedUpdate<'_>,
    ) -> Result<ImportStatus, ChangeError> {
        let policy = update.policy;
        let details = EndorsementDetails {
            read_basic_version: Some(policy.sections.basic.version),
            ..update.details.clone()
        };
        let save = SaveRequest::from_unlocked_forms(policy, &update.forms, details);
        match self.changes.save_change(job.actor, &policy.number, save, None).await? {
            ChangeOutcome::Committed(_) => Ok(ImportStatus::Updated),
            ChangeOutcome::Held(request) => {
                update.add_notice(ValidationError::SentForApproval { number: request.number });
                Ok(ImportStatus::PendingApproval)
            }
        }
    }
}

impl ValidatedUpdate<'_> {
    fn add_notice(&mut self, notice: ValidationError) {
        self.notices.push(LocatedError::for_policy(notice));
    }

    /// Lists every change before the notices, so that a dry run shows what an update would do.
    fn into_outcome(self, status: ImportStatus, language: Language) -> UpdateOutcome {
        let mut entries = Vec::new();
        for difference in &self.validation.summary.differences {
            let change = describe_change(difference, language);
            entries.push(LocatedError::for_policy(match status {
                ImportStatus::PendingApproval => ValidationError::ChangeRequested { change },
                _ => ValidationError::Changed { change },
            }));
        }
        entries.extend(self.notices);
        (status, entries)
    }
}

/// Returns whether `error` rejects only this policy's save. Any other error ends the import.
fn is_rejection(error: &ChangeError) -> bool {
    matches!(
        error,
        ChangeError::Lock(LockError::Conflict(_))
            | ChangeError::VersionConflict(..)
            | ChangeError::RatingFactorsChanged { .. }
            | ChangeError::Request { .. }
            | ChangeError::TooManyRetries
            | ChangeError::Service(ServiceError::Invalid(_))
    )
}

fn reject_update(error: ValidationError) -> UpdateOutcome {
    (ImportStatus::Rejected, vec![LocatedError::for_policy(error)])
}

/// Returns the subject of `difference`, with its values before and after if it has any.
pub(super) fn describe_change(difference: &Difference, language: Language) -> String {
    let subject = difference.format_subject(language);
    match difference.format_values(language) {
        Some((before, after)) => format!("{subject} {before} → {after}"),
        None => subject,
    }
}
