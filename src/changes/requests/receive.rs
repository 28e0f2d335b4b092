//! Logs a request that was received, and that is to be keyed later.

use domain::{
    api::{ChangeRequest, ReceivedRequest},
    error::ValidationError,
    i18n::Language,
    policy::{Intake, ValidationContext},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{
    parse_explanation,
    repository::{self, Receipt, ReceiptOutcome},
};
use crate::{
    actor::Actor,
    change_requests::{HeldResponseRecordV1, load_request},
    changes::{
        authorize::check_request_hash,
        error::{ChangeError, Result},
        repository::select_preconditions,
        request::Idempotency,
        service::ChangeService,
    },
    error::{FieldValidationError, ServiceError, parse_optional},
};

impl ChangeService {
    /// Stores `received` as a request on the policy `number`, and returns it. A call that has already succeeded under
    /// `idempotency_key` returns the same request, and stores nothing.
    ///
    /// Fails with `NotFound` if there is no such policy. Fails with `Invalid` if the description is blank, the intake
    /// is invalid, the assignee is not an enabled account, the key was used for another call, or the policy has the
    /// maximum number of open requests.
    pub async fn receive_request(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        received: &ReceivedRequest,
        idempotency_key: Option<&str>,
        language: Language,
    ) -> Result<ChangeRequest> {
        let policy = self.policies.load_unmasked_policy(number).await?;
        let context = policy.build_validation_context(actor.get_local_time(&self.clock));
        let intake = validate_intake(&received.intake, context)?;
        let policy_key = number.to_key();
        let idempotency = match idempotency_key {
            Some(key) => Some(Idempotency::from_hashed_value(
                key,
                &(key, "received", &policy_key, received),
            )?),
            None => None,
        };
        let new_id = Uuid::new_v4();
        let receipt = Receipt {
            request_id: new_id,
            policy_key,
            user_id: actor.id,
            assignee: parse_optional("assignee", received.assignee.as_deref().unwrap_or_default())?,
            intake_json: serde_json::to_string(&intake)?,
            received_on: intake.received_on.parse().ok(),
            description: parse_explanation("description", &received.description)?,
            idempotency,
            response_json: serde_json::to_string(&HeldResponseRecordV1 { request: new_id })?,
        };

        let id = match repository::receive_request(&self.database, &receipt).await? {
            ReceiptOutcome::Received => new_id,
            ReceiptOutcome::DuplicateKey => self.find_received_request(&receipt).await?,
            ReceiptOutcome::UserDisabled => return Err(ServiceError::UNAUTHENTICATED.into()),
            ReceiptOutcome::TooManyRequests => return Err(ChangeError::from_open_request_limit()),
            ReceiptOutcome::NoSuchAssignee => return Err(reject_assignee(ValidationError::TaskAssigneeUnknown)),
            ReceiptOutcome::AssigneeDisabled => return Err(reject_assignee(ValidationError::TaskAssigneeDisabled)),
        };
        self.locks.publish_policy_changed(number).await;
        Ok(load_request(&self.database, id, language).await?)
    }

    /// Returns the id of the request that an earlier call stored under the idempotency key of `receipt`. Fails with
    /// `Invalid` if the key was withdrawn, or was used for a different call.
    async fn find_received_request(&self, receipt: &Receipt) -> Result<Uuid> {
        let key = receipt.idempotency.as_ref().map(|idempotency| idempotency.key.as_str());
        let row = select_preconditions(&self.database, &receipt.policy_key, receipt.user_id, &[], key).await?;
        if let Some(idempotency) = &receipt.idempotency
            && let Some(stored_hash) = &row.request_hash
            && let Some(response) = &row.response
        {
            check_request_hash(idempotency, stored_hash)?;
            let record: HeldResponseRecordV1 = serde_json::from_str(response)?;
            return Ok(record.request);
        }
        // The key has reached the end of its retention since it was found.
        Err(ChangeError::TooManyRetries)
    }
}

/// Returns `intake` in the stored spellings. Fails with `Invalid` if any of its fields is.
fn validate_intake(intake: &Intake, context: ValidationContext) -> Result<Intake> {
    let (normalized, violations) = intake.validate(context);
    if violations.is_empty() {
        return Ok(normalized);
    }
    let field_errors = violations.into_iter().map(FieldValidationError::from_detail);
    Err(ServiceError::Invalid(field_errors.collect()).into())
}

fn reject_assignee(error: ValidationError) -> ChangeError {
    ServiceError::invalid_field("assignee", error).into()
}
