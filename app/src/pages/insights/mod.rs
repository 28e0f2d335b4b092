//! The turnaround of requests, charts of saves, conflicts and waits, and the most contended policies and sections.

mod chart;
mod turnaround;

use domain::{
    api::{Insights, Period, SectionContention},
    i18n::Language,
    values::format_thousands,
};
use leptos::prelude::*;

use self::{chart::render_charts, turnaround::render_turnaround};
use super::{layout::PageLayout, page_parts::render_page_title};
use crate::widgets::{
    render_card, render_empty_message, render_policy_link, render_table, render_table_row, render_with_subtitle,
};

/// Returns the page for `insights`, with a link to each period.
pub fn render_insights_page(layout: PageLayout, insights: Insights) -> String {
    let language = layout.language;
    layout.render_page(language.insights(), || {
        let bucket_seconds = i64::from(insights.period.get_bucket_layout().bucket_minutes) * 60;
        view! {
            {render_page_title(language.insights(), render_period_links(insights.period, language))}
            {render_turnaround(insights.turnaround, language)}
            <div class="tiles charts">{render_charts(&insights, language)}</div>
            <p class="muted legend">{language.chart_interval(language.format_duration(bucket_seconds))}</p>
            <div class="contention">
                {render_card(language.most_contested(), render_policy_contention(&insights, language))}
                {render_card(language.by_section(), render_section_contention(&insights, language))}
            </div>
        }
        .into_any()
    })
}

fn render_period_links(current_period: Period, language: Language) -> AnyView {
    let links = [Period::Hour, Period::Day, Period::Week, Period::Month].map(|period| {
        let url = ["/insights?period=", period.code()].concat();
        let aria_current = (period == current_period).then_some("true");
        view! { <a class="button" href=url aria-current=aria_current>{period.label(language)}</a> }
    });
    view! { <div class="row align-end periods" role="group" aria-label=language.time_span()>{links}</div> }.into_any()
}

fn render_policy_contention(insights: &Insights, language: Language) -> AnyView {
    let mut rows = Vec::new();
    for policy in &insights.policies {
        let policy_cell = render_with_subtitle(render_policy_link(&policy.policy), policy.owner.clone());
        rows.push(render_contention_row(Some(policy_cell), &policy.contention, language));
    }
    render_contention_table(Some(language.policy()), rows, language)
}

fn render_section_contention(insights: &Insights, language: Language) -> AnyView {
    let rows = insights
        .sections
        .iter()
        .map(|contention| render_contention_row(None, contention, language))
        .collect();
    render_contention_table(None, rows, language)
}

/// Renders a row for `contention`, after `leading_cell` if it is given.
fn render_contention_row(leading_cell: Option<AnyView>, contention: &SectionContention, language: Language) -> AnyView {
    let mut cells = vec![
        ("nowrap", contention.section.label(language).into_any()),
        ("number", format_thousands(contention.conflict_count).into_any()),
        ("number", format_thousands(contention.wait_count).into_any()),
    ];
    if let Some(cell) = leading_cell {
        cells.insert(0, ("", cell));
    }
    render_table_row(cells)
}

/// Renders a table with `rows`. `leading_title` is the title of their leading cells, if they have one.
fn render_contention_table(leading_title: Option<&'static str>, rows: Vec<AnyView>, language: Language) -> AnyView {
    if rows.is_empty() {
        return render_empty_message(language.no_contention());
    }
    let mut columns = vec![
        (language.section(), ""),
        (language.conflicts(), "number"),
        (language.waits(), "number"),
    ];
    if let Some(title) = leading_title {
        columns.insert(0, (title, ""));
    }
    render_table(&columns, rows.into_any())
}
