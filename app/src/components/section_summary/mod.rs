//! Read-only views of a policy's saved sections.

mod basic;
mod beneficiaries;
mod context;
mod coverage;
mod identity_number;

pub use context::SummaryContext;
use domain::{
    i18n::Language,
    policy::{Policy, Section, ValidationContext},
};
use leptos::prelude::*;

/// Renders the saved data of `section`.
pub fn render_section_summary(context: SummaryContext<'_>, section: Section) -> AnyView {
    let sections = &context.policy.sections;
    match section {
        Section::Basic => basic::render_basic(context, &sections.basic.data),
        Section::Beneficiaries => beneficiaries::render_beneficiaries(context, &sections.beneficiaries.data),
        Section::Coverage => coverage::render_coverage(context, &sections.coverage.data),
    }
}

/// Returns the line under a policy's title: its number, issue date and current premium.
pub fn format_policy_subtitle(policy: &Policy, validation_context: ValidationContext, language: Language) -> String {
    let issue_date = language.issued(language.format_date(policy.issued_on));
    let premium = policy.sections.coverage.data.get_current_premium(validation_context);
    let premium = premium.format_amount(validation_context.currency, language);
    [policy.number.as_str(), &issue_date, &premium].join(" · ")
}
