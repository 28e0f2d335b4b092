//! China's limit on a child's death cover. It is in yuan, and applies to the sum over all of the child's policies.

use chrono::NaiveDate;

use super::{
    Basic, Coverage, Item, Jurisdiction, Party, Policy, Section, ValidationContext,
    person_fields::normalize_name,
    rule_violation::{RuleViolation, retain_introduced},
};
use crate::{
    error::ValidationError,
    form::{FieldPath, Violation},
    values::{Currency, Money},
};

/// Each age below which a limit applies, with that limit in yuan.
const LIMITS_BY_AGE: [(u32, i64); 2] = [(10, 200_000), (18, 500_000)];

/// A unit of each is worth at least a yuan, so an amount over the limit is over it at any exchange rate.
const CURRENCIES_AT_LEAST_YUAN: [&str; 10] = ["CNY", "USD", "AUD", "CAD", "CHF", "EUR", "GBP", "KWD", "MYR", "SGD"];

/// Maximum number of other policies that a message names.
const MAX_LISTED_POLICIES: usize = 5;

/// The limit that applies to one child on one date.
#[derive(Clone, Copy)]
struct ChildLimit {
    age: u32,
    amount: Money,
    date: NaiveDate,
}

/// The evidence that another policy insures the same child.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InsuredMatch {
    IdentityNumber,
    NameOnly,
}

impl ChildLimit {
    /// Returns `None` outside China, for an adult, or if `birth_date` is unknown.
    fn from_birth_date(birth_date: Option<NaiveDate>, context: ValidationContext) -> Option<Self> {
        if context.jurisdiction != Jurisdiction::China {
            return None;
        }
        let age = context.today.years_since(birth_date?).unwrap_or(0);
        let (_, yuan) = LIMITS_BY_AGE.iter().find(|(age_bound, _)| age < *age_bound)?;
        Some(Self {
            age,
            amount: Money::from_major_units(*yuan),
            date: context.today,
        })
    }

    /// Returns the most death cover that `coverages` have in force at once, from this limit's date on.
    /// A rider and its renewal are never both paid.
    fn sum_death_cover(self, coverages: &[&Coverage]) -> Money {
        let items: Vec<&Item> = coverages
            .iter()
            .flat_map(|coverage| list_death_cover(coverage))
            .collect();
        let sum_on_date = |date: NaiveDate| -> Money {
            let items_in_force = items.iter().filter(|item| item.is_in_force(date));
            items_in_force.map(|item| item.sum_insured).sum()
        };
        let start_dates = items.iter().map(|item| item.starts_on.max(self.date));
        start_dates.map(sum_on_date).max().unwrap_or_default()
    }

    fn format_amount(self) -> String {
        self.amount.format_amount(Currency::CNY)
    }

    fn build_violation(self, error: ValidationError, total: Money, basic: &Basic) -> RuleViolation {
        RuleViolation::new(Section::Coverage, None, Coverage::SCHEMA.list_name, error)
            .with_location(Section::Basic, &basic.get_insured_field("born_on"))
            .with_severity((total - self.amount).to_minor_units(Currency::CNY))
    }
}

/// Returns the violation if `coverage` alone is over the limit on `context.today`.
pub(super) fn check_child_cover(
    basic: &Basic,
    coverage: &Coverage,
    context: ValidationContext,
) -> Option<RuleViolation> {
    let limit = ChildLimit::from_birth_date(basic.get_insured().get_birth_date(), context)?;
    let total = limit.sum_death_cover(&[coverage]);
    if total <= limit.amount || !CURRENCIES_AT_LEAST_YUAN.contains(&context.currency.code()) {
        return None;
    }
    let error = ValidationError::ChildCover {
        age: limit.age,
        limit: limit.format_amount(),
        cover: total.format_amount(context.currency),
    };
    Some(limit.build_violation(error, total, basic))
}

