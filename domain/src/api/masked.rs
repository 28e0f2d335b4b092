//! The only types in which a policy's data reaches a response. Their constructors mask every identity number.

use std::{borrow::Cow, collections::BTreeMap, ops::Deref};

use chrono::NaiveDate;
use enum_map::EnumMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::OpenRequest;
use crate::{
    form::{RowId, Violation},
    i18n::Language,
    policy::{HasIdentityDocuments, Jurisdiction, Policy, Section, SectionData, Sections, Status},
    values::{Currency, IdentityNumber, PolicyNumber},
};

/// Returns the revision that accompanies the mask of a full identity number.
pub type RevisionFn<'a> = &'a dyn Fn(&IdentityNumber) -> String;

/// A policy whose identity numbers are masked, with its warnings. It dereferences to the policy, read-only.
///
/// It implements `Deserialize` so that clients can parse a response. The server builds it only with [`Self::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskedPolicy {
    policy: Policy,
    pub warnings: Vec<Warning>,
    /// The open change requests. [`Self::new`] leaves it empty.
    pub requests: Vec<OpenRequest>,
}

/// The JSON of one section's data, with its identity numbers masked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MaskedSectionData(Value);

/// A rule that a policy violates as it is stored. It does not prevent a save that leaves the violation no worse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub section: Section,
    /// The id of the row that has `field`, or null for a field outside the rows.
    pub row: Option<RowId>,
    pub field: String,
    pub code: String,
    /// The cause, in the caller's language.
    pub message: String,
}

/// A policy: its header fields and its sections. Identity numbers are masked.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Policy")]
struct PolicyJson<'a> {
    number: Cow<'a, PolicyNumber>,
    jurisdiction: Jurisdiction,
    currency: Currency,
    status: Status,
    issued_on: NaiveDate,
    /// The number of the latest endorsement, or 0 if there is none.
    #[serde(rename = "endorsements")]
    latest_endorsement_number: i32,
    /// For each section, the effective date of its latest endorsement, or the issue date if it has none.
    #[schemars(with = "BTreeMap<Section, NaiveDate>")]
    effective_on: EnumMap<Section, NaiveDate>,
    sections: Cow<'a, Sections>,
    /// The rules that the stored policy violates.
    warnings: Cow<'a, [Warning]>,
    /// The open change requests, oldest first. None of them has changed `sections` yet. Empty in a past state.
    #[serde(default)]
    requests: Cow<'a, [OpenRequest]>,
}

impl MaskedPolicy {
    /// Masks the identity numbers of `policy` in place, and gives each the revision from `compute_revision`.
    pub fn new(policy: Policy, warnings: Vec<Warning>, compute_revision: RevisionFn<'_>) -> Self {
        Self {
            policy: mask_with_revisions(policy, compute_revision),
            warnings,
            requests: Vec::new(),
        }
    }
}

impl MaskedSectionData {
    /// Masks the identity numbers of `data`, and gives each the revision from `compute_revision`. Fails if `data`
    /// cannot be serialized.
    pub fn new(data: SectionData, compute_revision: RevisionFn<'_>) -> serde_json::Result<Self> {
        serde_json::to_value(mask_with_revisions(data, compute_revision)).map(Self)
    }

    /// Returns the data as JSON.
    pub fn as_json(&self) -> &Value {
        &self.0
    }
}

impl Warning {
    /// Returns the warning for `violation` in `section`, with its message in `language`.
    pub fn new(section: Section, violation: Violation, language: Language) -> Self {
        Self {
            section,
            row: violation.path.row,
            field: violation.path.field,
            code: violation.error.code().to_owned(),
            message: violation.error.format_message(language),
        }
    }
}

fn mask_with_revisions<T: HasIdentityDocuments>(mut data: T, compute_revision: RevisionFn<'_>) -> T {
    for (_, identity) in data.list_identities_mut() {
        identity.revision = Some(compute_revision(&identity.number));
        identity.number = identity.number.to_masked();
    }
    data
}

impl Deref for MaskedPolicy {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.policy
    }
}

impl Serialize for MaskedPolicy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let policy = &self.policy;
        let json = PolicyJson {
            number: Cow::Borrowed(&policy.number),
            jurisdiction: policy.jurisdiction,
            currency: policy.currency,
            status: policy.status,
            issued_on: policy.issued_on,
            latest_endorsement_number: policy.latest_endorsement_number,
            effective_on: policy.effective_on,
            sections: Cow::Borrowed(&policy.sections),
            warnings: Cow::Borrowed(&self.warnings),
            requests: Cow::Borrowed(&self.requests),
        };
        json.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MaskedPolicy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = PolicyJson::deserialize(deserializer)?;
        let policy = Policy {
            number: json.number.into_owned(),
            jurisdiction: json.jurisdiction,
            currency: json.currency,
            status: json.status,
            issued_on: json.issued_on,
            latest_endorsement_number: json.latest_endorsement_number,
            effective_on: json.effective_on,
            sections: json.sections.into_owned(),
        };
        Ok(Self {
            policy,
            warnings: json.warnings.into_owned(),
            requests: json.requests.into_owned(),
        })
    }
}

impl JsonSchema for MaskedPolicy {
    fn schema_name() -> Cow<'static, str> {
        PolicyJson::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        PolicyJson::json_schema(generator)
    }
}

/// The schema and its name are those of any JSON value.
impl JsonSchema for MaskedSectionData {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Value::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Value::json_schema(generator)
    }
}
