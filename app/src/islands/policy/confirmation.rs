//! The confirmation of a change that is more often a mistake than intended.

use domain::{
    editor::ExpectedOutcome,
    i18n::Language,
    policy::{Policy, SectionData, ValidationResult},
};
use leptos::prelude::*;

use crate::{browser::island_context::use_language, widgets::Dialog};

/// Returns one sentence for each such change that `validation` makes to `policy`: a replaced insured, and a new
/// payment frequency with the same installment.
pub(super) fn list_confirmations(policy: &Policy, validation: &ValidationResult, language: Language) -> Vec<String> {
    let mut sentences = Vec::new();
    for parsed_section in &validation.parsed_sections {
        if let SectionData::Basic(basic) = &parsed_section.data
            && validation.summary.replaces_insured
        {
            let former_name = &policy.sections.basic.data.get_insured().name;
            sentences.push(language.confirm_new_insured(former_name, &basic.get_insured().name));
        }
        if let SectionData::Coverage(coverage) = &parsed_section.data
            && let Some(premium) = validation.summary.premium
            && coverage.has_unchanged_premium_with_new_frequency(&policy.sections.coverage.data, premium.on)
        {
            let before = premium.before.format_amount(policy.currency, language);
            let after = premium.after.format_amount(policy.currency, language);
            sentences.push(language.confirm_same_installment(before, after));
        }
    }
    sentences
}

/// Renders a dialog with one paragraph for each of `sentences`.
pub(super) fn render_confirmation_dialog(
    sentences: Vec<String>,
    outcome: Memo<ExpectedOutcome>,
    on_confirm: Callback<()>,
    on_close: Callback<()>,
) -> AnyView {
    let language = use_language();
    let paragraphs: Vec<AnyView> = sentences
        .into_iter()
        .map(|sentence| view! { <p>{sentence}</p> }.into_any())
        .collect();
    view! {
        <Dialog
            title=language.confirm_change_title()
            confirm_label=language.confirm_save()
            cancel_label=language.keep_editing()
            is_destructive=true
            outcome
            on_confirm
            on_close
        >
            {paragraphs}
        </Dialog>
    }
    .into_any()
}
