//! A recorded endorsement that took effect after the date of a backdated change.

use chrono::NaiveDate;

use super::SectionPatch;
use crate::{
    error::ValidationError,
    policy::{EndorsementDetails, Status},
};

/// A recorded endorsement, with what is needed to enter it again.
#[derive(Clone, Debug)]
pub struct LaterEndorsement {
    pub number: i32,
    pub effective_on: NaiveDate,
    /// One for each section that it changed.
    pub patches: Vec<SectionPatch>,
    /// The status that it set, if any.
    pub status: Option<Status>,
    /// Its recorded reason and consents.
    pub details: EndorsementDetails,
}

impl LaterEndorsement {
    /// Returns the error for a backdated change after which this endorsement would have failed with `cause`.
    pub(super) fn build_invalidation_error(&self, cause: ValidationError) -> ValidationError {
        ValidationError::LaterEndorsementInvalid {
            number: self.number,
            date: self.effective_on,
            cause: Box::new(cause),
        }
    }
}

/// Checks that `status` may take effect before `later_endorsements`, which are in date order. Fails with an error
/// that names the last one that changed the status, or that `status` would have forbidden.
pub fn check_backdated_status(status: Status, later_endorsements: &[LaterEndorsement]) -> Result<(), ValidationError> {
    for endorsement in later_endorsements.iter().rev() {
        if endorsement.status.is_some() {
            return Err(ValidationError::StatusChangedLater {
                number: endorsement.number,
                date: endorsement.effective_on,
            });
        }
        for patch in &endorsement.patches {
            if let Some(violation) = patch.list_status_violations(status).into_iter().next() {
                return Err(endorsement.build_invalidation_error(violation.error));
            }
        }
    }
    Ok(())
}
