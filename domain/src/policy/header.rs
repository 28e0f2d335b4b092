//! The header: the fields of a policy that belong to no section.

use chrono::NaiveDate;

use super::{Jurisdiction, Status};
use crate::{
    form::{Field, FieldType, Form, FormReader, FormSchema, Violation},
    i18n::Language,
    values::{Currency, PolicyNumber},
};

/// The fields of a policy that belong to no section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub number: PolicyNumber,
    pub jurisdiction: Jurisdiction,
    pub currency: Currency,
    pub status: Status,
    pub issued_on: NaiveDate,
}

impl Header {
    /// The schema of the header's form.
    pub const SCHEMA: FormSchema = FormSchema {
        fields: &[
            Field::new("number", Language::policy_number, FieldType::Text),
            Field::new(
                "jurisdiction",
                Language::jurisdiction,
                FieldType::Choice(Jurisdiction::list_options),
            ),
            Field::new(
                "currency",
                Language::currency,
                FieldType::Choice(Currency::list_options),
            ),
            Field::new("status", Language::status, FieldType::Choice(Status::list_options)),
            Field::new("issued_on", Language::issued_on, FieldType::Date),
        ],
        list_name: "",
        row_fields: &[],
        is_applicable: |_, _| true,
    };

    /// Returns the header as a form, in the stored spellings.
    pub fn to_form(&self) -> Form {
        Form::new(&[
            ("number", self.number.as_str()),
            ("jurisdiction", self.jurisdiction.code()),
            ("currency", self.currency.code()),
            ("status", self.status.code()),
            ("issued_on", &self.issued_on.to_string()),
        ])
    }

    /// Parses `form`, and returns the header with its violations. A missing or invalid field has its default value.
    pub fn parse_form(form: &Form) -> (Self, Vec<Violation>) {
        let mut violations = Vec::new();
        let mut reader = FormReader::new(&form.values, None, &mut violations);
        let header = Self {
            number: reader.read_required("number"),
            jurisdiction: reader.read_required("jurisdiction"),
            currency: reader.read_required("currency"),
            status: reader.read_required("status"),
            issued_on: reader.read_required("issued_on"),
        };
        (header, violations)
    }
}
