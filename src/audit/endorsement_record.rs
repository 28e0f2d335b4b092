//! The stored form of an endorsement, which both the audit trail and a policy's history read.
//!
//! The type's name ends in the storage format that last changed it. It must read the JSON of every earlier format,
//! and its keys are permanent.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{Endorsement, Protection, StatusChange},
    form::RowId,
    policy::{Difference, PremiumChange, Section},
    values::Money,
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The JSON of `endorsements.record`, and of `audit.detail` for a change of status. Identity numbers are masked in
/// it. [`Endorsement`] describes the fields.
#[derive(Serialize, Deserialize)]
pub struct EndorsementRecordV2 {
    pub number: i32,
    pub sections: Vec<Section>,
    pub differences: Vec<Difference>,
    #[serde(rename = "by")]
    pub author: String,
    #[serde(rename = "by_name")]
    pub author_name: String,
    #[serde(rename = "at")]
    pub created_at: DateTime<Utc>,
    pub effective_on: NaiveDate,
    pub reason: Option<String>,
    pub insured_consent: bool,
    /// Absent in format 1. It is serialized even if it is `None`: the constraint `record_is_format_2` requires the key.
    #[serde(default)]
    pub consenting_insured: Option<String>,
    pub beneficiary_consents: Vec<RowId>,
    pub consenting_names: Vec<String>,
    pub premium_difference: Money,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub premium: Option<PremiumChange>,
    pub protection: Option<Protection>,
    pub status: Option<StatusChange>,
    pub reverses: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}

impl From<EndorsementRecordV2> for Endorsement {
    fn from(record: EndorsementRecordV2) -> Self {
        Self {
            number: record.number,
            sections: record.sections,
            differences: record.differences,
            author: record.author,
            author_name: record.author_name,
            created_at: record.created_at,
            effective_on: record.effective_on,
            reason: record.reason,
            insured_consent: record.insured_consent,
            consenting_insured: record.consenting_insured,
            beneficiary_consents: record.beneficiary_consents,
            consenting_names: record.consenting_names,
            premium_difference: record.premium_difference,
            premium: record.premium,
            protection: record.protection,
            status: record.status,
            reverses: record.reverses,
            reversed_by: None,
            approved_by: record.approved_by,
            approved_by_name: record.approved_by_name,
            request: record.request,
        }
    }
}

impl From<Endorsement> for EndorsementRecordV2 {
    fn from(endorsement: Endorsement) -> Self {
        Self {
            number: endorsement.number,
            sections: endorsement.sections,
            differences: endorsement.differences,
            author: endorsement.author,
            author_name: endorsement.author_name,
            created_at: endorsement.created_at,
            effective_on: endorsement.effective_on,
            reason: endorsement.reason,
            insured_consent: endorsement.insured_consent,
            consenting_insured: endorsement.consenting_insured,
            beneficiary_consents: endorsement.beneficiary_consents,
            consenting_names: endorsement.consenting_names,
            premium_difference: endorsement.premium_difference,
            premium: endorsement.premium,
            protection: endorsement.protection,
            status: endorsement.status,
            reverses: endorsement.reverses,
            approved_by: endorsement.approved_by,
            approved_by_name: endorsement.approved_by_name,
            request: endorsement.request,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1_ENDORSEMENT: &str = concat!(
        r#"{"number":2,"sections":["coverage"],"differences":[{"section":"coverage","change":"changed","#,
        r#""row":"Term 20","field":"premium","before":"640.00","after":"720.00"}],"by":"lina","by_name":"李娜","#,
        r#""at":"2027-01-09T13:48:42.423517345Z","effective_on":"2024-05-09","reason":null,"insured_consent":false,"#,
        r#""beneficiary_consents":[],"consenting_names":[],"premium_difference":"80.00","protection":"lock","#,
        r#""status":null,"reverses":null}"#,
    );

    #[test]
    fn format_2_adds_only_the_consenting_insured_to_an_endorsement() {
        let record: EndorsementRecordV2 = serde_json::from_str(FORMAT_1_ENDORSEMENT).unwrap();
        let expected = FORMAT_1_ENDORSEMENT.replace(
            r#""beneficiary_consents""#,
            r#""consenting_insured":null,"beneficiary_consents""#,
        );
        assert_eq!(serde_json::to_string(&record).unwrap(), expected);
    }

    #[test]
    fn a_round_trip_through_the_api_type_preserves_the_json() {
        let record: EndorsementRecordV2 = serde_json::from_str(FORMAT_1_ENDORSEMENT).unwrap();
        let expected = serde_json::to_string(&record).unwrap();
        let converted = EndorsementRecordV2::from(Endorsement::from(record));
        assert_eq!(serde_json::to_string(&converted).unwrap(), expected);
    }
}
