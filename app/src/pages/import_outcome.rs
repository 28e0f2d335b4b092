//! The result of an import or of its dry run: counts, the findings by cause, and a preview.

use domain::{
    api::{ImportIssue, ImportOutcome, ImportStatus, IssueGroup},
    i18n::Language,
};
use leptos::prelude::*;

use super::page_parts::render_plain_table;
use crate::widgets::{Tone, render_alert, render_badge, render_card, render_description_item, render_link};

/// Renders the card for `outcome`. `report_url` is the download of the full list of issues.
pub(super) fn render_import_outcome(mut outcome: ImportOutcome, report_url: String, language: Language) -> AnyView {
    // A stored outcome may have only its first issues.
    if outcome.issue_groups.is_empty() {
        for issue in std::mem::take(&mut outcome.issues) {
            outcome.group_issue(&issue);
        }
        outcome.sort_issue_groups();
    }
    let counts = render_counts(&outcome, language);
    let causes = (!outcome.issue_groups.is_empty()).then(|| render_causes(&outcome, language));
    let preview = (!outcome.preview.is_empty()).then(|| render_preview(&outcome, language));
    let footer = causes
        .is_some()
        .then(|| view! { <footer>{render_link(report_url, language.download_report())}</footer> });
    let contents = view! { <dl class="import-counts">{counts}</dl>{causes}{preview}{footer} }.into_any();
    if !outcome.dry_run && outcome.is_outdated {
        let parts = vec![render_alert(Tone::Warning, language.import_outdated()), contents];
        return render_card(language.earlier_import_outcome(), parts.into_any());
    }
    if !outcome.dry_run {
        return render_card(language.import_outcome(), contents);
    }

    let mut parts = vec![render_alert(Tone::Info, language.dry_run_notice())];
    if outcome.is_outdated {
        parts.push(render_alert(Tone::Warning, language.dry_run_outdated()));
    }
    parts.push(contents);
    view! { <div class="dry-run">{render_card(language.dry_run_outcome(), parts.into_any())}</div> }.into_any()
}

fn render_counts(outcome: &ImportOutcome, language: Language) -> Vec<AnyView> {
    let render_count =
        |label: &'static str, count: u64| render_description_item("", label, view! { <b>{count}</b> }.into_any());
    let mut items = Vec::new();
    for (label, policy_count) in outcome.list_status_counts(language) {
        items.push(render_count(label, policy_count));
    }
    items.push(render_count(language.warnings(), outcome.warning_count));
    if outcome.ignored_row_count > 0 {
        items.push(render_count(language.ignored_rows(), outcome.ignored_row_count));
    }
    items
}

fn render_preview(outcome: &ImportOutcome, language: Language) -> AnyView {
    let titles = [
        language.policy_number(),
        language.outcome(),
        language.owner(),
        language.beneficiaries(),
        language.coverage(),
    ];
    let rows = outcome.preview.iter().map(|row| {
        vec![
            row.number.clone().into_any(),
            render_import_status(outcome, row.status, language),
            row.parties.clone().into_any(),
            row.beneficiaries.clone().into_any(),
            row.coverage.clone().into_any(),
        ]
    });
    view! { <div class="import-preview">{render_plain_table(&titles, rows)}</div> }.into_any()
}

fn render_causes(outcome: &ImportOutcome, language: Language) -> AnyView {
    let titles = [
        language.finding_count(),
        language.outcome(),
        language.column(),
        language.cause(),
        language.finding_examples(),
    ];
    let rows = outcome.issue_groups.iter().map(|group| {
        let examples: Vec<AnyView> = group
            .examples
            .iter()
            .map(|issue| render_example(issue, group, language))
            .collect();
        vec![
            view! { <b>{group.count}</b> }.into_any(),
            render_import_status(outcome, group.status, language),
            group.column.clone().into_any(),
            group.get_first_cause().to_owned().into_any(),
            view! { <ul>{examples}</ul> }.into_any(),
        ]
    });
    view! { <div class="import-causes">{render_plain_table(&titles, rows)}</div> }.into_any()
}

/// Renders the row, the policy number and the value of `issue`, and its message unless that is its group's.
fn render_example(issue: &ImportIssue, group: &IssueGroup, language: Language) -> AnyView {
    let mut parts = vec![language.finding_row(issue.row)];
    if !issue.policy.is_empty() {
        parts.push(issue.policy.clone());
    }
    if !issue.value.is_empty() {
        parts.push(format!("“{}”", issue.value));
    }
    if issue.cause != group.get_first_cause() {
        parts.push(issue.cause.clone());
    }
    view! { <li>{parts.join(" · ")}</li> }.into_any()
}

/// A dry run has no green, which would say that something was stored.
fn render_import_status(outcome: &ImportOutcome, status: ImportStatus, language: Language) -> AnyView {
    let tone = match status {
        ImportStatus::Added | ImportStatus::Updated if outcome.dry_run => Tone::Info,
        ImportStatus::Added | ImportStatus::Updated => Tone::Success,
        ImportStatus::PendingApproval => Tone::Info,
        ImportStatus::Unchanged => Tone::Neutral,
        ImportStatus::Skipped => Tone::Warning,
        ImportStatus::Rejected => Tone::Error,
    };
    render_badge(tone, outcome.get_status_label(status, language))
}
