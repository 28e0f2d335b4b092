//! Takes the stored revision of a change request through the write path, with or without committing it.

use domain::{
    api::{Protection, Warning},
    i18n::Language,
    policy::{ApprovalRequirement, ChangeProfile, Policy},
};
use uuid::Uuid;

use super::{
    error::{ChangeError, Result},
    prepare_change::PreparedChange,
    request::{CommitRequest, SaverLocks},
    request_rejection::RequestRejection,
    service::ChangeService,
    stored_request::StoredRequest,
};
use crate::{change_requests::FailureRecordV1, error::ServiceError};

/// The result of an attempt to commit a request. With any but `Committed`, the attempt has not changed the request.
pub(super) enum RequestCommitOutcome {
    Committed,
    /// It is not approved or due, perhaps because another server has committed it.
    NotCommittable,
    /// It was scheduled with no approval, and the rules now hold it.
    NeedsApproval,
    /// It can't commit on the policy as it is now.
    Failed(FailureRecordV1),
}

/// What the commit of a request's latest revision would find now.
#[derive(Default)]
pub(super) struct StoredRequestCheck {
    /// The revision that was checked. It is 0 if there is none.
    pub revision: i32,
    /// The rules that the policy would violate after the change. It is empty if there is a `failure`.
    pub warnings: Vec<Warning>,
    pub failure: Option<FailureRecordV1>,
    pub requirement: ApprovalRequirement,
}

impl ChangeService {
    /// Commits the request `request_id` if it is approved or due. It takes implicit locks as the request's author and
    /// with the request's id as the editor, except on the sections of `saver_locks`.
    ///
    /// Fails with `Lock` if another editor holds a section of this request, or of a due one that precedes it, or if
    /// one of `saver_locks` is not valid. It also fails if a store does. Any such call may be repeated.
    pub(super) async fn commit_stored_request(
        &self,
        request_id: Uuid,
        saver_locks: Option<SaverLocks>,
    ) -> Result<RequestCommitOutcome> {
        let Some(stored) = self.load_due_revision(request_id).await? else {
            return Ok(RequestCommitOutcome::NotCommittable);
        };
        let error = match self
            .apply_change(&CommitRequest::from_stored(&stored, saver_locks))
            .await
        {
            Ok(applied) => {
                if stored.change.status.is_none() {
                    self.record_commit(&applied);
                }
                return Ok(RequestCommitOutcome::Committed);
            }
            Err(error) => error,
        };
        match error {
            ChangeError::Request {
                cause: RequestRejection::StateChanged,
                ..
            } => Ok(RequestCommitOutcome::NotCommittable),
            ChangeError::Request {
                cause: RequestRejection::ApprovalNeeded,
                ..
            } => Ok(RequestCommitOutcome::NeedsApproval),
            error => {
                let failure = classify_failure(error)?;
                // If another server has committed the request meanwhile, it was merged onto its own result.
                match self.load_due_revision(request_id).await? {
                    Some(current) if current.revision == stored.revision => Ok(RequestCommitOutcome::Failed(failure)),
                    _ => Ok(RequestCommitOutcome::NotCommittable),
                }
            }
        }
    }

    /// Merges and validates the latest revision of the request `request_id`, whatever its state, and commits nothing.
    /// The warnings are in `language`. Returns the default if there is no revision. Fails if PostgreSQL does.
    pub(super) async fn check_stored_request(
        &self,
        request_id: Uuid,
        language: Language,
    ) -> Result<StoredRequestCheck> {
        let Some(stored) = StoredRequest::load_request(&self.database, request_id).await? else {
            return Ok(StoredRequestCheck::default());
        };
        let rules = self.load_approval_rules().await?;
        let policy = self.policies.load_unmasked_policy(&stored.policy_number).await?;
        let mut check = StoredRequestCheck {
            revision: stored.revision,
            ..StoredRequestCheck::default()
        };
        match self.prepare_stored_change(&stored, &policy).await {
            Ok(change) => {
                check.requirement = rules.find_requirement(&change.profile);
                check.warnings = self.list_change_warnings(&stored, &change, language).await?;
            }
            Err(error) => {
                check.failure = Some(classify_failure(error)?);
                check.requirement = rules.find_requirement(&ChangeProfile {
                    change_types: stored.change_types,
                    max_face_amount: None,
                });
            }
        }
        Ok(check)
    }

    async fn load_due_revision(&self, request_id: Uuid) -> Result<Option<StoredRequest>> {
        let stored = StoredRequest::load_request(&self.database, request_id).await?;
        Ok(stored.filter(|stored| stored.is_due))
    }

    async fn prepare_stored_change(&self, stored: &StoredRequest, policy: &Policy) -> Result<PreparedChange> {
        stored.check_author()?;
        let change = self.validate_stored_change(policy, stored, Protection::Lock).await?;
        Ok(change.prepared)
    }

    async fn list_change_warnings(
        &self,
        stored: &StoredRequest,
        change: &PreparedChange,
        language: Language,
    ) -> Result<Vec<Warning>> {
        let context = change.build_validation_context(stored.get_local_time(&self.clock));
        let mut violations = change.policy.list_violations(context);
        violations.extend(self.policies.list_child_cover_warnings(&change.policy, context).await?);
        Ok(violations
            .into_iter()
            .map(|(section, violation)| Warning::new(section, violation, language))
            .collect())
    }
}

/// Returns the record of `error` if it is a fault of the stored change. Fails with it if a later attempt may succeed.
fn classify_failure(error: ChangeError) -> Result<FailureRecordV1> {
    match error {
        ChangeError::Request { .. }
        | ChangeError::StatusChanged(_)
        | ChangeError::RatingFactorsChanged { .. }
        | ChangeError::Service(ServiceError::Invalid(_)) => Ok(FailureRecordV1::from_error(&error)),
        error => Err(error),
    }
}
