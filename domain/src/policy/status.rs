//! A policy's status, and the sections that it allows to change.

use super::Section;
use crate::{error::ValidationError, i18n::LocalizedText, values::choices};

choices!(
    /// The stage of a policy's life cycle.
    Status {
        InForce = "in_force" in_force,
        PaidUp = "paid_up" paid_up,
        Grace = "grace" grace,
        Lapsed = "lapsed" lapsed,
        ClaimPending = "claim_pending" claim_pending,
        Surrendered = "surrendered" surrendered,
        Matured = "matured" matured,
        Terminated = "terminated" terminated,
    }
);

impl Status {
    /// Returns the error that describes what this status forbids in `section`, or `None` if it forbids nothing.
    pub fn get_restriction(self, section: Section) -> Option<ValidationError> {
        let status = LocalizedText::new(|language| self.label(language));
        match self {
            Self::Grace if section == Section::Coverage => Some(ValidationError::CoverAddedInGrace),
            Self::InForce | Self::PaidUp | Self::Grace => None,
            Self::Lapsed | Self::ClaimPending => Some(ValidationError::ContactDetailsOnly { status }),
            Self::Surrendered | Self::Matured | Self::Terminated => Some(ValidationError::PolicyClosed { status }),
        }
    }

    /// Whether the policy has ended, and gives no cover.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Surrendered | Self::Matured | Self::Terminated)
    }

    /// Whether at least one field of `section` may change in this status.
    pub fn allows_changes(self, section: Section) -> bool {
        match self.get_restriction(section) {
            Some(ValidationError::PolicyClosed { .. }) => false,
            Some(ValidationError::ContactDetailsOnly { .. }) => section == Section::Basic,
            _ => true,
        }
    }
}
