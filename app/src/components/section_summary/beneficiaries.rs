//! The summary of the beneficiaries.

use domain::{
    i18n::Language,
    policy::{Beneficiaries, Designation, Entry, EntryKind, MAX_RANK},
    values::Money,
};
use leptos::prelude::*;

use super::{context::SummaryContext, identity_number::render_identity_number};
use crate::widgets::{Tone, render_badge, render_table, render_table_row, render_with_subtitle};

/// Renders the table of named beneficiaries, or an explanation of any other designation.
pub(super) fn render_beneficiaries(context: SummaryContext<'_>, beneficiaries: &Beneficiaries) -> AnyView {
    let language = context.language;
    let explanation = match beneficiaries.designation {
        Designation::Named => return render_entry_table(context, beneficiaries),
        Designation::LegalHeirs => language.legal_heirs_explained(),
        Designation::Estate => language.estate_explained(),
        Designation::NotDesignated => language.not_designated_explained(),
    };
    let badge = render_badge(Tone::Neutral, beneficiaries.designation.label(language));
    view! { <p class="padded">{badge}" "{explanation}</p> }.into_any()
}

fn render_entry_table(context: SummaryContext<'_>, beneficiaries: &Beneficiaries) -> AnyView {
    let language = context.language;
    let sum_insured = context.policy.sections.coverage.data.get_sum_insured();
    let amounts = beneficiaries.allocate_amounts(sum_insured, context.validation_context.currency);
    let mut rows = Vec::new();
    for entry in (1..=MAX_RANK).flat_map(|rank| beneficiaries.iter_rank(rank)) {
        let amount = amounts
            .iter()
            .find(|(row_id, _)| *row_id == entry.id)
            .map_or_default(|(_, amount)| *amount);
        rows.push(render_entry_row(context, entry, amount));
    }
    let columns = [
        (language.name(), ""),
        (language.rank(), ""),
        (language.relation(), ""),
        (language.identity_number(), ""),
        (language.share(), "number"),
        (language.amount(), "number"),
    ];
    render_table(&columns, rows.into_any())
}

fn render_entry_row(context: SummaryContext<'_>, entry: &Entry, amount: Money) -> AnyView {
    let language = context.language;
    let currency = context.validation_context.currency;
    let identity_number = match &entry.identity {
        Some(identity) => render_identity_number(context, identity, Some(entry.id), "identity.number".to_owned()),
        None => "–".into_any(),
    };
    render_table_row(vec![
        ("", render_name_cell(entry, language)),
        ("", language.format_rank(entry.rank).into_any()),
        ("", entry.relation.label(language).into_any()),
        ("", identity_number),
        ("number", entry.share.format_share().into_any()),
        ("number", amount.format_amount(currency).into_any()),
    ])
}

fn render_name_cell(entry: &Entry, language: Language) -> AnyView {
    let mut name_and_badges = vec![entry.name.clone().into_any()];
    if entry.kind != EntryKind::Person {
        name_and_badges.push(render_badge(Tone::Neutral, entry.kind.label(language)));
    }
    if entry.irrevocable {
        name_and_badges.push(render_badge(Tone::Neutral, language.irrevocable()));
    }
    if entry.per_stirpes {
        name_and_badges.push(render_badge(Tone::Neutral, language.per_stirpes()));
    }

    let mut details = Vec::new();
    if let Some(born_on) = entry.born_on {
        details.push([language.born_on(), &language.format_date(born_on)].join(" "));
    }
    if let Some(guardian) = &entry.guardian {
        details.push([language.guardian(), guardian].join(" "));
    }
    render_with_subtitle(name_and_badges.into_any(), details.join(" · "))
}
