//! The basic info section: the owner and the insured.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Relation, Section, ValidationContext,
    person::{Person, read_identity},
    person_fields::{INSURED_PREFIX, OWNER_PREFIX, OWNER_RELATION, is_owner_insured},
    rule_violation::RuleViolation,
};
use crate::{
    error::ValidationError,
    form::{Field, FieldType, Form, FormReader, FormSchema, Violation},
    i18n::Language,
    values::{Email, Identity, IdentityKind, ParseInput, Phone, Sex, choices},
};

choices!(
    /// Whether a party is a natural person.
    PartyKind {
        Person = "person" person,
        Organisation = "organisation" organisation,
    }
);

/// The owner or the insured of a policy. An organization has no `sex`, `born_on` or `occupation`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Party {
    pub kind: PartyKind,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sex: Option<Sex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub born_on: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<Phone>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<Email>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupation: Option<String>,
}

/// The data of the `basic` section: the owner and the insured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Basic {
    pub owner: Party,
    /// Absent if the owner is the insured, so that one person is never recorded twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insured: Option<Party>,
    /// The owner's relation to the insured. It is `self` if they are one person.
    pub owner_relation: Relation,
}

/// Expands to the fields of each party, followed by the owner's relation.
macro_rules! basic_fields {
    ($($party:literal),+) => {
        &[
            $(
                Field::new(concat!($party, ".name"), Language::name, FieldType::Text),
                Field::new(concat!($party, ".kind"), Language::kind, FieldType::Choice(PartyKind::list_options)),
                Field::new(concat!($party, ".sex"), Language::sex, FieldType::Choice(Sex::list_options)),
                Field::new(concat!($party, ".born_on"), Language::born_on, FieldType::Date),
                Field::new(
                    concat!($party, ".identity.kind"),
                    Language::identity_kind,
                    FieldType::Choice(IdentityKind::list_options),
                ),
                Field::new(concat!($party, ".identity.number"), Language::identity_number, FieldType::Identity),
                Field::new(concat!($party, ".phone"), Language::phone, FieldType::Phone),
                Field::new(concat!($party, ".email"), Language::email, FieldType::Text),
                Field::new(concat!($party, ".address"), Language::address, FieldType::Text),
                Field::new(concat!($party, ".occupation"), Language::occupation, FieldType::Text),
            )+
            Field::new(OWNER_RELATION, Language::owner_relation, FieldType::Choice(Relation::list_options)),
        ]
    };
}

impl Basic {
    pub(super) const SCHEMA: FormSchema = FormSchema {
        fields: basic_fields!("owner", "insured"),
        list_name: "",
        row_fields: &[],
        is_applicable: is_field_applicable,
    };

    /// Returns the insured, which is the owner if they are one person.
    pub fn get_insured(&self) -> &Party {
        self.insured.as_ref().unwrap_or(&self.owner)
    }

    /// Returns the owner, and then the insured if that is a different party.
    pub fn iter_parties(&self) -> impl Iterator<Item = &Party> {
        [&self.owner].into_iter().chain(&self.insured)
    }

    /// Returns the insured's fields on which a premium depends: birth date, sex and occupation.
    pub fn get_rating_factors(&self) -> Form {
        let insured = self.get_insured();
        let born_on = insured.born_on.map_or_default(|date| date.to_string());
        Form::new(&[
            ("insured.born_on", &born_on),
            ("insured.sex", insured.sex.map_or("", Sex::code)),
            ("insured.occupation", insured.occupation.as_deref().unwrap_or_default()),
        ])
    }

    /// Returns the form's name for the insured's `field`, which is the owner's if they are one person.
    pub(super) fn get_insured_field(&self, field: &str) -> String {
        let prefix = if self.insured.is_some() {
            INSURED_PREFIX
        } else {
            OWNER_PREFIX
        };
        [prefix, field].concat()
    }

    pub(super) fn parse_form(form: &Form, violations: &mut Vec<Violation>) -> Self {
        let mut reader = FormReader::new(&form.values, None, violations);
        let owner = Party::read_fields(&mut reader, OWNER_PREFIX);
        let owner_relation = reader.read_required(OWNER_RELATION);
        let insured = match owner_relation {
            Relation::Oneself => None,
            _ => Some(Party::read_fields(&mut reader, INSURED_PREFIX)),
        };
        for (name, text) in form.values.iter() {
            if is_field_applicable(form, name) {
                continue;
            }
            if insured.is_some() || !is_copy_of_owner_field(form, name, text) {
                reader.reject_field(name, ValidationError::NotApplicable);
            }
        }
        Self {
            owner,
            insured,
            owner_relation,
        }
    }

    pub(super) fn list_rule_violations(&self, context: ValidationContext) -> Vec<RuleViolation> {
        let mut violations = self.owner.list_rule_violations(OWNER_PREFIX, context);
        if let Some(insured) = &self.insured {
            violations.extend(insured.list_rule_violations(INSURED_PREFIX, context));
        }
        violations
    }
}

impl Party {
    /// Returns `born_on`, or else the birth date in an unmasked resident ID.
    pub fn get_birth_date(&self) -> Option<NaiveDate> {
        self.born_on.or_else(|| self.identity.as_ref()?.get_birth_date())
    }

    pub(super) fn to_person(&self) -> Person<'_> {
        Person::new(&self.name, self.born_on, self.identity.as_ref())
    }

    fn read_fields(reader: &mut FormReader<'_>, prefix: &str) -> Self {
        let add_prefix = |field: &str| [prefix, field].concat();
        Self {
            kind: reader.read_required(&add_prefix("kind")),
            name: reader.read_required(&add_prefix("name")),
            sex: reader.read_optional(&add_prefix("sex")),
            born_on: reader.read_optional(&add_prefix("born_on")),
            identity: read_identity(reader, prefix),
            phone: reader.read_optional(&add_prefix("phone")),
            email: reader.read_optional(&add_prefix("email")),
            address: reader.read_optional(&add_prefix("address")),
            occupation: reader.read_optional(&add_prefix("occupation")),
        }
    }

    fn list_rule_violations(&self, prefix: &str, context: ValidationContext) -> Vec<RuleViolation> {
        self.to_person()
            .list_rule_violations(Section::Basic, None, prefix, self.sex, context)
    }
}

fn is_field_applicable(form: &Form, name: &str) -> bool {
    match name.split_once('.') {
        Some(("insured", _)) if is_owner_insured(form) => false,
        Some((party, "sex" | "born_on" | "occupation")) => {
            let kind = form.get_text(None, &[party, ".kind"].concat());
            PartyKind::parse(kind) != Ok(PartyKind::Organisation)
        }
        _ => true,
    }
}

/// Whether `name` is a field of the insured, and the owner's corresponding field also has `text`.
fn is_copy_of_owner_field(form: &Form, name: &str, text: &str) -> bool {
    name.strip_prefix(INSURED_PREFIX)
        .is_some_and(|field| form.get_text(None, &[OWNER_PREFIX, field].concat()) == text)
}
