//! The inputs that every section's summary needs.

use domain::{
    i18n::Language,
    policy::{Policy, ValidationContext},
};

/// The policy to summarize, and how to display it.
#[derive(Clone, Copy)]
pub struct SummaryContext<'a> {
    pub policy: &'a Policy,
    /// Gives the currency, and the date for ages and ended covers.
    pub validation_context: ValidationContext,
    pub language: Language,
    /// Whether each masked identity number has a button that reveals it.
    pub can_reveal: bool,
}
