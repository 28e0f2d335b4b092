//! The coverage section: the base cover and its riders.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Jurisdiction, Section, ValidationContext, rule_violation::RuleViolation};
use crate::{
    error::ValidationError,
    form::{Field, FieldPath, FieldType, Form, FormReader, FormSchema, Row, RowId, Violation},
    i18n::Language,
    values::{Currency, Money, choices},
};

const LIST_NAME: &str = "items";
const MAX_WAITING_DAYS_IN_CHINA: u32 = 180;

choices!(
    /// How often the premium is paid.
    Frequency {
        Single = "single" single,
        Annual = "annual" annual,
        HalfYearly = "half_yearly" half_yearly,
        Quarterly = "quarterly" quarterly,
        Monthly = "monthly" monthly,
    }
);

choices!(
    /// Whether a coverage item is the base cover or a rider.
    ItemRole {
        Rider = "rider" rider,
        Base = "base" base,
    }
);

choices!(
    /// The type of insurance that a coverage item provides.
    Cover {
        TermLife = "term_life" term_life,
        WholeLife = "whole_life" whole_life,
        Endowment = "endowment" endowment,
        Annuity = "annuity" annuity,
        CriticalIllness = "critical_illness" critical_illness,
        Medical = "medical" medical,
        Accident = "accident" accident,
        Waiver = "waiver" waiver,
    }
);

impl Cover {
    /// Whether the insured must be a natural person.
    pub(super) fn is_life_cover(self) -> bool {
        matches!(self, Self::TermLife | Self::WholeLife | Self::Endowment | Self::Annuity)
    }

    /// Whether the sum insured is paid on death.
    pub(super) fn is_death_cover(self) -> bool {
        matches!(
            self,
            Self::TermLife | Self::WholeLife | Self::Endowment | Self::Accident
        )
    }
}

/// One coverage item: the base cover or a rider.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub id: RowId,
    pub role: ItemRole,
    pub kind: Cover,
    pub plan: String,
    pub sum_insured: Money,
    /// The premium per installment.
    pub premium: Money,
    pub starts_on: NaiveDate,
    /// The last day of cover. Absent for lifetime cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_on: Option<NaiveDate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_days: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deductible: Option<Money>,
}

/// The data of the `coverage` section: one base cover and any number of riders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub frequency: Frequency,
    pub items: Vec<Item>,
}

impl Coverage {
    pub(super) const SCHEMA: FormSchema = FormSchema {
        fields: &[Field::new(
            "frequency",
            Language::frequency,
            FieldType::Choice(Frequency::list_options),
        )],
        list_name: LIST_NAME,
        row_fields: &[
            Field::new("plan", Language::plan, FieldType::Text),
            Field::new("role", Language::role, FieldType::Choice(ItemRole::list_options)),
            Field::new("kind", Language::cover, FieldType::Choice(Cover::list_options)),
            Field::new("sum_insured", Language::sum_insured, FieldType::Money),
            Field::new("premium", Language::premium, FieldType::Money),
            Field::new("starts_on", Language::starts_on, FieldType::Date),
            Field::new("ends_on", Language::ends_on, FieldType::Date),
            Field::new("waiting_days", Language::waiting_days, FieldType::Integer),
            Field::new("deductible", Language::deductible, FieldType::Money),
        ],
        is_applicable: |_, _| true,
    };

    /// Returns the first base item, or `None` if the coverage has none.
    pub fn find_base_item(&self) -> Option<&Item> {
        self.items.iter().find(|item| item.role == ItemRole::Base)
    }

    /// Returns the base item's sum insured, which the beneficiaries share. It is zero without a base item.
    pub fn get_sum_insured(&self) -> Money {
        self.find_base_item().map_or_default(|base| base.sum_insured)
    }

    pub(super) fn find_item(&self, id: RowId) -> Option<&Item> {
        self.items.iter().find(|item| item.id == id)
    }

    pub(super) fn parse_form(form: &Form, currency: Currency, violations: &mut Vec<Violation>) -> Self {
        let frequency = FormReader::new(&form.values, None, violations).read_required("frequency");
        let rows = form.rows.iter();
        let items = rows.map(|row| Item::parse_row(row, currency, violations)).collect();
        Self { frequency, items }
    }

