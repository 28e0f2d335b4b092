//! The page of an attachment, and the fragment that refreshes an attachments panel.

use app::pages::{render_attachment_page, render_attachments_fragment};
use axum::response::Html;
use domain::{api::AttachmentFilter, values::PolicyNumber};
use uuid::Uuid;

use super::layout::{PageResult, PageUser};
use crate::http::{
    app_state::State,
    extract::{Caller, Path, Query, RequestLanguage},
};

pub(super) async fn show_attachment(state: State, PageUser(_, layout): PageUser, Path(id): Path<Uuid>) -> PageResult {
    let attachment = state.attachments.load_attachment(id).await?;
    Ok(Html(render_attachment_page(layout, attachment)))
}

pub(super) async fn show_attachments_fragment(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Path(number): Path<PolicyNumber>,
    Query(filter): Query<AttachmentFilter>,
) -> PageResult {
    let panel = state.attachments.load_panel(&number, filter.request).await?;
    Ok(Html(render_attachments_fragment(&panel, actor.user.role, language)))
}
