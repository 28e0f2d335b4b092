//! The HTML document around every page's content.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use domain::{api::User, i18n::Language};
use hydration_context::SsrSharedContext;
use leptos::prelude::*;

use super::navigation::render_navigation;
use crate::{browser::island_context::IslandProps, islands::api_form::ApiForms};

/// The request's data that every page needs.
pub struct PageLayout {
    pub language: Language,
    /// `None` if nobody is signed in.
    pub user: Option<User>,
    /// The request's path and query string.
    pub current_path: String,
    /// The hash in the assets' URLs.
    pub build: &'static str,
    pub now: DateTime<Utc>,
}

impl PageLayout {
    /// Returns the props for this page's islands. Without a user, the username is empty and the role is the default.
    pub(super) fn to_island_props(&self) -> IslandProps {
        IslandProps {
            language: self.language,
            username: self.user.as_ref().map_or_default(|user| user.name.clone()),
            role: self.user.as_ref().map_or_default(|user| user.role),
            rendered_at: self.now,
            build: self.build.to_owned(),
        }
    }

    /// Returns the document as [`Self::render_page`] does, with the island that submits its API forms.
    pub(super) fn render_page_with_forms(self, title: &str, render_content: impl FnOnce() -> AnyView) -> String {
        let island_props = self.to_island_props();
        self.render_page(title, || {
            view! { {render_content()}<ApiForms island_props /> }.into_any()
        })
    }

    /// Returns the document. `render_content` runs under a reactive owner that is disposed afterwards, so islands must
    /// be created inside it.
    pub(super) fn render_page(self, title: &str, render_content: impl FnOnce() -> AnyView) -> String {
        let language = self.language;
        let build_asset_url = |name: &str| format!("/assets/{}/{name}", self.build);
        // With `erase_components`, Leptos ends an element's children with a `<!>` marker, which a `<title>` shows as
        // text. So the title has no children, and `to_html` escapes it.
        let escaped_title = [title, language.product()].join(" · ").to_html();
        // An island with children panics if there is no shared context.
        let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
        let html = owner.with(|| {
            view! {
                <!DOCTYPE html>
                <html lang=language.tag()>
                    <head>
                        <meta charset="utf-8" />
                        <meta name="viewport" content="width=device-width, initial-scale=1" />
                        <title inner_html=escaped_title></title>
                        <link rel="icon" href=build_asset_url("icon.svg") />
                        <link rel="stylesheet" href=build_asset_url("app.css") />
                        <link rel="modulepreload" href=build_asset_url("app.js") />
                        <link rel="preload" href=build_asset_url("app_bg.wasm") r#as="fetch" crossorigin="anonymous" />
                        <script type="module" src=build_asset_url("start.js")></script>
                    </head>
                    <body>
                        // The stylesheet hides this in a supported browser.
                        <p class="unsupported-browser" role="alert">{language.unsupported_browser()}</p>
                        {render_navigation(self.user.as_ref(), &self.current_path, self.to_island_props())}
                        <main id="content">{render_content()}</main>
                    </body>
                </html>
            }
            .to_html()
        });
        owner.unset_with_forced_cleanup();
        html
    }
}
