//! The summary of the base cover and its riders.

use domain::policy::{Coverage, Item};
use leptos::prelude::*;

use super::context::SummaryContext;
use crate::widgets::{Tone, render_badge, render_table, render_table_row, render_with_subtitle};

/// Renders a table with one row for each item of `coverage`.
pub(super) fn render_coverage(context: SummaryContext<'_>, coverage: &Coverage) -> AnyView {
    let language = context.language;
    let columns = [
        (language.plan(), ""),
        (language.cover(), ""),
        (language.period(), ""),
        (language.sum_insured(), "number"),
        (language.premium(), "number"),
    ];
    let rows: Vec<AnyView> = coverage
        .items
        .iter()
        .map(|item| render_item_row(context, item))
        .collect();
    render_table(&columns, rows.into_any())
}

fn render_item_row(context: SummaryContext<'_>, item: &Item) -> AnyView {
    let language = context.language;
    let currency = context.validation_context.currency;

    let role_badge = render_badge(Tone::Neutral, item.role.label(language));
    let mut plan = vec![item.plan.clone().into_any(), role_badge];
    if item.has_ended(context.validation_context.today) {
        plan.push(render_badge(Tone::Warning, language.ended()));
    }

    let mut conditions = Vec::new();
    if let Some(day_count) = item.waiting_days {
        conditions.push(language.waits_days(day_count));
    }
    if let Some(deductible) = item.deductible {
        conditions.push([language.deductible(), &deductible.format_amount(currency)].join(" "));
    }
    let cover = render_with_subtitle(item.kind.label(language).into_any(), conditions.join(" · "));

    let end_date = match item.ends_on {
        Some(date) => language.format_date(date),
        None => language.lifetime().to_owned(),
    };
    let period = [language.format_date(item.starts_on), end_date].join(" – ");

    render_table_row(vec![
        ("", plan.into_any()),
        ("", cover),
        ("", period.into_any()),
        ("number", item.sum_insured.format_amount(currency).into_any()),
        ("number", item.premium.format_amount(currency).into_any()),
    ])
}
