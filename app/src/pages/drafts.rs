//! The list of the user's drafts, across all policies.

use chrono::{DateTime, Utc};
use domain::{
    api::{DraftSummary, DraftVersion},
    i18n::Language,
    policy::Section,
};
use leptos::prelude::*;

use super::{controls::render_confirmed_button, layout::PageLayout, page_parts::render_row_with_id};
use crate::{
    components::timeline::render_differences,
    widgets::{render_empty_message, render_policy_link, render_table, render_with_subtitle},
};

/// How many of a draft's differences its row shows.
const MAX_DIFFERENCES: usize = 3;

/// Returns the page that lists `drafts`.
pub fn render_drafts_page(layout: PageLayout, drafts: Vec<DraftSummary>) -> String {
    let language = layout.language;
    let now = layout.now;
    layout.render_page_with_forms(language.my_drafts(), move || {
        view! {
            <header class="title"><h1>{language.my_drafts()}</h1></header>
            <section class="card drafts">{render_draft_table(&drafts, now, language)}</section>
        }
        .into_any()
    })
}

/// Renders `drafts`, each with its changes and a button that discards it.
pub(super) fn render_draft_table(drafts: &[DraftSummary], now: DateTime<Utc>, language: Language) -> AnyView {
    if drafts.is_empty() {
        return render_empty_message(language.no_drafts());
    }
    let titles = [
        language.policy_number(),
        language.section(),
        language.will_change(),
        language.last_input(),
        "",
    ];
    let rows = drafts.iter().map(|draft| {
        let age = language.format_duration((now - draft.updated_at).num_seconds());
        let section_label = draft.section.label(language).into_any();
        let cells = [
            render_with_subtitle(render_policy_link(&draft.policy), draft.owner.clone()),
            render_with_subtitle(section_label, describe_save_group(draft, drafts, language)),
            render_changes(draft, language),
            language.ago(age).into_any(),
            render_discard_form(draft, language),
        ];
        // With the version in its id, a refresh never points an open confirmation at another draft.
        let DraftVersion { writer_id, sequence } = draft.version;
        let row_id = format!(
            "draft-{}-{}-{writer_id}-{sequence}",
            draft.policy.to_url_path(),
            draft.section.code()
        );
        render_row_with_id(row_id, cells.map(|cell| ("", cell)).into())
    });
    render_table(&titles.map(|title| (title, "")), rows.collect::<Vec<_>>().into_any())
}

/// Names the sections of `drafts` that are to be saved together with `draft`. It is empty if there are none.
fn describe_save_group(draft: &DraftSummary, drafts: &[DraftSummary], language: Language) -> String {
    let mut sections = Vec::new();
    for other in drafts {
        let is_same_group = draft.save_group.is_some() && other.save_group == draft.save_group;
        if is_same_group && other.policy == draft.policy && other.section != draft.section {
            sections.push(other.section);
        }
    }
    if sections.is_empty() {
        return String::new();
    }
    sections.sort_unstable();
    language.drafted_with(Section::format_labels(&sections, language))
}

fn render_changes(draft: &DraftSummary, language: Language) -> AnyView {
    let (listed, omitted) = draft.differences.split_at(draft.differences.len().min(MAX_DIFFERENCES));
    let mut remarks = Vec::new();
    if listed.is_empty() {
        remarks.push(language.no_change().to_owned());
    }
    if !omitted.is_empty() {
        remarks.push(language.more_changes(omitted.len()));
    }
    if !draft.reason.is_empty() {
        remarks.push(format!("“{}”", draft.reason));
    }
    let mut items = render_differences(listed, language);
    for remark in remarks {
        items.push(view! { <li class="muted">{remark}</li> }.into_any());
    }
    view! { <ul>{items}</ul> }.into_any()
}

/// Renders the form that deletes `draft`, unless it has been edited since this page was rendered.
fn render_discard_form(draft: &DraftSummary, language: Language) -> AnyView {
    let DraftVersion { writer_id, sequence } = draft.version;
    let policy_path = draft.policy.to_url_path();
    let section = draft.section.code();
    let request = format!("DELETE {policy_path}/drafts/{section}?writer={writer_id}&serial={sequence}");
    let question = language.discard_draft_text(draft.section.label(language), draft.policy.as_str());
    view! {
        <form data-call=request>
            {render_confirmed_button(language.discard_draft(), question, None)}
            <output></output>
        </form>
    }
    .into_any()
}
