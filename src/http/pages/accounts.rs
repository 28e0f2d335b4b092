//! The pages of accounts. Their forms call the API.

use app::pages::{render_account_page, render_accounts_page, render_own_account_page};
use axum::response::Html;
use domain::api::BacklogFilter;

use super::layout::{PageResult, PageUser};
use crate::http::{app_state::State, extract::Path};

pub(super) async fn show_account_list(state: State, PageUser(actor, layout): PageUser) -> PageResult {
    let accounts = state.accounts.list_accounts(&actor).await?;
    Ok(Html(render_accounts_page(layout, accounts)))
}

pub(super) async fn show_account(
    state: State,
    PageUser(actor, layout): PageUser,
    Path(name): Path<String>,
) -> PageResult {
    let details = state.accounts.get_account_details(&actor, &name).await?;
    let filter = BacklogFilter::from_assignee(&details.account.user.name);
    let open_work = state.work.load_backlog(&actor, &filter, layout.language).await?;
    let page = render_account_page(
        layout,
        details.account,
        details.tokens,
        details.token_deadline,
        open_work,
    );
    Ok(Html(page))
}

pub(super) async fn show_own_account(state: State, PageUser(actor, layout): PageUser) -> PageResult {
    let account = state.accounts.get_account(&actor, &actor.user.name).await?;
    Ok(Html(render_own_account_page(layout, account)))
}
