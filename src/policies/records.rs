//! The JSON that is stored for sections, summaries and idempotent responses.
//!
//! These types are separate from the API's, so that a change to the API can't change what is stored. Each name ends
//! in the storage format that last changed the type. A type must read the JSON of every earlier format, and its keys
//! are permanent.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use domain::{
    api::{Endorsement, HeldLock, PolicySummary, SaveResult},
    policy::{Basic, Beneficiaries, Coverage, Policy, Section, SectionData, Sections, Status},
    values::{Phone, PolicyNumber},
};
use serde::{Deserialize, Serialize};

use crate::audit::EndorsementRecordV2;

/// Parses the JSON of `endorsements.record`.
pub(super) fn parse_endorsement(json: &str) -> serde_json::Result<Endorsement> {
    let record: EndorsementRecordV2 = serde_json::from_str(json)?;
    Ok(record.into())
}

/// The JSON of a section, unmasked, in its column of `policies` and in `revisions.data`. It is the serialization of
/// the domain's type for that section.
#[derive(Serialize)]
#[serde(untagged)]
pub enum SectionRecordV1<'a> {
    Basic(&'a Basic),
    Beneficiaries(&'a Beneficiaries),
    Coverage(&'a Coverage),
}

impl<'a> SectionRecordV1<'a> {
    /// Returns the record of `section` in `sections`.
    pub fn from_sections(sections: &'a Sections, section: Section) -> Self {
        match section {
            Section::Basic => Self::Basic(&sections.basic.data),
            Section::Beneficiaries => Self::Beneficiaries(&sections.beneficiaries.data),
            Section::Coverage => Self::Coverage(&sections.coverage.data),
        }
    }

    /// Parses the stored `json` of `section`.
    pub fn parse_json(section: Section, json: &str) -> serde_json::Result<SectionData> {
        Ok(match section {
            Section::Basic => SectionData::Basic(serde_json::from_str(json)?),
            Section::Beneficiaries => SectionData::Beneficiaries(serde_json::from_str(json)?),
            Section::Coverage => SectionData::Coverage(serde_json::from_str(json)?),
        })
    }
}

/// The JSON of `policy_summaries.summary_json`. It is stored so that a list reads one narrow table, which stays in
/// memory.
#[derive(Serialize, Deserialize)]
pub struct SummaryRecordV1 {
    pub number: PolicyNumber,
    owner: String,
    insured: String,
    phone: Option<Phone>,
    plan: String,
    status: Status,
    issued_on: NaiveDate,
    /// Always empty: locks are added when the summary is read.
    locks: [(); 0],
}

impl SummaryRecordV1 {
    pub(super) fn from_policy(policy: &Policy) -> Self {
        let basic = &policy.sections.basic.data;
        let base_item = policy.sections.coverage.data.find_base_item();
        Self {
            number: policy.number.clone(),
            owner: basic.owner.name.clone(),
            insured: basic.get_insured().name.clone(),
            phone: basic.owner.phone.clone(),
            plan: base_item.map_or_default(|item| item.plan.clone()),
            status: policy.status,
            issued_on: policy.issued_on,
            locks: [],
        }
    }

    /// Returns the API's summary of the policy, on which `locks` are held.
    pub fn into_summary(self, locks: Vec<HeldLock>, open_request_count: u32) -> PolicySummary {
        PolicySummary {
            number: self.number,
            owner: self.owner,
            insured: self.insured,
            phone: self.phone,
            plan: self.plan,
            status: self.status,
            issued_on: self.issued_on,
            locks,
            open_request_count,
        }
    }
}

/// The JSON of `idempotency_keys.response`. [`SaveResult`] describes the fields.
#[derive(Serialize, Deserialize)]
pub struct SaveResponseRecordV1 {
    pub number: Option<i32>,
    pub versions: BTreeMap<Section, i32>,
}

impl From<SaveResponseRecordV1> for SaveResult {
    fn from(record: SaveResponseRecordV1) -> Self {
        Self {
            number: record.number,
            versions: record.versions,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;

    fn rewrite_json<Record: Serialize + DeserializeOwned>(json: &str) -> String {
        serde_json::to_string(&serde_json::from_str::<Record>(json).unwrap()).unwrap()
    }

    #[test]
    fn a_summary_and_a_response_keep_their_json() {
        let summary = concat!(
            r#"{"number":"CN-2021-000007","owner":"王建国","insured":"李秀英","phone":"+8613800138000","#,
            r#""plan":"安康终身","status":"in_force","issued_on":"2021-03-01","locks":[]}"#,
        );
        assert_eq!(rewrite_json::<SummaryRecordV1>(summary), summary);
        let response = r#"{"number":1,"versions":{"beneficiaries":2}}"#;
        assert_eq!(rewrite_json::<SaveResponseRecordV1>(response), response);
    }

    #[test]
    fn a_section_keeps_its_json() {
        let stored = concat!(
            r#"{"designation":"named","entries":[{"id":"709ca5b1-1f24-44f4-9b89-3fb942d91388","rank":1,"#,
            r#""kind":"person","name":"Theo Lin","relation":"child","share":"2/5","#,
            r#""identity":{"kind":"passport","number":"M58817206"},"irrevocable":false,"per_stirpes":true}]}"#,
        );
        let Ok(SectionData::Beneficiaries(data)) = SectionRecordV1::parse_json(Section::Beneficiaries, stored) else {
            panic!("the stored beneficiaries did not parse");
        };
        let actual = serde_json::to_string(&SectionRecordV1::Beneficiaries(&data)).unwrap();
        assert_eq!(actual, stored);
    }
}
