//! The panels of notes on the policy and request pages. The form is outside the live fragment.

use domain::{
    api::{Note, PolicyActivity, TimelinePage},
    i18n::Language,
    policy::Policy,
    values::PolicyNumber,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::{
    entries::render_entries,
    form::render_note_form,
    note::{NoteList, render_note},
};
use crate::{
    pages::fragments::{render_fragment, render_live_fragment},
    widgets::render_card,
};

/// The maximum number of differences that are listed for one endorsement.
const MAX_DIFFERENCES: usize = 4;

/// Renders the pinned notes and open tasks of `policy`, its note form, and the latest entries of its timeline.
pub(in crate::pages) fn render_notes_panel(policy: &Policy, activity: &PolicyActivity, language: Language) -> AnyView {
    let path = policy.number.to_url_path();
    let list = render_note_list(&activity.highlighted_notes, NoteList::Highlighted, language);
    let notes = view! {
        {render_live_fragment(format!("{path}/notes/fragment"), list.into_any())}
        {render_note_form(&policy.number, None, language)}
    };
    let history_card = render_history_card(policy, &activity.timeline, language);
    view! {
        {render_card(language.notes_title(), notes.into_any())}
        {render_live_fragment(format!("{path}/history/fragment"), history_card)}
    }
    .into_any()
}

/// Returns the HTML of the pinned notes and open tasks of [`render_notes_panel`].
pub fn render_highlighted_notes_fragment(notes: &[Note], language: Language) -> String {
    render_fragment(|| render_note_list(notes, NoteList::Highlighted, language).into_any())
}

/// Returns the HTML of the timeline of [`render_notes_panel`].
pub fn render_history_fragment(policy: &Policy, timeline: &TimelinePage, language: Language) -> String {
    render_fragment(|| render_history_card(policy, timeline, language))
}

fn render_history_card(policy: &Policy, timeline: &TimelinePage, language: Language) -> AnyView {
    let path = policy.number.to_url_path();
    let render_small_link = |class: &'static str, suffix: &str, text: &'static str| {
        let url = format!("{path}{suffix}");
        view! { <a class=class href=url>{text}</a> }.into_any()
    };
    let mut footer_links = Vec::new();
    if !timeline.entries.is_empty() {
        footer_links.push(render_small_link("link small", "/timeline", language.timeline_whole()));
    }
    if policy.latest_endorsement_number != 0 {
        footer_links.push(render_small_link(
            "link small align-end",
            "/endorsements",
            language.whole_history(),
        ));
    }
    let as_of_link = render_small_link("link small align-end", "/summary?on=", language.view_as_of());
    view! {
        <section class="card" aria-label=language.timeline_card()>
            <header><h2>{language.timeline_card()}</h2>{as_of_link}</header>
            {render_entries(policy, &timeline.entries, MAX_DIFFERENCES, language)}
            <footer>{footer_links}</footer>
        </section>
    }
    .into_any()
}

/// Renders the note form of the request `request_id` of the policy `number`, and `notes`.
pub(in crate::pages) fn render_request_notes_panel(
    number: &PolicyNumber,
    request_id: Uuid,
    notes: &[Note],
    language: Language,
) -> AnyView {
    let url = format!("{}/request-notes/{request_id}/fragment", number.to_url_path());
    let list = render_note_list(notes, NoteList::Request(request_id), language);
    let contents = view! {
        {render_live_fragment(url, list.into_any())}
        {render_note_form(number, Some(request_id), language)}
    };
    render_card(language.notes_title(), contents.into_any())
}

/// Returns the HTML of the live part of [`render_request_notes_panel`].
pub fn render_request_notes_fragment(request_id: Uuid, notes: &[Note], language: Language) -> String {
    render_fragment(|| render_note_list(notes, NoteList::Request(request_id), language).into_any())
}

/// Returns `None` if `notes` is empty.
fn render_note_list(notes: &[Note], list: NoteList, language: Language) -> Option<AnyView> {
    if notes.is_empty() {
        return None;
    }
    let items: Vec<AnyView> = notes.iter().map(|note| render_note(note, list, language)).collect();
    Some(view! { <ul class="timeline">{items}</ul> }.into_any())
}
