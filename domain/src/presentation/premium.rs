//! Formats premiums.

use crate::{
    i18n::Language,
    policy::{Frequency, Premium, PremiumChange},
    values::Currency,
};

impl Premium {
    /// Returns the amount with its frequency, such as `$110.00 a month`.
    pub fn format_amount(self, currency: Currency, language: Language) -> String {
        let amount = self.amount.format_amount(currency);
        match self.frequency {
            Frequency::Single => language.paid_once(amount),
            Frequency::Annual => language.paid_yearly(amount),
            Frequency::HalfYearly => language.paid_half_yearly(amount),
            Frequency::Quarterly => language.paid_quarterly(amount),
            Frequency::Monthly => language.paid_monthly(amount),
        }
    }
}

impl PremiumChange {
    /// Returns both premiums and the annualized difference on one line.
    pub fn format_summary(&self, currency: Currency, language: Language) -> String {
        language.premium_change(
            self.before.format_amount(currency, language),
            self.after.format_amount(currency, language),
            self.annualized_difference.format_signed(currency),
        )
    }
}
