//! The entries of a timeline, as a list.

use chrono::{DateTime, Utc};
use domain::{
    api::{Endorsement, TimelineAttachment, TimelineEntry, TimelineStep},
    i18n::Language,
    policy::Policy,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::note::{NoteList, render_note};
use crate::{
    components::timeline::render_timeline_entry,
    pages::fragments::render_fragment_time,
    widgets::{Tone, render_badge, render_empty_message, render_link},
};

/// Renders `entries` of `policy`, with at most `max_differences` differences of each endorsement.
pub(super) fn render_entries(
    policy: &Policy,
    entries: &[TimelineEntry],
    max_differences: usize,
    language: Language,
) -> AnyView {
    if entries.is_empty() {
        return render_empty_message(language.timeline_empty());
    }
    let mut items = Vec::new();
    for entry in entries {
        items.push(match entry {
            TimelineEntry::Endorsement(endorsement) => {
                render_endorsement(policy, endorsement, max_differences, language)
            }
            TimelineEntry::Note(note) => render_note(note, NoteList::Timeline, language),
            TimelineEntry::RequestStep(step) => render_step(step, language),
            TimelineEntry::Attachment(attachment) => render_attachment(attachment, language),
        });
    }
    view! { <ol class="timeline">{items}</ol> }.into_any()
}

fn render_endorsement(
    policy: &Policy,
    endorsement: &Endorsement,
    max_differences: usize,
    language: Language,
) -> AnyView {
    let time = render_fragment_time(endorsement.created_at, language);
    let byline = view! { {endorsement.author_name.clone()}" · "{time} }.into_any();
    render_timeline_entry(policy, endorsement, byline, max_differences, language)
}

fn render_step(step: &TimelineStep, language: Language) -> AnyView {
    let mut label = step.kind.label(language).to_owned();
    if let Some(assignee_name) = &step.assignee_name {
        label = format!("{label} → {assignee_name}");
    }
    let reason = step
        .reason
        .clone()
        .map(|reason| view! { <p class="user-text">{reason}</p> });
    view! {
        <li id=format!("step-{}", step.id) class="step">
            <p>{render_request_link(step.request_id, step.request_number, language)}" "{label}</p>
            {reason}
            {render_byline(step.user_name.as_deref(), step.created_at, language)}
        </li>
    }
    .into_any()
}

fn render_attachment(attachment: &TimelineAttachment, language: Language) -> AnyView {
    let link = render_link(format!("/attachments/{}", attachment.id), attachment.name.clone());
    let badge = attachment
        .is_withdrawn
        .then(|| render_badge(Tone::Warning, language.timeline_attachment_withdrawn()));
    view! {
        <li id=format!("upload-{}", attachment.id) class="upload">
            <p>{language.timeline_attached()}" "{link}" "{badge}</p>
            {render_byline(Some(attachment.uploader_name.as_str()), attachment.created_at, language)}
        </li>
    }
    .into_any()
}

/// Renders a link to the page of the request that has `id` and `number`.
pub(super) fn render_request_link(id: Uuid, number: i64, language: Language) -> AnyView {
    render_link(format!("/change-requests/{id}"), language.request_link_text(number))
}

/// Renders who did something, and when. `user_name` is `None` for a server.
pub(super) fn render_byline(user_name: Option<&str>, time: DateTime<Utc>, language: Language) -> AnyView {
    let name = user_name.unwrap_or(language.note_system_author()).to_owned();
    view! { <small class="muted">{name}" · "{render_fragment_time(time, language)}</small> }.into_any()
}
