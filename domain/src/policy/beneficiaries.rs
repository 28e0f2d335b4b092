//! The beneficiaries section: who is paid, in which order and in which shares.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Relation, Section, ValidationContext,
    person::{Person, read_identity},
    rule_violation::RuleViolation,
};
use crate::{
    error::ValidationError,
    form::{Field, FieldPath, FieldType, Form, FormReader, FormSchema, Row, RowId, Violation},
    i18n::Language,
    values::{Currency, Identity, IdentityKind, Money, ParseInput, Share, ShareTotal, choices},
};

/// The highest rank that a beneficiary may have. Ranks start at 1.
pub const MAX_RANK: u32 = 9;
const AGE_OF_MAJORITY: u32 = 18;
const LIST_NAME: &str = "entries";

choices!(
    /// How the beneficiaries are determined. The variants differ in law, so none is ever converted to another.
    Designation {
        Named = "named" named,
        LegalHeirs = "legal_heirs" legal_heirs,
        Estate = "estate" estate,
        NotDesignated = "not_designated" not_designated,
    }
);

choices!(
    /// The legal form of a beneficiary.
    EntryKind {
        Person = "person" person,
        Trust = "trust" trust,
        Organisation = "organisation" organisation,
    }
);

/// One named beneficiary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub id: RowId,
    /// 1 for a primary beneficiary, and 2 to 9 for a contingent one. The shares of each rank total 100%.
    pub rank: u32,
    pub kind: EntryKind,
    pub name: String,
    /// The beneficiary's relation to the insured.
    pub relation: Relation,
    pub share: Share,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub born_on: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
    /// If true, a change that disadvantages this beneficiary needs their consent.
    pub irrevocable: bool,
    pub per_stirpes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guardian: Option<String>,
}

/// The data of the `beneficiaries` section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Beneficiaries {
    pub designation: Designation,
    /// Empty unless `designation` is `named`.
    pub entries: Vec<Entry>,
}

impl Beneficiaries {
    pub(super) const SCHEMA: FormSchema = FormSchema {
        fields: &[Field::new(
            "designation",
            Language::designation,
            FieldType::Choice(Designation::list_options),
        )],
        list_name: LIST_NAME,
        row_fields: &[
            Field::new("name", Language::name, FieldType::Text),
            Field::new(
                "relation",
                Language::relation,
                FieldType::Choice(Relation::list_options),
            ),
            Field::new("share", Language::share, FieldType::Share),
            Field::new("rank", Language::rank, FieldType::Integer),
            Field::new("kind", Language::kind, FieldType::Choice(EntryKind::list_options)),
            Field::new("born_on", Language::born_on, FieldType::Date),
            Field::new("guardian", Language::guardian, FieldType::Text),
            Field::new(
                "identity.kind",
                Language::identity_kind,
                FieldType::Choice(IdentityKind::list_options),
            ),
            Field::new("identity.number", Language::identity_number, FieldType::Identity),
            Field::new("irrevocable", Language::irrevocable, FieldType::Boolean),
            Field::new("per_stirpes", Language::per_stirpes, FieldType::Boolean),
        ],
        is_applicable: is_field_applicable,
    };

