//! A policy and the set of its sections.

use chrono::{DateTime, NaiveDate, TimeZone};
use enum_map::EnumMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Basic, Beneficiaries, Coverage, Header, Jurisdiction, Section, SectionData, Status, ValidationContext, Versioned,
};
use crate::{
    form::Form,
    values::{Currency, PolicyNumber},
};

/// The version of each section of a new policy.
const INITIAL_VERSION: i32 = 1;

/// The sections of a policy, each with its version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sections {
    pub basic: Versioned<Basic>,
    pub beneficiaries: Versioned<Beneficiaries>,
    pub coverage: Versioned<Coverage>,
}

impl Sections {
    /// Returns a copy of the data of `section`, with its version.
    pub fn get_section(&self, section: Section) -> Versioned<SectionData> {
        let data = match section {
            Section::Basic => SectionData::Basic(Box::new(self.basic.data.clone())),
            Section::Beneficiaries => SectionData::Beneficiaries(self.beneficiaries.data.clone()),
            Section::Coverage => SectionData::Coverage(self.coverage.data.clone()),
        };
        Versioned::new(self.get_version(section), data)
    }

    /// Replaces the data and the version of the section that `data` belongs to.
    pub fn set_section(&mut self, Versioned { version, data }: Versioned<SectionData>) {
        match data {
            SectionData::Basic(basic) => self.basic = Versioned::new(version, *basic),
            SectionData::Beneficiaries(beneficiaries) => self.beneficiaries = Versioned::new(version, beneficiaries),
            SectionData::Coverage(coverage) => self.coverage = Versioned::new(version, coverage),
        }
    }

    /// Returns `section` as a form, in the stored spellings.
    pub fn to_form(&self, section: Section) -> Form {
        self.get_section(section).data.to_form()
    }

    /// Returns the version of `section`.
    pub fn get_version(&self, section: Section) -> i32 {
        match section {
            Section::Basic => self.basic.version,
            Section::Beneficiaries => self.beneficiaries.version,
            Section::Coverage => self.coverage.version,
        }
    }

    /// Returns the version of every section.
    pub fn get_versions(&self) -> EnumMap<Section, i32> {
        EnumMap::from_fn(|section| self.get_version(section))
    }
}

/// A policy, whose identity numbers may be unmasked. It does not implement `Serialize`, so that it can reach a
/// response only as an `api::MaskedPolicy`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub number: PolicyNumber,
    pub jurisdiction: Jurisdiction,
    pub currency: Currency,
    pub status: Status,
    pub issued_on: NaiveDate,
    /// It is 0 if the policy has no endorsement.
    pub latest_endorsement_number: i32,
    /// The effective date of each section's latest endorsement, or the issue date if it has none.
    pub effective_on: EnumMap<Section, NaiveDate>,
    pub sections: Sections,
}

impl Policy {
    /// Returns a new policy with no endorsements, or `None` if a value of `sections` does not belong to its key.
    pub fn from_sections(header: Header, sections: EnumMap<Section, SectionData>) -> Option<Self> {
        let [
            SectionData::Basic(basic),
            SectionData::Beneficiaries(beneficiaries),
            SectionData::Coverage(coverage),
        ] = sections.into_array()
        else {
            return None;
        };
        Some(Self {
            number: header.number,
            jurisdiction: header.jurisdiction,
            currency: header.currency,
            status: header.status,
            issued_on: header.issued_on,
            latest_endorsement_number: 0,
            effective_on: EnumMap::from_fn(|_| header.issued_on),
            sections: Sections {
                basic: Versioned::new(INITIAL_VERSION, *basic),
                beneficiaries: Versioned::new(INITIAL_VERSION, beneficiaries),
                coverage: Versioned::new(INITIAL_VERSION, coverage),
            },
        })
    }

    /// Returns a copy of the fields that belong to no section.
    pub fn to_header(&self) -> Header {
        Header {
            number: self.number.clone(),
            jurisdiction: self.jurisdiction,
            currency: self.currency,
            status: self.status,
            issued_on: self.issued_on,
        }
    }

    /// Returns the context for validating this policy at `now`. See [`Jurisdiction::get_today`] for its time zone.
    pub fn build_validation_context(&self, now: DateTime<impl TimeZone>) -> ValidationContext {
        ValidationContext::new(self.jurisdiction, self.currency, now)
    }
}
