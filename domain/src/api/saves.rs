//! The request and the result of a save.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::{ChangeRequest, DraftVersion, LockId};
use crate::{
    form::{Form, RowId},
    policy::{EndorsementDetails, Intake, Policy, Section},
};

/// New data for one or more sections, to be committed as one endorsement.
// The stored hash of an idempotency key covers this serialization, so the names and the order of the fields are fixed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveRequest {
    /// The change to each section, by section name.
    #[schemars(extend("minProperties" = 1))]
    pub changes: BTreeMap<Section, SectionChange>,
    /// The versions of other sections on which the caller based the change.
    #[serde(default, rename = "seen")]
    pub read_versions: BTreeMap<Section, i32>,
    pub reason: Option<String>,
    /// The date on which the change takes effect. Defaults to today in the policy's jurisdiction.
    pub effective_on: Option<String>,
    /// Whether the insured consented to the change.
    #[serde(default)]
    pub insured_consent: bool,
    /// The name of the insured who consented. The consent does not count if the policy has a different insured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consenting_insured: Option<String>,
    /// The row ids of the irrevocable beneficiaries who consented.
    #[serde(default)]
    pub beneficiary_consents: Vec<RowId>,
    /// The stamps of the caller's drafts whose edits this save includes. The save deletes those drafts. If null, it
    /// deletes any draft that the caller has of the saved sections.
    pub drafts: Option<Vec<DraftVersion>>,
    /// Whether a future `effective_on` schedules the change. Otherwise such a date is rejected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub schedule: bool,
    /// Who asked for the change, how, and when.
    #[serde(default, skip_serializing_if = "Intake::is_empty")]
    pub intake: Intake,
    /// The id of the received or returned change request that this change keys or revises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}

impl SaveRequest {
    /// Returns a request with `details` and no changes.
    pub fn from_details(details: EndorsementDetails) -> Self {
        let mut read_versions = BTreeMap::new();
        if let Some(version) = details.read_basic_version {
            read_versions.insert(Section::Basic, version);
        }
        Self {
            changes: BTreeMap::new(),
            read_versions,
            reason: Some(details.reason),
            effective_on: Some(details.effective_on),
            insured_consent: details.insured_consent,
            consenting_insured: details.consenting_insured,
            beneficiary_consents: details.beneficiary_consents,
            drafts: None,
            schedule: details.schedule,
            intake: details.intake,
            request: details.request,
        }
    }

    /// Returns a request that saves `forms` over the current versions of `policy`, and names no lock. It includes none
    /// of the caller's drafts, so it deletes none.
    pub fn from_unlocked_forms(policy: &Policy, forms: &[(Section, Form)], details: EndorsementDetails) -> Self {
        let mut request = Self::from_details(details);
        request.drafts = Some(Vec::new());
        for (section, form) in forms {
            let change = SectionChange {
                base_version: policy.sections.get_version(*section),
                lock: None,
                data: section.get_schema().to_json(form),
            };
            request.changes.insert(*section, change);
        }
        request
    }

    /// Returns the details that accompany the changes of this request.
    pub fn to_details(&self) -> EndorsementDetails {
        EndorsementDetails {
            reason: self.reason.clone().unwrap_or_default(),
            effective_on: self.effective_on.clone().unwrap_or_default(),
            insured_consent: self.insured_consent,
            consenting_insured: self.consenting_insured.clone(),
            beneficiary_consents: self.beneficiary_consents.clone(),
            read_basic_version: self.read_versions.get(&Section::Basic).copied(),
            checked_names: Vec::new(),
            schedule: self.schedule,
            intake: self.intake.clone(),
            request: self.request,
        }
    }
}

/// The new data of one section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SectionChange {
    /// The section's version as it was read. The save fails with `version_conflict` on any other.
    pub base_version: i32,
    /// The caller's edit lock on the section, if they hold one.
    pub lock: Option<LockId>,
    /// The whole section: a `Basic`, `Beneficiaries` or `Coverage`. Values may have any accepted spelling.
    #[schemars(extend("type" = "object"))]
    pub data: Value,
}

/// The result of a save that committed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Saved")]
pub struct SaveResult {
    /// The number of the new endorsement. Null if the save changed nothing.
    pub number: Option<i32>,
    /// The versions after the save, by section name.
    pub versions: BTreeMap<Section, i32>,
}

/// The outcome of a save whose response was not received.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SaveWithdrawal {
    /// The save's response, if it had committed. If it is null and there is no `request`, the save had no effect, and
    /// can no longer have one.
    pub saved: Option<SaveResult>,
    /// The change request, if the save was held for approval or scheduled. This call does not withdraw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<ChangeRequest>,
}
