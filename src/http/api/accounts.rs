//! The handlers of `/me` and `/accounts`.

use axum::{Json, response::NoContent};
use domain::api::{Account, AccountChange, NewAccount, NewToken, PasswordChange, Preferences, Token, User};
use schemars::JsonSchema;
use serde::Serialize;

use super::{responses::Created, uncancellable::run_uncancellable};
use crate::{
    accounts,
    http::{
        app_state::State,
        error::ApiResult,
        extract::{ActiveCaller, Caller, JsonBody, Path},
    },
};

/// All accounts, sorted by name.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Accounts")]
pub(super) struct AccountList {
    accounts: Vec<Account>,
}

/// An account's tokens, oldest first.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Tokens")]
pub(super) struct TokenList {
    tokens: Vec<Token>,
}

pub(super) async fn get_current_user(Caller(actor): Caller) -> Json<User> {
    Json(actor.user.clone())
}

pub(super) async fn set_preferences(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(preferences): JsonBody<Preferences>,
) -> ApiResult<NoContent> {
    state.accounts.set_language(&actor, preferences.language).await?;
    Ok(NoContent)
}

pub(super) async fn change_password(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(request): JsonBody<PasswordChange>,
) -> ApiResult<NoContent> {
    run_uncancellable(async move { state.accounts.change_own_password(&actor, request).await }).await?;
    Ok(NoContent)
}

pub(super) async fn list_accounts(state: State, Caller(actor): Caller) -> ApiResult<Json<AccountList>> {
    let accounts = state.accounts.list_accounts(&actor).await?;
    Ok(Json(AccountList { accounts }))
}

pub(super) async fn create_account(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    JsonBody(request): JsonBody<NewAccount>,
) -> ApiResult<Created<Account>> {
    let account = accounts::create_account(&state.database, &actor, request).await?;
    Ok(Created(account))
}

pub(super) async fn get_account(
    state: State,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> ApiResult<Json<Account>> {
    let account = state.accounts.get_account(&actor, &name).await?;
    Ok(Json(account))
}

pub(super) async fn update_account(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(name): Path<String>,
    JsonBody(change): JsonBody<AccountChange>,
) -> ApiResult<Json<Account>> {
    let account = run_uncancellable(async move { state.accounts.update_account(&actor, &name, change).await }).await?;
    Ok(Json(account))
}

pub(super) async fn list_tokens(
    state: State,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> ApiResult<Json<TokenList>> {
    let tokens = state.accounts.list_tokens(&actor, &name).await?;
    Ok(Json(TokenList { tokens }))
}

pub(super) async fn issue_token(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path(name): Path<String>,
    JsonBody(request): JsonBody<NewToken>,
) -> ApiResult<Created<Token>> {
    let token = accounts::issue_token(&state.database, &actor, &name, &request.label).await?;
    Ok(Created(token))
}

pub(super) async fn revoke_token(
    state: State,
    ActiveCaller(actor): ActiveCaller,
    Path((name, token_id)): Path<(String, i32)>,
) -> ApiResult<NoContent> {
    run_uncancellable(async move { state.accounts.revoke_token(&actor, &name, token_id).await }).await?;
    Ok(NoContent)
}
