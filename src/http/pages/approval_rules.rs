//! The page of the approval rules. Its form calls the API.

use app::pages::{RulesView, render_approval_rules_page};
use axum::response::Html;
use domain::api::Permission;
use serde::Deserialize;

use super::layout::{PageResult, PageUser};
use crate::http::{app_state::State, extract::Query};

/// The query of the page of the approval rules.
#[derive(Deserialize)]
pub(super) struct RulesQuery {
    #[serde(default)]
    show: RulesView,
}

pub(super) async fn show_approval_rules(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(query): Query<RulesQuery>,
) -> PageResult {
    actor.require(Permission::ManageSettings)?;
    let rules = state.changes.load_approval_rules().await?;
    Ok(Html(render_approval_rules_page(layout, rules, query.show)))
}
