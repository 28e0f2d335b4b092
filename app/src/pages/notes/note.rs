//! One note or task, as a list item with its buttons.

use domain::{api::Note, i18n::Language};
use leptos::prelude::*;
use uuid::Uuid;

use super::entries::{render_byline, render_request_link};
use crate::{
    pages::{
        controls::{OnSuccess, render_api_form, render_submit_button},
        fragments::render_fragment_time,
    },
    widgets::{Tone, render_badge},
};

/// Where a note is listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NoteList {
    Timeline,
    /// Above the timeline, which may have the same note.
    Highlighted,
    /// On the page of the request with this id.
    Request(Uuid),
}

/// Renders `note` as an item of `list`.
pub(super) fn render_note(note: &Note, list: NoteList, language: Language) -> AnyView {
    let id = match list {
        NoteList::Highlighted => format!("highlighted-note-{}", note.id),
        NoteList::Timeline | NoteList::Request(_) => format!("note-{}", note.id),
    };
    let request = note.request.zip(note.request_number);
    let request_link = request
        .filter(|(request_id, _)| list != NoteList::Request(*request_id))
        .map(|(request_id, request_number)| render_request_link(request_id, request_number, language));
    let author_name = note.author.as_ref().map(|author| author.full_name.as_str());
    let completion_form = note.is_open_task().then(|| render_completion_form(note.id, language));
    view! {
        <li id=id class="note">
            <div class="row">{render_badges(note, language)}{request_link}</div>
            <p class="user-text">{note.text.clone()}</p>
            {render_task_details(note, language)}
            {render_byline(author_name, note.created_at, language)}
            <div class="row">{completion_form}{render_pin_form(note, language)}</div>
        </li>
    }
    .into_any()
}

fn render_badges(note: &Note, language: Language) -> Vec<AnyView> {
    let (tone, label) = if note.due_on.is_none() {
        (Tone::Neutral, language.note_kind_note())
    } else if note.completed_at.is_some() {
        (Tone::Success, language.note_task_completed())
    } else if note.is_overdue {
        (Tone::Error, language.note_task_overdue())
    } else {
        (Tone::Info, language.note_task())
    };
    let mut badges = vec![render_badge(tone, label)];
    if note.is_pinned {
        badges.push(render_badge(Tone::Warning, language.note_pinned()));
    }
    badges
}

/// Renders a task's due date, its assignee and its completion, or returns `None` if `note` is not a task.
fn render_task_details(note: &Note, language: Language) -> Option<AnyView> {
    let due_date = language.format_date(note.due_on?);
    let assignee_name = match &note.assignee {
        Some(assignee) => assignee.full_name.as_str(),
        None => language.note_task_pool(),
    };
    let completion = note.completed_at.map(|time| {
        let text = match &note.completed_by {
            Some(user) => language.note_task_completed_by(&user.full_name),
            None => language.note_task_resolved().to_owned(),
        };
        view! { <small>{text}" · "{render_fragment_time(time, language)}</small> }.into_any()
    });
    let assignment = language.note_task_due(due_date, assignee_name);
    Some(view! { <small>{assignment}</small>{completion} }.into_any())
}

/// Renders the button that completes the task `note_id`, and then reloads the page's live fragments.
pub(in crate::pages) fn render_completion_form(note_id: Uuid, language: Language) -> AnyView {
    let button = render_submit_button("link small", language.note_task_complete(), None);
    let route = format!("POST /notes/{note_id}/completion");
    render_api_form("", route, OnSuccess::Refresh, vec![button])
}

fn render_pin_form(note: &Note, language: Language) -> AnyView {
    let label = if note.is_pinned {
        language.note_unpin()
    } else {
        language.note_pin()
    };
    let button = render_submit_button("link small", label, Some(("is_pinned", !note.is_pinned)));
    render_api_form(
        "",
        format!("PUT /notes/{}/pin", note.id),
        OnSuccess::Refresh,
        vec![button],
    )
}
