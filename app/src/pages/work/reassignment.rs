//! The form that reassigns requests and tasks, and the report of what it did.
//!
//! The browser posts it to the backlog, which responds with that report. Each `item` (checked) and `shown` (hidden)
//! field is an id, an underscore and a stamp. The button's `action` says which of them to reassign.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{
        Account, Backlog, BacklogFilter, FieldError, Permission, ReassignmentOutcome, ReassignmentReport, WorkItem,
        WorkKind,
    },
    i18n::Language,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::{
    backlog_url::build_backlog_url,
    cells::{
        format_item_name, render_details_cell, render_due_cell, render_item_cell, render_policy_cell, render_user_cell,
    },
};
use crate::{
    pages::controls::{render_assignee_field, render_hidden_field},
    widgets::{Tone, render_alert, render_card, render_table, render_table_row},
};

/// A submission of the form, and its result.
pub struct ReassignmentAttempt {
    pub item_ids: Vec<Uuid>,
    pub result: Result<ReassignmentReport, Vec<FieldError>>,
}

impl ReassignmentAttempt {
    /// Returns the items that stay selected: all of them if the submission was invalid.
    pub(super) fn list_remaining_ids(&self) -> Vec<Uuid> {
        match self.result {
            Ok(_) => Vec::new(),
            Err(_) => self.item_ids.clone(),
        }
    }
}

/// Renders how many items now have the assignee, and the cause for each of the others.
pub(super) fn render_attempt_alerts(attempt: &ReassignmentAttempt, language: Language) -> AnyView {
    let mut alerts = Vec::new();
    match &attempt.result {
        Err(errors) => alerts.extend(errors.iter().map(|error| render_alert(Tone::Error, &error.message))),
        Ok(report) => {
            for result in &report.results {
                if !matches!(
                    result.outcome,
                    ReassignmentOutcome::Reassigned | ReassignmentOutcome::Unchanged
                ) {
                    let cause = result.outcome.label(language);
                    let message = match &result.policy {
                        Some(policy) => language.not_reassigned(policy, cause),
                        None => cause.to_owned(),
                    };
                    alerts.push(render_alert(Tone::Warning, message));
                }
            }
            let reassigned_count = report.results.len() - alerts.len();
            if reassigned_count > 0 {
                alerts.insert(
                    0,
                    render_alert(Tone::Success, language.reassigned_count(reassigned_count)),
                );
            }
        }
    }
    view! { <div class="reassignment-report">{alerts}</div> }.into_any()
}

/// Renders the items of `open_work`, which are assigned to `account`. Returns `None` if there are none.
pub fn render_open_work_card(
    account: &Account,
    open_work: &Backlog,
    now: DateTime<Utc>,
    language: Language,
) -> Option<AnyView> {
    if open_work.items.is_empty() {
        return None;
    }
    let warning = describe_blocked_work(account, open_work, language);
    let alert = warning.map(|text| render_alert(Tone::Warning, text));
    let filter = BacklogFilter::from_assignee(&account.user.name);
    let form = render_reassignment_form(open_work, &filter, &[], now, language);
    Some(render_card(language.open_work(), (alert, form).into_any()))
}

/// Returns why `account` can't do some of `open_work`, or `None` if it can.
fn describe_blocked_work(account: &Account, open_work: &Backlog, language: Language) -> Option<String> {
    let full_name = &account.user.full_name;
    if account.disabled {
        return Some(language.open_work_of_disabled(full_name, open_work.match_count));
    }
    let has_approval = open_work
        .items
        .iter()
        .any(|item| item.kind == WorkKind::PendingApproval);
    let can_decide = account.user.role.has_permission(Permission::DecideRequests);
    (has_approval && !can_decide).then(|| language.approvals_of_demoted(full_name))
}

/// Renders the items of `backlog`, which `filter` selected, with `selected_ids` checked.
pub(super) fn render_reassignment_form(
    backlog: &Backlog,
    filter: &BacklogFilter,
    selected_ids: &[Uuid],
    now: DateTime<Utc>,
    language: Language,
) -> AnyView {
    let columns = [
        (language.work_select(), "visually-hidden"),
        (language.work_item(), ""),
        (language.policy(), ""),
        (language.work_details(), ""),
        (language.work_assignee(), ""),
        (language.work_age(), ""),
        (language.work_due(), ""),
    ];
    let mut rows = Vec::new();
    for item in &backlog.items {
        rows.push(render_item_row(item, selected_ids, backlog.today, now, language));
    }
    let all_label = language.reassign_all_shown(rows.len());
    view! {
        <form class="work-items reassignment" method="post" action=build_backlog_url(filter)>
            {render_table(&columns, rows.into_any())}
            <div class="row reassignment-controls">
                {render_assignee_field(language.reassign_to(), "assignee", language)}
                <button class="primary" name="action" value="selected">{language.reassign_selected()}</button>
                <button name="action" value="shown">{all_label}</button>
                <button class="align-end" name="action" value="unassign">{language.unassign_selected()}</button>
            </div>
        </form>
    }
    .into_any()
}

fn render_item_row(
    item: &WorkItem,
    selected_ids: &[Uuid],
    today: NaiveDate,
    now: DateTime<Utc>,
    language: Language,
) -> AnyView {
    let value = format!("{}_{}", item.id, item.stamp);
    let label = language.select_work_item(format_item_name(item, language), &item.policy);
    let is_selected = selected_ids.contains(&item.id);
    let hidden_field = render_hidden_field("shown", &value);
    let checkbox = view! { <input type="checkbox" name="item" value=value checked=is_selected aria-label=label /> };
    let age = language.format_duration((now - item.received_at).num_seconds());
    render_table_row(vec![
        ("selection", (checkbox, hidden_field).into_any()),
        render_item_cell(item, language),
        render_policy_cell(item),
        render_details_cell(item, language),
        render_user_cell(item.assignee.as_ref(), language.work_unassigned()),
        ("nowrap", age.into_any()),
        render_due_cell(item, today, language),
    ])
}
