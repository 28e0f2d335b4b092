//! Determines the effective date of a change of status.

use domain::policy::{EFFECTIVE_ON_FIELD, EndorsementDetails, Status, ValidationResult, check_backdated_status};

use super::{error::Result, prepare_change::ChangeContext};
use crate::{
    error::{FieldValidationError, ServiceError},
    policies::PolicyService,
};

/// Returns the effective date and the intake that `details` give a change to `status`.
///
/// Fails with `Invalid` if one of them is invalid, if the date is before the issue date or the previous change of
/// status, or if `status` would have forbidden an endorsement that took effect after it.
pub(super) async fn resolve_status_date(
    policies: &PolicyService,
    context: &ChangeContext<'_>,
    status: Status,
    details: &EndorsementDetails,
) -> Result<ValidationResult> {
    let policy = context.policy;
    let dates = policy.build_validation_context(context.now);
    let mut result = policy.validate_change(&[], details, dates);
    if !result.is_valid() {
        let field_errors = result.violations.into_iter().map(FieldValidationError::from_detail);
        return Err(ServiceError::Invalid(field_errors.collect()).into());
    }

    if !result.has_explicit_date {
        // The previous change of status may have been made in a time zone where it is already tomorrow.
        let previous_date = policies
            .find_latest_status_date(&policy.number, dates.latest_date)
            .await?
            .unwrap_or(dates.today);
        result.effective_on = dates.today.max(previous_date).max(policy.issued_on);
        return Ok(result);
    }
    if result.effective_on < policy.issued_on {
        let error = policy.build_before_issue_error(dates);
        return Err(ServiceError::invalid_field(EFFECTIVE_ON_FIELD, error).into());
    }
    let later_endorsements = policies
        .load_later_endorsements(policy, result.effective_on, dates.latest_date)
        .await?;
    check_backdated_status(status, &later_endorsements)
        .map_err(|error| ServiceError::invalid_field(EFFECTIVE_ON_FIELD, error))?;
    Ok(result)
}
