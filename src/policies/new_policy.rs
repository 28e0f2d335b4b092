//! Validates a new policy, and prepares its rows.

use chrono::{DateTime, FixedOffset, Utc};
use domain::{
    error::ValidationError,
    form::Form,
    policy::{Header, Policy, Section, ValidationContext, validate_new_policy},
};
use enum_map::EnumMap;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{
    indexing::{SearchEntry, build_search_entries, serialize_summary},
    records::SectionRecordV1,
};
use crate::error::{FieldValidationError, Result, ServiceError};

/// A policy that is serialized and indexed, and ready to be stored.
pub struct NewPolicy {
    pub key: String,
    pub(super) header: Header,
    pub(super) section_json: EnumMap<Section, String>,
    pub(super) summary_json: String,
    pub(super) search_entries: Vec<SearchEntry>,
}

impl NewPolicy {
    /// Returns the rows of `policy`, which the caller has validated. Fails if it can't be serialized.
    pub fn from_policy(policy: &Policy) -> Result<Self> {
        let serialize_section = |section| {
            let record = SectionRecordV1::from_sections(&policy.sections, section);
            serde_json::to_string(&record)
        };
        Ok(Self {
            key: policy.number.to_key(),
            header: policy.to_header(),
            section_json: EnumMap::try_from_fn(serialize_section)?,
            summary_json: serialize_summary(policy)?,
            search_entries: build_search_entries(policy),
        })
    }

    /// Returns the rows of the policy in `body`. Fails as [`parse_new_policy`] does.
    pub fn from_json(body: Map<String, Value>, now: DateTime<Utc>) -> Result<Self> {
        Self::from_policy(&parse_new_policy(body, now.fixed_offset())?)
    }
}

/// Returns the policy in `body`, which has the header's fields, and each section's data under its code. Fails with
/// `Invalid` if it breaks a rule at `now`. It does not check the rules that depend on other policies.
pub fn parse_new_policy(mut body: Map<String, Value>, now: DateTime<FixedOffset>) -> Result<Policy> {
    let section_values = EnumMap::from_fn(|section: Section| body.remove(section.code()));
    let header_form = Header::SCHEMA.parse_json(&Value::Object(body), &mut Uuid::nil)?;
    let (header, violations) = Header::parse_form(&header_form);
    let mut field_errors = FieldValidationError::from_violations("", &Header::SCHEMA, &header_form, violations);

    let forms = section_values.try_map(|section, value| match value {
        Some(data) => parse_section_form(section, &data),
        None => Err(ServiceError::invalid_field(section.code(), ValidationError::Required)),
    })?;
    let context = ValidationContext::new(header.jurisdiction, header.currency, now);
    let mut parsed_sections = validate_new_policy(&forms, context);
    for (section, parsed) in &mut parsed_sections {
        let violations = std::mem::take(&mut parsed.violations);
        field_errors.extend(FieldValidationError::from_violations(
            section.code(),
            section.get_schema(),
            &forms[section],
            violations,
        ));
    }

    match Policy::from_sections(header, parsed_sections.map(|_, parsed| parsed.data)) {
        Some(policy) if field_errors.is_empty() => Ok(policy),
        _ => Err(ServiceError::Invalid(field_errors)),
    }
}

/// Returns the form for the JSON `data` of `section` in a request. A row without an id gets a new one. Fails with
/// `Invalid` if `data` does not have the section's shape.
pub fn parse_section_form(section: Section, data: &Value) -> Result<Form> {
    let form = section.get_schema().parse_json(data, &mut Uuid::new_v4);
    form.map_err(|error| error.with_parent_path(section.code()).into())
}
