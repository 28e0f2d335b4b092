//! Reconstructs past states of a policy from its revisions.

mod later_endorsements;
mod repository;

use chrono::NaiveDate;
use domain::{
    api::MaskedPolicy,
    error::ValidationError,
    policy::{Policy, Section, SectionData, Versioned},
    values::{ParseInput, PolicyNumber},
};

use self::repository::RevisionRow;
use super::{records::SectionRecordV1, service::PolicyService};
use crate::error::{Result, ServiceError};

/// A point in a policy's history.
#[derive(Clone, Copy)]
pub enum AsOf {
    /// Just after the endorsement with this number. 0 is the policy as issued.
    Endorsement(i32),
    /// With every change that took effect on or before this date, whenever it was saved.
    Date(NaiveDate),
}

impl PolicyService {
    /// Returns the policy `number` as it was at `as_of`, masked and without warnings. Fails with `NotFound` if there
    /// is no such policy, and as [`Self::load_policy_as_of`] does.
    pub async fn read_policy_as_of(&self, number: &PolicyNumber, as_of: AsOf) -> Result<MaskedPolicy> {
        let current = self.load_unmasked_policy(number).await?;
        let past = self.load_policy_as_of(current, as_of).await?;
        Ok(self.masker.mask_policy(past, Vec::new()))
    }

    /// Takes the current state `policy`, and returns its state at `as_of`, unmasked. Fails with `NotFound` if there
    /// is no such endorsement, and with `Invalid` for a date before the policy was issued.
    pub async fn load_policy_as_of(&self, mut policy: Policy, as_of: AsOf) -> Result<Policy> {
        check_as_of(&policy, as_of)?;
        let key = policy.number.to_key();
        let revisions = match as_of {
            AsOf::Endorsement(number) => repository::select_revisions_at_number(&self.database, &key, number).await?,
            AsOf::Date(date) => {
                repository::select_revisions_on_date(&self.database, &key, date, policy.latest_endorsement_number)
                    .await?
            }
        };

        // A part with no revision has never changed, so its current state applies.
        policy.latest_endorsement_number = 0;
        for revision in &revisions {
            apply_revision(&mut policy, revision)?;
        }
        Ok(policy)
    }

    /// Returns `section` of the policy `number` at `version`, unmasked, or `None` if it never had that version.
    pub async fn load_section_at_version(
        &self,
        number: &PolicyNumber,
        section: Section,
        version: i32,
    ) -> Result<Option<SectionData>> {
        match repository::select_section_at_version(&self.database, &number.to_key(), section, version).await? {
            Some(json) => Ok(Some(SectionRecordV1::parse_json(section, &json)?)),
            None => Ok(None),
        }
    }

    /// Returns the latest `limit` states of `section` of the policy `number`, unmasked and newest first. It is empty
    /// if the section has never changed.
    pub async fn load_section_revisions(
        &self,
        number: &PolicyNumber,
        section: Section,
        limit: i64,
    ) -> Result<Vec<SectionData>> {
        let mut states = Vec::new();
        for json in repository::select_section_revisions(&self.database, &number.to_key(), section, limit).await? {
            states.push(SectionRecordV1::parse_json(section, &json)?);
        }
        Ok(states)
    }

    /// Returns the latest date up to `max_date` on which a status of the policy `number` took effect, or `None` if
    /// its status has never changed.
    pub async fn find_latest_status_date(
        &self,
        number: &PolicyNumber,
        max_date: NaiveDate,
    ) -> Result<Option<NaiveDate>> {
        Ok(repository::select_latest_status_date(&self.database, &number.to_key(), max_date).await?)
    }
}

fn check_as_of(policy: &Policy, as_of: AsOf) -> Result<()> {
    match as_of {
        AsOf::Endorsement(number) if !(0..=policy.latest_endorsement_number).contains(&number) => {
            Err(ServiceError::ENDORSEMENT_NOT_FOUND)
        }
        AsOf::Date(date) if date < policy.issued_on => {
            let issued_on = policy.issued_on;
            Err(ServiceError::invalid_field(
                "on",
                ValidationError::BeforeIssue { issued_on },
            ))
        }
        AsOf::Endorsement(_) | AsOf::Date(_) => Ok(()),
    }
}

fn apply_revision(policy: &mut Policy, revision: &RevisionRow) -> Result<()> {
    policy.latest_endorsement_number = policy.latest_endorsement_number.max(revision.number);
    if let Ok(section) = Section::parse(&revision.part) {
        policy.sections.set_section(Versioned {
            version: revision.version,
            data: SectionRecordV1::parse_json(section, &revision.data)?,
        });
        policy.effective_on[section] = revision.effective_on;
    } else {
        policy.status = serde_json::from_str(&revision.data)?;
    }
    Ok(())
}
