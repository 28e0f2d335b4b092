//! The backlog's totals by assignee and by age. Each count links to its items.

use domain::{
    api::{AssigneeTotal, BacklogCounts, BacklogFilter, BacklogTotals, DueGroup, NO_ASSIGNEE},
    i18n::Language,
    values::format_thousands,
};
use leptos::prelude::*;

use super::backlog_url::build_backlog_url;
use crate::widgets::{Tone, render_badge, render_card, render_link, render_table, render_table_row};

/// The filter's list has the other assignees.
const MAX_ASSIGNEE_ROWS: usize = 20;

/// Renders a card for each of the two groupings of `totals`.
pub(super) fn render_totals(totals: &BacklogTotals, language: Language) -> AnyView {
    let by_assignee = render_card(language.backlog_by_assignee(), render_assignee_totals(totals, language));
    let by_age = render_card(language.backlog_by_age(), render_age_totals(totals, language));
    view! { <div class="backlog-totals">{by_assignee}{by_age}</div> }.into_any()
}

/// Returns the value of the filter that selects the assignee of `total`, and its label.
pub(super) fn describe_assignee(total: &AssigneeTotal, language: Language) -> (String, String) {
    match &total.assignee {
        Some(user) => (user.name.clone(), language.with_remark(&user.full_name, &user.name)),
        None => (NO_ASSIGNEE.to_owned(), language.work_unassigned().to_owned()),
    }
}

fn render_assignee_totals(totals: &BacklogTotals, language: Language) -> AnyView {
    let mut rows = Vec::new();
    for total in totals.by_assignee.iter().take(MAX_ASSIGNEE_ROWS) {
        let (assignee, label) = describe_assignee(total, language);
        let badge = total
            .disabled
            .then(|| render_badge(Tone::Warning, language.event_disabled()));
        let filter = BacklogFilter {
            assignee,
            ..BacklogFilter::default()
        };
        rows.push(render_counts_row((label, badge).into_any(), total.counts, &filter));
    }
    let omitted_count = totals.by_assignee.len() - rows.len();
    if omitted_count > 0 {
        let remark = language.backlog_other_assignees(omitted_count);
        rows.push(view! { <tr><td class="muted" colspan="4">{remark}</td></tr> }.into_any());
    }
    render_counts_table(language.work_assignee(), rows, language)
}

fn render_age_totals(totals: &BacklogTotals, language: Language) -> AnyView {
    let mut rows = Vec::new();
    for total in &totals.by_age {
        let filter = BacklogFilter {
            age: total.age.code().to_owned(),
            ..BacklogFilter::default()
        };
        rows.push(render_counts_row(
            total.age.label(language).into_any(),
            total.counts,
            &filter,
        ));
    }
    let total_label = view! { <b>{language.backlog_total()}</b> }.into_any();
    rows.push(render_counts_row(total_label, totals.counts, &BacklogFilter::default()));
    render_counts_table(language.work_age(), rows, language)
}

fn render_counts_table(leading_title: &'static str, rows: Vec<AnyView>, language: Language) -> AnyView {
    let columns = [
        (leading_title, ""),
        (language.backlog_open(), "number"),
        (language.work_overdue(), "number"),
        (language.work_due_today(), "number"),
    ];
    render_table(&columns, rows.into_any())
}

/// Renders `counts`, which are those of the items that `filter` selects.
fn render_counts_row(label: AnyView, counts: BacklogCounts, filter: &BacklogFilter) -> AnyView {
    let mut cells = vec![("", label)];
    for (count, due) in [
        (counts.open, ""),
        (counts.overdue, DueGroup::Overdue.code()),
        (counts.due_today, DueGroup::Today.code()),
    ] {
        if count == 0 {
            cells.push(("number muted", "0".into_any()));
            continue;
        }
        let url = build_backlog_url(&BacklogFilter {
            due: due.to_owned(),
            ..filter.clone()
        });
        cells.push(("number", render_link(url, format_thousands(count))));
    }
    render_table_row(cells)
}
