//! The reason, the effective date and the consents that accompany a change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Intake;
use crate::form::{FieldPath, RowId};

/// The reason, the effective date and the consents that accompany a change, as entered and not yet validated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Particulars")]
pub struct EndorsementDetails {
    pub reason: String,
    /// If empty, the change takes effect today.
    pub effective_on: String,
    /// Whether the insured consented to the change.
    pub insured_consent: bool,
    /// The name of the insured who consented. The consent does not count if the policy has a different insured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consenting_insured: Option<String>,
    /// The row ids of the irrevocable beneficiaries who consented.
    pub beneficiary_consents: Vec<RowId>,
    /// The version of the `basic` section on which the user based the change.
    #[serde(rename = "seen")]
    pub read_basic_version: Option<i32>,
    /// The changed names for which the user has answered whether it is the same person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checked_names: Vec<CheckedName>,
    /// Whether a future `effective_on` schedules the change. Otherwise such a date is rejected.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub schedule: bool,
    /// Who asked for the change, how, and when.
    #[serde(skip_serializing_if = "Intake::is_empty")]
    pub intake: Intake,
    /// The id of the received or returned change request that this change keys or revises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}

/// A name field, with the text for which the user answered whether it is the same person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CheckedName {
    pub path: FieldPath,
    pub name: String,
}

impl EndorsementDetails {
    /// Fills each empty field from `other`, unites the lists, and takes the lower `read_basic_version`.
    pub fn merge_details(&mut self, other: &Self) {
        if self.reason.is_empty() {
            self.reason.clone_from(&other.reason);
        }
        if self.effective_on.is_empty() {
            self.effective_on.clone_from(&other.effective_on);
            self.schedule = other.schedule;
        }
        self.intake.merge_intake(&other.intake);
        self.request = self.request.or(other.request);
        if !self.insured_consent {
            self.insured_consent = other.insured_consent;
            self.consenting_insured.clone_from(&other.consenting_insured);
        }
        self.beneficiary_consents
            .retain(|id| !other.beneficiary_consents.contains(id));
        self.beneficiary_consents.extend(&other.beneficiary_consents);
        self.read_basic_version = self
            .read_basic_version
            .into_iter()
            .chain(other.read_basic_version)
            .min();
        self.checked_names
            .retain(|checked| !other.checked_names.contains(checked));
        self.checked_names.extend_from_slice(&other.checked_names);
    }

    /// Whether the insured's consent is recorded, and not for someone other than `insured_name`.
    pub fn has_consent_of_insured(&self, insured_name: &str) -> bool {
        self.insured_consent && self.consenting_insured.as_ref().is_none_or(|name| name == insured_name)
    }

    /// Whether a reason, an effective date or a field of the intake has been entered.
    pub fn has_text(&self) -> bool {
        !self.reason.is_empty() || !self.effective_on.is_empty() || !self.intake.is_empty()
    }

    /// Whether any consent is recorded.
    pub fn has_consents(&self) -> bool {
        self.insured_consent || !self.beneficiary_consents.is_empty()
    }

    /// Removes all consents. A consent applies only to the exact change for which it was given.
    pub fn clear_consents(&mut self) {
        self.insured_consent = false;
        self.consenting_insured = None;
        self.beneficiary_consents.clear();
    }
}
