//! The summary that the user confirms before a policy is created, because a policy cannot be deleted.

use domain::{
    i18n::Language,
    policy::{Policy, ValidationContext},
};
use leptos::prelude::*;

use crate::{
    browser::island_context::use_language,
    widgets::{Dialog, Tone, render_alert, render_description_item},
};

/// Renders a dialog with the main values of `policy`, and with warnings that do not prevent its creation.
pub(super) fn render_summary_dialog(
    policy: &Policy,
    validation_context: ValidationContext,
    on_confirm: Callback<()>,
    on_close: Callback<()>,
) -> AnyView {
    let language = use_language();
    let items = render_summary_items(policy, validation_context, language);
    let mut warnings = Vec::new();
    if policy.issued_on > validation_context.today {
        warnings.push(render_alert(Tone::Warning, language.issue_date_in_future()));
    }
    for (_, violation) in policy.list_violations(validation_context) {
        warnings.push(render_alert(Tone::Warning, violation.error.format_message(language)));
    }
    view! {
        <Dialog
            title=language.confirm_policy_title()
            confirm_label=language.create_policy()
            cancel_label=language.keep_editing()
            is_destructive=false
            on_confirm
            on_close
        >
            <dl>{items}</dl>
            {warnings}
            <p class="muted">{language.confirm_policy_text()}</p>
        </Dialog>
    }
    .into_any()
}

fn render_summary_items(policy: &Policy, validation_context: ValidationContext, language: Language) -> Vec<AnyView> {
    let basic = &policy.sections.basic.data;
    let coverage = &policy.sections.coverage.data;
    let start_date = coverage
        .find_base_item()
        .map_or_default(|base| language.format_date(base.starts_on));
    let sum_insured = coverage.get_sum_insured().format_amount(policy.currency);
    let sum_insured = language.with_remark(sum_insured, policy.currency.code());
    let premium = coverage.get_current_premium(validation_context);
    let premium = premium.format_amount(policy.currency, language);
    let items = [
        (language.policy_number(), policy.number.to_string()),
        (language.jurisdiction(), policy.jurisdiction.label(language).to_owned()),
        (language.owner(), basic.owner.name.clone()),
        (language.insured(), basic.get_insured().name.clone()),
        (language.issued_on(), language.format_date(policy.issued_on)),
        (language.starts_on(), start_date),
        (language.sum_insured(), sum_insured),
        (language.total_premium(), premium),
    ];
    items
        .into_iter()
        .map(|(label, text)| render_description_item("", label, text.into_any()))
        .collect()
}