    pub(super) fn list_rule_violations(&self, context: ValidationContext) -> Vec<RuleViolation> {
        let mut violations = Vec::new();
        let base_count = self.items.iter().filter(|item| item.role == ItemRole::Base).count();
        if base_count != 1 {
            let error = ValidationError::ExactlyOneBaseRequired;
            // No base and several bases are different violations.
            let violation = RuleViolation::new(Section::Coverage, None, LIST_NAME, error)
                .with_subject(base_count.min(1))
                .with_severity(base_count as u64);
            violations.push(violation);
        }
        let base = self.find_base_item();
        for item in &self.items {
            violations.extend(item.list_rule_violations(base, context));
        }
        violations
    }

    /// Returns a violation for each rider of `saved` that this state lacks.
    pub(super) fn validate_change(&self, saved: &Self) -> Vec<Violation> {
        let mut violations = Vec::new();
        for item in &saved.items {
            if item.role == ItemRole::Rider && self.find_item(item.id).is_none() {
                let error = ValidationError::RiderRemoved {
                    plan: item.plan.clone(),
                };
                violations.push(Violation::new(FieldPath::new(None, LIST_NAME), error));
            }
        }
        violations
    }
}

impl Item {
    /// Whether `today` is after the last day of cover.
    pub fn has_ended(&self, today: NaiveDate) -> bool {
        self.get_last_day() < today
    }

    pub(super) fn is_in_force(&self, date: NaiveDate) -> bool {
        self.starts_on <= date && !self.has_ended(date)
    }

    /// Returns `ends_on`, or the maximum date for lifetime cover.
    pub(super) fn get_last_day(&self) -> NaiveDate {
        self.ends_on.unwrap_or(NaiveDate::MAX)
    }

    /// Returns this item's violations. The severity of a violation of dates is a number of days.
    fn list_rule_violations(&self, base: Option<&Self>, context: ValidationContext) -> Vec<RuleViolation> {
        let mut violations = Vec::new();
        let mut add_violation = |field: &str, error: ValidationError, severity: i64| {
            violations.push(RuleViolation::new(Section::Coverage, Some(self.id), field, error).with_severity(severity));
        };
        let last_day = self.get_last_day();
        if self.sum_insured.is_zero() && self.kind != Cover::Waiver {
            add_violation("sum_insured", ValidationError::ZeroAmount, 1);
        }
        if last_day < self.starts_on {
            add_violation(
                "ends_on",
                ValidationError::EndsBeforeStart,
                (self.starts_on - last_day).num_days(),
            );
        }
        if self.role == ItemRole::Rider
            && let Some(base) = base
        {
            let days_before_base = (base.starts_on - self.starts_on).num_days();
            if days_before_base > 0 {
                add_violation("starts_on", ValidationError::OutsideBase, days_before_base);
            }
            let days_after_base = (last_day - base.get_last_day()).num_days();
            if days_after_base > 0 {
                add_violation("ends_on", ValidationError::OutsideBase, days_after_base);
            }
        }
        let limit = MAX_WAITING_DAYS_IN_CHINA;
        let waiting_days = self.waiting_days.unwrap_or(0);
        if context.jurisdiction == Jurisdiction::China && waiting_days > limit {
            add_violation(
                "waiting_days",
                ValidationError::WaitingTooLong { limit },
                i64::from(waiting_days - limit),
            );
        }
        violations
    }

    fn parse_row(row: &Row, currency: Currency, violations: &mut Vec<Violation>) -> Self {
        let mut reader = FormReader::new(&row.values, Some(row.id), violations);
        Self {
            id: row.id,
            role: reader.read_required("role"),
            kind: reader.read_required("kind"),
            plan: reader.read_required("plan"),
            sum_insured: reader.read_required_money("sum_insured", currency),
            premium: reader.read_required_money("premium", currency),
            starts_on: reader.read_required("starts_on"),
            ends_on: reader.read_optional("ends_on"),
            waiting_days: reader.read_optional("waiting_days"),
            deductible: reader.read_optional_money("deductible", currency),
        }
    }
}
