//! The table cells that describe a request or a task.

use chrono::NaiveDate;
use domain::{
    api::{UserSummary, WorkItem, WorkKind},
    i18n::Language,
};
use leptos::prelude::*;

use crate::widgets::{Tone, render_badge, render_link, render_policy_link, render_with_subtitle};

/// A CSS class and a cell's contents.
pub(super) type TableCell = (&'static str, AnyView);

/// Returns the name of `item`, such as "Request no. 12".
pub(super) fn format_item_name(item: &WorkItem, language: Language) -> String {
    match item.request_number {
        Some(number) if item.kind != WorkKind::Task => language.request_link_text(number),
        _ => language.work_task().to_owned(),
    }
}

/// Renders a link to the request that `item` is or is about, or else to its policy, with a request's state below it.
pub(super) fn render_item_cell(item: &WorkItem, language: Language) -> TableCell {
    let url = match item.request {
        Some(request_id) => format!("/change-requests/{request_id}"),
        None => item.policy.to_url_path(),
    };
    let subtitle = match item.kind {
        WorkKind::Task => item
            .request_number
            .map_or_default(|number| language.request_link_text(number)),
        state => state.label(language).to_owned(),
    };
    let link = render_link(url, format_item_name(item, language));
    ("nowrap", render_with_subtitle(link, subtitle))
}

pub(super) fn render_policy_cell(item: &WorkItem) -> TableCell {
    (
        "",
        render_with_subtitle(render_policy_link(&item.policy), item.owner.clone()),
    )
}

/// Renders the types of a request's change and its effective date, and the description of `item`.
pub(super) fn render_details_cell(item: &WorkItem, language: Language) -> TableCell {
    let mut parts: Vec<String> = item
        .change_types
        .iter()
        .map(|kind| kind.label(language).to_owned())
        .collect();
    parts.extend(
        item.effective_on
            .map(|date| language.work_effective_on(language.format_date(date))),
    );
    let summary = (!parts.is_empty()).then(|| view! { <p>{parts.join(" · ")}</p> });
    let description = item
        .description
        .clone()
        .map(|text| view! { <p class="description">{text}</p> });
    ("details", (summary, description).into_any())
}

/// Renders the full name of `user`, or `placeholder` without one.
pub(super) fn render_user_cell(user: Option<&UserSummary>, placeholder: &'static str) -> TableCell {
    match user {
        Some(user) => ("", user.full_name.clone().into_any()),
        None => ("muted", placeholder.into_any()),
    }
}

/// Renders the due date of `item`, with a badge if it is not after `today`.
pub(super) fn render_due_cell(item: &WorkItem, today: NaiveDate, language: Language) -> TableCell {
    let contents = match item.due_on {
        None => ().into_any(),
        Some(due_on) if due_on > today => language.format_date(due_on).into_any(),
        Some(due_on) if due_on == today => render_badge(Tone::Warning, language.work_due_today()),
        Some(due_on) => {
            let badge = render_badge(Tone::Error, language.work_overdue());
            render_with_subtitle(badge, language.format_date(due_on))
        }
    };
    ("nowrap", contents)
}
