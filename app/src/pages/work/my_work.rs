//! The home page: what waits for the user, and what they are waiting for.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{MAX_WORK_COUNT, MyWork, MyWorkFilter, WorkGroup, WorkItem, WorkKind},
    i18n::Language,
};
use leptos::prelude::*;

use super::cells::{render_details_cell, render_due_cell, render_item_cell, render_policy_cell, render_user_cell};
use crate::{
    pages::{
        drafts::render_draft_table,
        fragments::{render_fragment, render_live_fragment},
        layout::PageLayout,
        notes::render_completion_form,
        page_parts::{render_page_title, render_row_with_id},
    },
    widgets::{Tone, render_badge, render_link, render_table},
};

/// Returns the page with `work`, which reloads with `filter`.
pub fn render_my_work_page(layout: PageLayout, work: MyWork, filter: MyWorkFilter) -> String {
    let language = layout.language;
    let now = layout.now;
    let fragment_url = match filter.limit {
        Some(limit) => format!("/work/fragment?limit={limit}"),
        None => "/work/fragment".to_owned(),
    };
    layout.render_page_with_forms(language.my_work(), || {
        let new_policy_link = view! { <a class="button align-end" href="/new-policy">{language.new_policy()}</a> };
        view! {
            {render_page_title(language.my_work(), new_policy_link)}
            <div class="my-work">{render_live_fragment(fragment_url, render_groups(&work, now, language))}</div>
        }
        .into_any()
    })
}

/// Returns the HTML of the part of the page that reloads.
pub fn render_my_work_fragment(work: &MyWork, now: DateTime<Utc>, language: Language) -> String {
    render_fragment(|| render_groups(work, now, language))
}

fn render_groups(work: &MyWork, now: DateTime<Utc>, language: Language) -> AnyView {
    let render_cards = |groups: Vec<(&'static str, &'static str, &WorkGroup)>| {
        let mut cards = Vec::new();
        for (id, title, group) in groups {
            if !group.items.is_empty() {
                cards.push(render_group_card(id, title, group, work.today, language));
            }
        }
        cards
    };
    let mut cards = render_cards(vec![
        ("returned", language.work_returned(), &work.returned),
        ("received", language.work_received(), &work.received),
        ("tasks-due", language.work_tasks_due(), &work.tasks_due),
        ("approvals", language.work_approvals(), &work.approvals),
    ]);
    if !work.drafts.is_empty() {
        cards.push(render_drafts_card(work, now, language));
    }
    if cards.is_empty() {
        cards.push(render_empty_card(language));
    }
    cards.extend(render_cards(vec![
        ("tasks-later", language.work_tasks_later(), &work.tasks_later),
        ("in-progress", language.work_in_progress(), &work.in_progress),
    ]));
    cards.into_any()
}

fn render_group_card(
    id: &'static str,
    title: &'static str,
    group: &WorkGroup,
    today: NaiveDate,
    language: Language,
) -> AnyView {
    let count = if group.count < MAX_WORK_COUNT {
        group.count.to_string()
    } else {
        format!("{}+", MAX_WORK_COUNT - 1)
    };
    let review_link = (id == "approvals").then(|| {
        view! { <a class="button primary align-end" href="/change-requests/next">{language.work_open_oldest()}</a> }
    });
    let more_link = (group.items.len() < group.count)
        .then(|| render_link(format!("/work?limit={MAX_WORK_COUNT}#{id}"), language.work_show_more()));
    let columns = [
        (language.work_item(), ""),
        (language.policy(), ""),
        (language.work_details(), ""),
        (language.work_author(), ""),
        (language.work_due(), ""),
        (language.actions(), "visually-hidden"),
    ];
    let rows: Vec<AnyView> = group
        .items
        .iter()
        .map(|item| render_item_row(id, item, today, language))
        .collect();
    view! {
        <section class="card work-items" id=id aria-label=title>
            <header><h2>{title}</h2>{render_badge(Tone::Neutral, count)}{review_link}</header>
            {render_table(&columns, rows.into_any())}
            <footer>{more_link}</footer>
        </section>
    }
    .into_any()
}

fn render_item_row(group_id: &str, item: &WorkItem, today: NaiveDate, language: Language) -> AnyView {
    let completion_form = (item.kind == WorkKind::Task).then(|| render_completion_form(item.id, language));
    let cells = vec![
        render_item_cell(item, language),
        render_policy_cell(item),
        render_details_cell(item, language),
        render_user_cell(item.author.as_ref(), language.product()),
        render_due_cell(item, today, language),
        ("actions", completion_form.into_any()),
    ];
    render_row_with_id(format!("{group_id}-{}", item.id), cells)
}

fn render_drafts_card(work: &MyWork, now: DateTime<Utc>, language: Language) -> AnyView {
    let more_link = work
        .has_more_drafts
        .then(|| render_link("/drafts".to_owned(), language.work_show_more()));
    view! {
        <section class="card drafts" id="drafts" aria-label=language.my_drafts()>
            <header><h2>{language.my_drafts()}</h2></header>
            {render_draft_table(&work.drafts, now, language)}
            <footer>{more_link}</footer>
        </section>
    }
    .into_any()
}

fn render_empty_card(language: Language) -> AnyView {
    view! {
        <section class="card empty no-work" id="no-work">
            <h2>{language.no_work_title()}</h2>
            <p>{language.no_work_text()}</p>
            <a class="button" href="/policies">{language.all_policies()}</a>
        </section>
    }
    .into_any()
}
