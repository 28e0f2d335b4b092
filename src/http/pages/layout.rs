//! The data of the layout that every page shares.

use std::sync::Arc;

use app::pages::PageLayout;
use axum::{
    extract::FromRequestParts,
    http::{Uri, request::Parts},
    response::Html,
};
use domain::i18n::Language;

use crate::{
    actor::Actor,
    clock::Clock,
    http::{
        app_state::AppState,
        assets::BUILD,
        error::{ApiError, ApiResult},
        extract::{ActiveCaller, negotiate_language},
    },
};

/// The path of My work.
pub(super) const HOME_PATH: &str = "/work";
const POLICY_LIST_PATH: &str = "/policies";

/// The result of a page's handler.
pub(super) type PageResult = ApiResult<Html<String>>;

/// The signed-in user, and the layout of the page that they requested. Loading a page counts as input.
pub(super) struct PageUser(pub Arc<Actor>, pub PageLayout);

impl FromRequestParts<Arc<AppState>> for PageUser {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &Arc<AppState>) -> ApiResult<Self> {
        let ActiveCaller(actor) = ActiveCaller::from_request_parts(parts, state).await?;
        let language = negotiate_language(&parts.headers);
        let layout = build_page_layout(language, Some(&actor), &parts.uri, &state.clock);
        Ok(Self(actor, layout))
    }
}

/// Returns the layout of the page at `uri`. `actor` is `None` on a page that shows no user.
pub fn build_page_layout(language: Language, actor: Option<&Actor>, uri: &Uri, clock: &Clock) -> PageLayout {
    // The list's query may be a search for an identity number, which no page may repeat.
    let current_path = match uri.path_and_query() {
        Some(path_and_query) if uri.path() != POLICY_LIST_PATH => path_and_query.as_str(),
        _ => uri.path(),
    };
    PageLayout {
        language,
        user: actor.map(|actor| actor.user.clone()),
        current_path: current_path.to_owned(),
        build: BUILD,
        now: clock.now(),
    }
}
