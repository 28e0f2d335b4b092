//! Loads the endorsements that took effect after a date, for a backdated change to be checked against.

use std::collections::{BTreeMap, btree_map::Entry};

use chrono::NaiveDate;
use domain::{
    error::ValidationError,
    policy::{EFFECTIVE_ON_FIELD, EndorsementDetails, LaterEndorsement, Policy, Section, SectionPatch},
    values::ParseInput,
};

use super::repository;
use crate::{
    audit::EndorsementRecordV2,
    error::{Result, ServiceError},
    policies::{PolicyService, SectionRecordV1},
};

/// Maximum number of endorsements that a backdated change may precede. Each is validated again.
const MAX_LATER_ENDORSEMENTS: usize = 200;

impl PolicyService {
    /// Returns the endorsements of `policy` that took effect after `date`, unmasked, by date and then by number. A date
    /// after `latest_date`, which only a wrong clock gives, counts as `latest_date`. Fails with `Invalid` if there are
    /// more than `MAX_LATER_ENDORSEMENTS`.
    pub async fn load_later_endorsements(
        &self,
        policy: &Policy,
        date: NaiveDate,
        latest_date: NaiveDate,
    ) -> Result<Vec<LaterEndorsement>> {
        let rows = repository::select_revisions_after_date(
            &self.database,
            &policy.number.to_key(),
            date,
            policy.latest_endorsement_number,
            MAX_LATER_ENDORSEMENTS as i64 + 1,
        )
        .await?;

        let mut endorsements_by_number = BTreeMap::new();
        for row in rows {
            let endorsement = match endorsements_by_number.entry(row.number) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(parse_later_endorsement(&row.record, latest_date)?),
            };
            // If the section's current state is not later than `date`, it has superseded a revision that is.
            if let Ok(section) = Section::parse(&row.part)
                && policy.effective_on[section] > date
            {
                let before = SectionRecordV1::parse_json(section, &row.previous_data)?;
                let after = SectionRecordV1::parse_json(section, &row.data)?;
                endorsement.patches.push(SectionPatch::new(before, after));
            }
        }
        if endorsements_by_number.len() > MAX_LATER_ENDORSEMENTS {
            let limit = MAX_LATER_ENDORSEMENTS;
            let error = ValidationError::TooManyLaterEndorsements { limit };
            return Err(ServiceError::invalid_field(EFFECTIVE_ON_FIELD, error));
        }

        let mut endorsements: Vec<LaterEndorsement> = endorsements_by_number.into_values().collect();
        endorsements.retain(|endorsement| endorsement.effective_on > date);
        endorsements.sort_by_key(|endorsement| (endorsement.effective_on, endorsement.number));
        Ok(endorsements)
    }
}

/// Returns the endorsement whose record is `json`, with no patches.
fn parse_later_endorsement(json: &str, latest_date: NaiveDate) -> serde_json::Result<LaterEndorsement> {
    let record: EndorsementRecordV2 = serde_json::from_str(json)?;
    Ok(LaterEndorsement {
        number: record.number,
        effective_on: record.effective_on.min(latest_date),
        patches: Vec::new(),
        status: record.status.map(|status| status.after),
        details: EndorsementDetails {
            reason: record.reason.unwrap_or_default(),
            insured_consent: record.insured_consent,
            beneficiary_consents: record.beneficiary_consents,
            ..EndorsementDetails::default()
        },
    })
}
