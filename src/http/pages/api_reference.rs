//! The page that renders the OpenAPI document.

use std::sync::Arc;

use app::pages::render_api_reference_page;
use axum::{Extension, http::Uri, response::Html};
use serde_json::Value;

use super::layout::{PageUser, build_page_layout};
use crate::http::{app_state::State, error::ApiResult, extract::RequestLanguage};

/// It needs no session, since the document itself is public.
pub(super) async fn show_api_reference(
    state: State,
    user: ApiResult<PageUser>,
    RequestLanguage(language): RequestLanguage,
    uri: Uri,
    Extension(document): Extension<Arc<Value>>,
) -> Html<String> {
    let layout = match user {
        Ok(PageUser(_, layout)) => layout,
        Err(_) => build_page_layout(language, None, &uri, &state.clock),
    };
    Html(render_api_reference_page(layout, &document))
}
