//! The data of any section, and its conversion to a form.

use serde::Serialize;
use serde_json::Value;

use super::{Basic, Beneficiaries, Coverage, Section, ValidationContext, Versioned, rule_violation::RuleViolation};
use crate::form::{Form, FormSchema, RowId};

/// The data of one section. It is serialized for storage; a response has `api::MaskedSectionData` instead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum SectionData {
    Basic(Box<Basic>),
    Beneficiaries(Beneficiaries),
    Coverage(Coverage),
}

impl Section {
    /// Returns the schema of this section's form.
    pub const fn get_schema(self) -> &'static FormSchema {
        match self {
            Self::Basic => &Basic::SCHEMA,
            Self::Beneficiaries => &Beneficiaries::SCHEMA,
            Self::Coverage => &Coverage::SCHEMA,
        }
    }

    /// Returns the stored `data` of `version` as a form to edit, or `None` if `data` does not match the schema.
    pub fn parse_editable_form(self, version: i32, data: &Value) -> Option<Versioned<Form>> {
        let form = self.get_schema().parse_editable_form(data).ok()?;
        Some(Versioned::new(version, form))
    }
}

impl SectionData {
    /// Returns the section that this data belongs to.
    pub fn get_section(&self) -> Section {
        match self {
            Self::Basic(_) => Section::Basic,
            Self::Beneficiaries(_) => Section::Beneficiaries,
            Self::Coverage(_) => Section::Coverage,
        }
    }

    /// Returns the data as a form, in the stored spellings.
    pub fn to_form(&self) -> Form {
        let json = serde_json::to_value(self).unwrap_or_default();
        let schema = self.get_section().get_schema();
        schema.parse_json(&json, &mut RowId::nil).unwrap_or_default()
    }

    /// Returns the violations of the rules that involve only this section.
    pub(super) fn list_rule_violations(&self, context: ValidationContext) -> Vec<RuleViolation> {
        match self {
            Self::Basic(basic) => basic.list_rule_violations(context),
            Self::Beneficiaries(beneficiaries) => beneficiaries.list_rule_violations(context),
            Self::Coverage(coverage) => coverage.list_rule_violations(context),
        }
    }
}
