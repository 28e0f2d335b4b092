//! The page of the working calendar. Its form calls the API.

use app::pages::render_calendar_page;
use axum::response::Html;
use domain::api::Permission;
use serde::Deserialize;

use super::layout::{PageResult, PageUser};
use crate::{
    calendar::load_calendar,
    http::{app_state::State, extract::Query},
};

/// The query of the page.
#[derive(Deserialize)]
pub(super) struct CalendarQuery {
    /// Present, with any value, after a save.
    saved: Option<String>,
}

pub(super) async fn show_calendar(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(query): Query<CalendarQuery>,
) -> PageResult {
    actor.require(Permission::ManageSettings)?;
    let calendar = load_calendar(&state.database).await?;
    let notice = query.saved.map(|_| layout.language.calendar_saved());
    Ok(Html(render_calendar_page(layout, calendar, notice)))
}
