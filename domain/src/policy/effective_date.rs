//! The range of effective dates that a change may have, as far as it does not depend on the policy's history.

use chrono::{Months, NaiveDate};

use super::{EndorsementDetails, Policy, Section, ValidationContext};
use crate::{error::ValidationError, form::FormReader};

/// The path of the effective date in a request, and in the violations of a change.
pub const EFFECTIVE_ON_FIELD: &str = "effective_on";

/// Maximum time from today to the date of a scheduled change.
const MAX_SCHEDULE_LEAD: Months = Months::new(12);

/// The effective date of a change. `ValidationResult` describes the fields.
pub(super) struct EffectiveDate {
    pub effective_on: NaiveDate,
    pub is_explicit: bool,
    pub is_scheduled: bool,
}

impl Policy {
    /// Whether a change that takes effect on `effective_on` may precede an endorsement that is already recorded.
    pub fn is_backdated(&self, effective_on: NaiveDate, context: ValidationContext) -> bool {
        self.latest_endorsement_number > 0 && effective_on < self.get_default_date(&Section::ALL, context)
    }

    /// Reads the effective date of a change to `changed_sections`, and rejects one that is out of range.
    pub(super) fn read_effective_date(
        &self,
        reader: &mut FormReader<'_>,
        details: &EndorsementDetails,
        changed_sections: &[Section],
        context: ValidationContext,
    ) -> EffectiveDate {
        let explicit_date: Option<NaiveDate> = reader.read_optional(EFFECTIVE_ON_FIELD);
        let effective_on = explicit_date.unwrap_or_else(|| self.get_default_date(changed_sections, context));
        let issued_on = self.issued_on;
        // A change on a future issue date amends the policy as it will be issued, so it commits at once.
        let is_scheduled = details.schedule && explicit_date.is_some() && effective_on > context.today.max(issued_on);

        if is_scheduled {
            if let Some(latest) = context.today.checked_add_months(MAX_SCHEDULE_LEAD)
                && effective_on > latest
            {
                reader.reject_field(EFFECTIVE_ON_FIELD, ValidationError::ScheduledTooLate { latest });
            }
        } else if effective_on > context.latest_date.max(issued_on) {
            reader.reject_field(EFFECTIVE_ON_FIELD, ValidationError::FutureDate);
        } else if !changed_sections.is_empty() && effective_on < issued_on {
            reader.reject_field(EFFECTIVE_ON_FIELD, self.build_before_issue_error(context));
        }
        EffectiveDate {
            effective_on,
            is_explicit: explicit_date.is_some(),
            is_scheduled,
        }
    }

    /// Returns the error for an effective date that is before the issue date.
    pub fn build_before_issue_error(&self, context: ValidationContext) -> ValidationError {
        let issued_on = self.issued_on;
        if issued_on > context.latest_date {
            ValidationError::NotYetIssued { issued_on }
        } else {
            ValidationError::EffectiveTooEarly { earliest: issued_on }
        }
    }

    /// Returns today, or the date of the previous change to one of `sections` if that was made in a time zone where
    /// it is already tomorrow.
    fn get_default_date(&self, sections: &[Section], context: ValidationContext) -> NaiveDate {
        let mut date = context.today;
        for section in sections {
            date = date.max(self.effective_on[*section].min(context.latest_date));
        }
        date
    }
}