impl Policy {
    /// Whether this policy has death cover that may count toward a child's limit on `context.today`. If the insured
    /// has an identity number but no birth date, another of their policies may show that they are a child.
    pub fn may_have_child_cover(&self, context: ValidationContext) -> bool {
        if !self.counts_toward_limit() {
            return false;
        }
        let insured = self.get_insured();
        let birth_date = insured.get_birth_date();
        let is_age_unknown = insured.identity.is_some() && birth_date.is_none();
        is_age_unknown || ChildLimit::from_birth_date(birth_date, context).is_some()
    }

    /// Whether this policy adds the same amounts to the same child's total as `before` did.
    pub fn has_same_child_cover(&self, before: &Self) -> bool {
        self.get_insured().identity == before.get_insured().identity
            && self.get_insured().born_on == before.get_insured().born_on
            && self.status.is_closed() == before.status.is_closed()
            && list_death_cover(&self.sections.coverage.data).eq(list_death_cover(&before.sections.coverage.data))
    }

    /// Returns the violation if this policy takes the child's total over the limit on `context.today`, or further
    /// over it than `before` did. The total includes those of `others` that insure the same identity number.
    /// The violation is located in one of `sections`. All policies must be unmasked.
    pub fn check_total_child_cover(
        &self,
        before: Option<&Self>,
        others: &[Self],
        sections: &[Section],
        context: ValidationContext,
    ) -> Option<(Section, Violation)> {
        let list_violations = |policy: &Self| Vec::from_iter(policy.find_total_violation(others, context));
        let introduced = retain_introduced(list_violations(self), &|| before.map_or_default(list_violations));
        introduced.into_iter().next()?.into_violation(sections)
    }

    /// Returns warnings about the child's total over this policy and `others`. All policies must be unmasked.
    pub fn list_child_cover_warnings(&self, others: &[Self], context: ValidationContext) -> Vec<(Section, Violation)> {
        let Some(limit) = self.find_child_limit(others, context) else {
            return Vec::new();
        };
        if !self.is_in_yuan() {
            return Vec::new();
        }
        let mut warnings = Vec::new();
        let number_matches = self.list_matching_policies(others, &[InsuredMatch::IdentityNumber]);
        let all_matches = self.list_matching_policies(others, &[InsuredMatch::IdentityNumber, InsuredMatch::NameOnly]);
        let total = self.sum_total_death_cover(&all_matches, limit);
        if let Some(violation) = self.find_total_violation(others, context) {
            warnings.extend(violation.into_violation(&Section::ALL));
        } else if total > limit.amount && total > self.sum_total_death_cover(&number_matches, limit) {
            warnings.push(build_warning(ValidationError::ChildCoverOfSameName {
                limit: limit.format_amount(),
                cover: total.format_amount(self.currency),
                policies: join_policy_numbers(&all_matches),
            }));
        }
        if let Some(foreign_policy) = all_matches.iter().find(|other| !other.is_in_yuan()) {
            warnings.push(foreign_policy.build_currency_warning(limit));
        }
        warnings
    }

    /// Returns a warning if a child's death cover is in a currency that cannot be compared with the limit.
    pub(super) fn find_child_currency_warning(&self, context: ValidationContext) -> Option<(Section, Violation)> {
        if self.is_in_yuan() {
            return None;
        }
        let limit = self.find_child_limit(&[], context)?;
        Some(self.build_currency_warning(limit))
    }

    fn get_insured(&self) -> &Party {
        self.sections.basic.data.get_insured()
    }

    fn is_in_yuan(&self) -> bool {
        self.currency == Currency::CNY
    }

    fn counts_toward_limit(&self) -> bool {
        self.jurisdiction == Jurisdiction::China
            && !self.status.is_closed()
            && list_death_cover(&self.sections.coverage.data).next().is_some()
    }

