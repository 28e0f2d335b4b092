//! A policy's full timeline, and the fragments of notes. Loading a fragment does not count as input.

use app::pages::{
    render_assignee_suggestions, render_highlighted_notes_fragment, render_history_fragment,
    render_request_notes_fragment, render_timeline_fragment, render_timeline_page,
};
use axum::response::Html;
use domain::{
    api::{MaskedPolicy, TimelinePage},
    i18n::Language,
    values::PolicyNumber,
};
use serde::Deserialize;
use uuid::Uuid;

use super::layout::{PageResult, PageUser};
use crate::{
    actor::Actor,
    error::Result,
    http::{
        app_state::{AppState, State},
        extract::{Caller, Path, Query, RequestLanguage},
    },
    notes::load_highlighted_notes,
};

#[derive(Deserialize)]
pub(super) struct TimelineQuery {
    /// A cursor. Without it, the page has the latest entries.
    #[serde(default)]
    after: String,
}

pub(super) async fn show_timeline(
    state: State,
    PageUser(actor, layout): PageUser,
    Path(number): Path<PolicyNumber>,
    Query(query): Query<TimelineQuery>,
) -> PageResult {
    let (policy, page) = load_timeline(&state, &actor, &number, &query.after, layout.language).await?;
    Ok(Html(render_timeline_page(layout, &policy, &page, &query.after)))
}

pub(super) async fn show_timeline_fragment(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    Query(query): Query<TimelineQuery>,
) -> PageResult {
    let (policy, page) = load_timeline(&state, &actor, &number, &query.after, language).await?;
    Ok(Html(render_timeline_fragment(&policy, &page, &query.after, language)))
}

async fn load_timeline(
    state: &AppState,
    actor: &Actor,
    number: &PolicyNumber,
    after: &str,
    language: Language,
) -> Result<(MaskedPolicy, TimelinePage)> {
    let now = actor.get_local_time(&state.clock);
    let policy = state.policies.read_policy(number, language, now).await?;
    let latest_number = policy.latest_endorsement_number;
    let page = state.timeline.load_page(number, latest_number, after, language).await?;
    Ok((policy, page))
}

pub(super) async fn show_history_fragment(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
) -> PageResult {
    let now = actor.get_local_time(&state.clock);
    let (policy, summary) = state.policies.read_policy_with_activity(&number, language, now).await?;
    let timeline = state
        .timeline
        .load_latest_entries(&number, policy.latest_endorsement_number, summary.version, language)
        .await?;
    Ok(Html(render_history_fragment(&policy, &timeline, language)))
}

pub(super) async fn show_highlighted_notes_fragment(
    state: State,
    _: Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
) -> PageResult {
    let notes = load_highlighted_notes(&state.database, &number, language).await?;
    Ok(Html(render_highlighted_notes_fragment(&notes, language)))
}

pub(super) async fn show_request_notes_fragment(
    state: State,
    _: Caller,
    RequestLanguage(language): RequestLanguage,
    Path((number, request_id)): Path<(PolicyNumber, Uuid)>,
) -> PageResult {
    let notes = state.notes.load_request_notes(&number, request_id, language).await?;
    Ok(Html(render_request_notes_fragment(request_id, &notes, language)))
}

pub(super) async fn show_assignee_suggestions(state: State, _: Caller) -> PageResult {
    Ok(Html(render_assignee_suggestions(&state.notes.list_assignees().await?)))
}
