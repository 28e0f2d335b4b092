//! A policy's row, with its sections still as JSON.

use chrono::NaiveDate;
use domain::policy::{Policy, Section, SectionData, Sections, Status, Versioned};
use enum_map::{Enum, EnumMap};
use serde::de::DeserializeOwned;

use super::records::SectionRecordV1;
use crate::infra::{error::StoreError, postgres::parse_column};

/// The SQL type `policy_row`. Each vector has one element for each section, in the order of [`Section::ALL`].
#[derive(sqlx::Type)]
#[sqlx(type_name = "policy_row")]
pub struct PolicyRow {
    key: String,
    number: String,
    jurisdiction: String,
    currency: String,
    status: String,
    issued_on: NaiveDate,
    latest_endorsement_number: i32,
    versions: Vec<i32>,
    effective_on: Vec<NaiveDate>,
    section_data: Vec<String>,
    activity_version: i32,
    open_request_count: i32,
}

/// What a policy's row records about its change requests, notes and attachments, so that a reader can skip the
/// queries that would return nothing.
#[derive(Clone, Copy, Debug)]
pub struct ActivitySummary {
    /// Increases with each change to any of them. It is 0 if the policy has never had one.
    pub version: i32,
    pub open_request_count: i32,
}

impl PolicyRow {
    /// Returns the policy's primary key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Returns the policy's activity counters.
    pub fn activity(&self) -> ActivitySummary {
        ActivitySummary {
            version: self.activity_version,
            open_request_count: self.open_request_count,
        }
    }

    /// Returns the total length of the sections' JSON.
    pub fn get_size_bytes(&self) -> usize {
        self.section_data.iter().map(String::len).sum()
    }

    /// Returns the policy's status. Fails if it can't be parsed.
    pub fn parse_status(&self) -> Result<Status, StoreError> {
        parse_column(&self.status)
    }

    /// Returns the policy, unmasked. Fails if a column can't be parsed.
    pub fn parse_policy(&self) -> Result<Policy, StoreError> {
        Ok(Policy {
            number: parse_column(&self.number)?,
            jurisdiction: parse_column(&self.jurisdiction)?,
            currency: parse_column(&self.currency)?,
            status: self.parse_status()?,
            issued_on: self.issued_on,
            latest_endorsement_number: self.latest_endorsement_number,
            effective_on: EnumMap::try_from_fn(|section| get_section_element(&self.effective_on, section).copied())?,
            sections: Sections {
                basic: self.parse_versioned_section(Section::Basic)?,
                beneficiaries: self.parse_versioned_section(Section::Beneficiaries)?,
                coverage: self.parse_versioned_section(Section::Coverage)?,
            },
        })
    }

    /// Returns one section, unmasked, without parsing the others. Fails if its JSON can't be parsed.
    pub fn parse_unmasked_section(&self, section: Section) -> Result<Versioned<SectionData>, StoreError> {
        let json = get_section_element(&self.section_data, section)?;
        Ok(Versioned {
            version: *get_section_element(&self.versions, section)?,
            data: SectionRecordV1::parse_json(section, json)?,
        })
    }

    fn parse_versioned_section<Data: DeserializeOwned>(&self, section: Section) -> Result<Versioned<Data>, StoreError> {
        let json = get_section_element(&self.section_data, section)?;
        Ok(Versioned {
            version: *get_section_element(&self.versions, section)?,
            data: serde_json::from_str(json)?,
        })
    }
}

/// Returns the policy of each of `rows`, unmasked and in their order. Fails if a column can't be parsed.
pub(super) fn parse_policies<'a>(rows: impl IntoIterator<Item = &'a PolicyRow>) -> Result<Vec<Policy>, StoreError> {
    rows.into_iter().map(PolicyRow::parse_policy).collect()
}

fn get_section_element<T>(array: &[T], section: Section) -> Result<&T, StoreError> {
    array.get(section.into_usize()).ok_or_else(|| {
        let code = section.code();
        StoreError::Decode(format!("an array of policy_row has no element for the section {code}"))
    })
}