    /// Returns the limit that applies to this policy. If it lacks the insured's birth date, that comes from one of
    /// `others` with the same identity number.
    fn find_child_limit(&self, others: &[Self], context: ValidationContext) -> Option<ChildLimit> {
        if !self.counts_toward_limit() {
            return None;
        }
        let number_matches = self.list_matching_policies(others, &[InsuredMatch::IdentityNumber]);
        let mut policies = [self].into_iter().chain(number_matches);
        let birth_date = policies.find_map(|policy| policy.get_insured().get_birth_date());
        ChildLimit::from_birth_date(birth_date, context)
    }

    fn find_total_violation(&self, others: &[Self], context: ValidationContext) -> Option<RuleViolation> {
        if !self.is_in_yuan() {
            return None;
        }
        let limit = self.find_child_limit(others, context)?;
        let number_matches = self.list_matching_policies(others, &[InsuredMatch::IdentityNumber]);
        let total = self.sum_total_death_cover(&number_matches, limit);
        if number_matches.is_empty() || total <= limit.amount {
            return None;
        }
        let error = ValidationError::TotalChildCover {
            age: limit.age,
            limit: limit.format_amount(),
            cover: total.format_amount(self.currency),
            policies: join_policy_numbers(&number_matches),
        };
        Some(limit.build_violation(error, total, &self.sections.basic.data))
    }

    /// Returns those of `others` that count toward the limit, and whose insured has one of the `accepted` matches.
    fn list_matching_policies<'a>(&self, others: &'a [Self], accepted: &[InsuredMatch]) -> Vec<&'a Self> {
        let mut matching = Vec::new();
        for other in others {
            if other.counts_toward_limit()
                && let Some(insured_match) = match_insured(self.get_insured(), other.get_insured())
                && accepted.contains(&insured_match)
            {
                matching.push(other);
            }
        }
        matching
    }

    /// Returns the death cover of this policy and of those of `others` that are in yuan.
    fn sum_total_death_cover(&self, others: &[&Self], limit: ChildLimit) -> Money {
        let others_in_yuan = others.iter().copied().filter(|other| other.is_in_yuan());
        let coverages: Vec<&Coverage> = others_in_yuan
            .chain([self])
            .map(|policy| &policy.sections.coverage.data)
            .collect();
        limit.sum_death_cover(&coverages)
    }

    fn build_currency_warning(&self, limit: ChildLimit) -> (Section, Violation) {
        build_warning(ValidationError::ChildCoverInForeignCurrency {
            limit: limit.format_amount(),
            policy: self.number.to_string(),
            currency: self.currency.code(),
        })
    }
}

fn list_death_cover(coverage: &Coverage) -> impl Iterator<Item = &Item> {
    coverage.items.iter().filter(|item| item.kind.is_death_cover())
}

/// Returns the evidence that `other` is `child`, or `None` if they are different people.
fn match_insured(child: &Party, other: &Party) -> Option<InsuredMatch> {
    if let (Some(child_identity), Some(other_identity)) = (&child.identity, &other.identity) {
        if child_identity.number == other_identity.number {
            return Some(InsuredMatch::IdentityNumber);
        }
        if child_identity.kind == other_identity.kind {
            return None;
        }
    }
    let other_birth_date = other.get_birth_date();
    let is_birth_date_compatible = other_birth_date.is_none() || other_birth_date == child.get_birth_date();
    if is_birth_date_compatible && normalize_name(&child.name) == normalize_name(&other.name) {
        return Some(InsuredMatch::NameOnly);
    }
    None
}

fn build_warning(error: ValidationError) -> (Section, Violation) {
    let path = FieldPath::new(None, Coverage::SCHEMA.list_name);
    (Section::Coverage, Violation::new(path, error))
}

/// Returns the numbers of the first `MAX_LISTED_POLICIES` of `policies`, and an ellipsis if there are more.
fn join_policy_numbers(policies: &[&Policy]) -> String {
    let listed = policies.iter().take(MAX_LISTED_POLICIES);
    let mut numbers: Vec<&str> = listed.map(|policy| policy.number.as_str()).collect();
    if policies.len() > MAX_LISTED_POLICIES {
        numbers.push("…");
    }
    numbers.join(", ")
}
