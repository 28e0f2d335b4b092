//! The total premium, and how a change of coverage affects it.

use std::iter::repeat_n;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Coverage, Frequency, Item, ValidationContext};
use crate::values::{Currency, Money};

/// The amount of one installment, and how often it is paid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Premium {
    pub amount: Money,
    pub frequency: Frequency,
}

/// The premium on one date, without a change and with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PremiumChange {
    /// The effective date. If the premium is the same on that date, the first later date on which it differs
    /// because an item starts, or because one ended on the effective date.
    pub on: NaiveDate,
    pub before: Premium,
    pub after: Premium,
    /// The difference over a year of installments. A single premium counts once.
    pub annualized_difference: Money,
}

impl Premium {
    /// Returns the total of one year's installments. A single premium counts once.
    pub fn compute_annual_amount(self) -> Money {
        let installment_count = match self.frequency {
            Frequency::Single | Frequency::Annual => 1,
            Frequency::HalfYearly => 2,
            Frequency::Quarterly => 4,
            Frequency::Monthly => 12,
        };
        repeat_n(self.amount, installment_count).sum()
    }
}

impl Coverage {
    /// Returns the premium on `context.today`, or at the start of the base cover if that is later.
    pub fn get_current_premium(&self, context: ValidationContext) -> Premium {
        self.sum_premium(self.clamp_to_start(context.today), context.currency)
    }

    /// Whether the frequency differs from that of `before` while an item that has not ended by `date` has the same
    /// non-zero premium, which is usually a mistake.
    pub fn has_unchanged_premium_with_new_frequency(&self, before: &Self, date: NaiveDate) -> bool {
        let has_unchanged_premium = |item: &Item| {
            let previous_premium = before.find_item(item.id).map(|previous| previous.premium);
            !item.has_ended(date) && !item.premium.is_zero() && previous_premium == Some(item.premium)
        };
        self.frequency != before.frequency && self.items.iter().any(has_unchanged_premium)
    }

    /// Returns the installment for the items that are in force on `date`.
    fn sum_premium(&self, date: NaiveDate, currency: Currency) -> Premium {
        let items_in_force = self.items.iter().filter(|item| item.is_in_force(date));
        let amount: Money = items_in_force.map(|item| item.premium).sum();
        Premium {
            amount: amount.rescale_to_currency(currency),
            frequency: self.frequency,
        }
    }

    /// Returns `date`, or the start of the base cover if that is later.
    fn clamp_to_start(&self, date: NaiveDate) -> NaiveDate {
        self.find_base_item().map_or(date, |base| date.max(base.starts_on))
    }
}

impl PremiumChange {
    /// Compares the premiums of `before` and `after` for a change that takes effect on `effective_on`.
    pub fn from_coverages(before: &Coverage, after: &Coverage, effective_on: NaiveDate, currency: Currency) -> Self {
        let first_date = after.clamp_to_start(effective_on);
        let mut dates = vec![first_date];
        dates.extend(first_date.succ_opt());
        for item in before.items.iter().chain(&after.items) {
            if item.starts_on > first_date {
                dates.push(item.starts_on);
            }
        }
        dates.retain(|date| before.sum_premium(*date, currency) != after.sum_premium(*date, currency));
        let date = dates.into_iter().min().unwrap_or(first_date);
        let before = before.sum_premium(date, currency);
        let after = after.sum_premium(date, currency);
        let annualized_difference = after.compute_annual_amount() - before.compute_annual_amount();
        Self {
            on: date,
            before,
            after,
            annualized_difference: annualized_difference.rescale_to_currency(currency),
        }
    }

    /// Returns the difference per installment, or the annualized one if the frequency changed.
    pub fn get_difference(&self) -> Money {
        if self.before.frequency == self.after.frequency {
            self.after.amount - self.before.amount
        } else {
            self.annualized_difference
        }
    }
}
