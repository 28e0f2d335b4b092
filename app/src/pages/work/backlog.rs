//! The team's backlog, with its totals and filters.

use domain::{
    api::{AgeGroup, Backlog, BacklogFilter, BacklogOrder, BacklogTotals, DueGroup, WorkKind},
    i18n::Language,
    values::format_thousands,
};
use leptos::prelude::*;

use super::{
    backlog_totals::{describe_assignee, render_totals},
    backlog_url::build_backlog_url,
    reassignment::{ReassignmentAttempt, render_attempt_alerts, render_reassignment_form},
};
use crate::{
    pages::{controls::render_select_field, layout::PageLayout, page_parts::render_page_title},
    widgets::{Tone, prepend_blank_option, render_badge, render_empty_message},
};

/// Returns the page with `backlog`, which `filter` selected. `attempt` is the reassignment that the request made.
pub fn render_backlog_page(
    layout: PageLayout,
    filter: BacklogFilter,
    backlog: Backlog,
    attempt: Option<ReassignmentAttempt>,
) -> String {
    let language = layout.language;
    let now = layout.now;
    layout.render_page(language.backlog(), || {
        let alerts = attempt.as_ref().map(|attempt| render_attempt_alerts(attempt, language));
        let selected_ids = attempt.as_ref().map_or_default(ReassignmentAttempt::list_remaining_ids);
        let items = if backlog.items.is_empty() {
            render_empty_message(language.no_backlog())
        } else {
            render_reassignment_form(&backlog, &filter, &selected_ids, now, language)
        };
        let match_count = render_badge(Tone::Neutral, format_thousands(backlog.match_count));
        view! {
            {render_page_title(language.backlog(), ())}
            {alerts}
            {render_totals(&backlog.totals, language)}
            {render_filter_form(&filter, &backlog.totals, language)}
            <section class="card" aria-label=language.backlog_items()>
                <header><h2>{language.backlog_items()}</h2>{match_count}</header>
                {items}
                {render_page_links(&filter, backlog.next.clone(), language)}
            </section>
        }
        .into_any()
    })
}

fn render_filter_form(filter: &BacklogFilter, totals: &BacklogTotals, language: Language) -> AnyView {
    let any = language.backlog_any();
    let assignees = list_assignee_options(filter, totals, language);
    let kinds = prepend_blank_option(
        any,
        WorkKind::WAITING.map(|kind| (kind.code(), kind.label(language))).into(),
    );
    let due_groups = prepend_blank_option(any, DueGroup::list_options(language));
    let age_groups = prepend_blank_option(any, AgeGroup::list_options(language));
    let orders = BacklogOrder::list_options(language);
    view! {
        <form class="filters" action="/backlog">
            {render_select_field(language.work_assignee(), "assignee", assignees, &filter.assignee)}
            {render_select_field(language.kind(), "kind", kinds, &filter.kind)}
            {render_select_field(language.work_due(), "due", due_groups, &filter.due)}
            {render_select_field(language.work_age(), "age", age_groups, &filter.age)}
            {render_select_field(language.backlog_sort(), "sort", orders, &filter.sort)}
            <button class="primary">{language.filter()}</button>
        </form>
    }
    .into_any()
}

/// Lists each assignee who has an item, and the one in `filter`, who may have none.
fn list_assignee_options(filter: &BacklogFilter, totals: &BacklogTotals, language: Language) -> Vec<(String, String)> {
    let mut options = Vec::new();
    for total in &totals.by_assignee {
        options.push(describe_assignee(total, language));
    }
    options.sort_by(|(_, left), (_, right)| left.cmp(right));
    options.insert(0, (String::new(), language.backlog_any().to_owned()));
    if !options.iter().any(|(name, _)| *name == filter.assignee) {
        options.push((filter.assignee.clone(), filter.assignee.clone()));
    }
    options
}

fn render_page_links(filter: &BacklogFilter, next_cursor: Option<String>, language: Language) -> AnyView {
    let render_page_link = |class: &'static str, label: &'static str, after: String| {
        let url = build_backlog_url(&BacklogFilter {
            after,
            ..filter.clone()
        });
        view! { <a class=class href=url>{label}</a> }
    };
    let first_link =
        (!filter.after.is_empty()).then(|| render_page_link("button", language.backlog_first_page(), String::new()));
    let next_link = next_cursor.map(|cursor| render_page_link("button align-end", language.next_page(), cursor));
    view! { <footer>{first_link}{next_link}</footer> }.into_any()
}