    /// Returns the entries that have `rank`.
    pub fn iter_rank(&self, rank: u32) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.rank == rank)
    }

    /// Returns the amount of `sum` that each entry receives if its rank is the one that is paid.
    pub fn allocate_amounts(&self, sum: Money, currency: Currency) -> Vec<(RowId, Money)> {
        let mut amounts = Vec::new();
        for rank in 1..=MAX_RANK {
            let shares: Vec<Share> = self.iter_rank(rank).map(|entry| entry.share).collect();
            let row_ids = self.iter_rank(rank).map(|entry| entry.id);
            amounts.extend(row_ids.zip(Share::allocate_amount(&shares, sum, currency)));
        }
        amounts
    }

    /// Returns the irrevocable entries of `saved` that this state removes, replaces, demotes or gives a lower share.
    pub(super) fn list_entries_needing_consent<'a>(&self, saved: &'a Self) -> Vec<&'a Entry> {
        let mut entries = Vec::new();
        for saved_entry in &saved.entries {
            if saved_entry.irrevocable && !self.entries.iter().any(|entry| entry.preserves_rights_of(saved_entry)) {
                entries.push(saved_entry);
            }
        }
        entries
    }

    pub(super) fn parse_form(form: &Form, violations: &mut Vec<Violation>) -> Self {
        let designation = FormReader::new(&form.values, None, violations).read_required("designation");
        let entries = form.rows.iter().map(|row| Entry::parse_row(row, violations)).collect();
        Self { designation, entries }
    }

    pub(super) fn list_rule_violations(&self, context: ValidationContext) -> Vec<RuleViolation> {
        let mut violations = self.check_designation_and_ranks();
        let persons: Vec<Person<'_>> = self.entries.iter().map(Entry::to_person).collect();
        for (index, entry) in self.entries.iter().enumerate() {
            let person = &persons[index];
            let build_violation = |field: &str, error: ValidationError| {
                RuleViolation::new(Section::Beneficiaries, Some(entry.id), field, error)
            };
            if !(1..=MAX_RANK).contains(&entry.rank) {
                let error = ValidationError::BadRank { limit: MAX_RANK };
                violations.push(build_violation("rank", error).with_subject(entry.rank));
            }
            if entry.relation == Relation::Oneself {
                violations.push(build_violation("relation", ValidationError::InsuredIsBeneficiary));
            }
            if persons[..index].iter().any(|earlier| person.is_same_person(earlier)) {
                violations.push(build_violation("name", ValidationError::DuplicateBeneficiary));
            }
            violations.extend(person.list_rule_violations(Section::Beneficiaries, Some(entry.id), "", None, context));
        }
        violations
    }

    /// Returns a violation for each entry of `saved` whose consent this state needs, and whose id is not in `consents`.
    pub(super) fn validate_change(&self, saved: &Self, consents: &[RowId]) -> Vec<Violation> {
        let mut violations = Vec::new();
        for entry in self.list_entries_needing_consent(saved) {
            if !consents.contains(&entry.id) {
                let error = ValidationError::ConsentNeeded {
                    name: entry.name.clone(),
                };
                violations.push(Violation::new(FieldPath::new(None, LIST_NAME), error));
            }
        }
        violations
    }

    fn check_designation_and_ranks(&self) -> Vec<RuleViolation> {
        let is_named = self.designation == Designation::Named;
        if is_named && self.entries.is_empty() {
            return vec![build_list_violation(ValidationError::NoBeneficiary)];
        }
        if !is_named && !self.entries.is_empty() {
            return vec![build_list_violation(ValidationError::NotApplicable)];
        }
        let ranks = self.entries.iter().map(|entry| entry.rank);
        let last_rank = ranks.filter(|rank| *rank <= MAX_RANK).max().unwrap_or(0);
        (1..=last_rank).filter_map(|rank| self.check_rank(rank)).collect()
    }

    /// Returns the violation if `rank` has no entries, or its shares do not total 100%.
    fn check_rank(&self, rank: u32) -> Option<RuleViolation> {
        if self.iter_rank(rank).next().is_none() {
            return Some(build_list_violation(ValidationError::RankGap { missing: rank }).with_subject(rank));
        }
        let violation = match Share::compute_total(self.iter_rank(rank).map(|entry| entry.share)) {
            ShareTotal::Exact => return None,
            ShareTotal::Under(share) => {
                let remainder = share.format_share();
                build_list_violation(ValidationError::SharesUnder { rank, remainder })
                    .with_severity(share.to_fixed_point())
            }
            ShareTotal::Over(share) => {
                let excess = share.format_share();
                build_list_violation(ValidationError::SharesOver { rank, excess }).with_severity(share.to_fixed_point())
            }
            ShareTotal::Unrepresentable => build_list_violation(ValidationError::SharesUneven { rank }),
        };
        Some(violation.with_subject(rank))
    }
}

impl Entry {
    /// Whether this beneficiary is under 18 on `today` and has no guardian. That gets a prompt, and is not a violation.
    pub fn is_minor_without_guardian(&self, today: NaiveDate) -> bool {
        let age = self.born_on.and_then(|born_on| today.years_since(born_on));
        self.guardian.is_none() && age.is_some_and(|age| age < AGE_OF_MAJORITY)
    }

    pub(super) fn to_person(&self) -> Person<'_> {
        Person::new(&self.name, self.born_on, self.identity.as_ref())
    }

    /// Whether this is the same beneficiary as `saved`, is irrevocable, and has at least their rank and share.
    fn preserves_rights_of(&self, saved: &Self) -> bool {
        let is_same_person = self.id == saved.id
            && self.name == saved.name
            && (saved.identity.is_none() || self.identity == saved.identity)
            && (saved.born_on.is_none() || self.born_on == saved.born_on);
        is_same_person && self.irrevocable && self.rank <= saved.rank && self.share >= saved.share
    }

    fn parse_row(row: &Row, violations: &mut Vec<Violation>) -> Self {
        let mut reader = FormReader::new(&row.values, Some(row.id), violations);
        Self {
            id: row.id,
            rank: reader.read_required("rank"),
            kind: reader.read_required("kind"),
            name: reader.read_required("name"),
            relation: reader.read_required("relation"),
            share: reader.read_required("share"),
            born_on: reader.read_optional("born_on"),
            identity: read_identity(&mut reader, ""),
            irrevocable: reader.read_optional("irrevocable").unwrap_or(false),
            per_stirpes: reader.read_optional("per_stirpes").unwrap_or(false),
            guardian: reader.read_optional("guardian"),
        }
    }
}

fn is_field_applicable(form: &Form, name: &str) -> bool {
    name != LIST_NAME || Designation::parse(form.get_text(None, "designation")) == Ok(Designation::Named)
}

fn build_list_violation(error: ValidationError) -> RuleViolation {
    RuleViolation::new(Section::Beneficiaries, None, LIST_NAME, error)
}
