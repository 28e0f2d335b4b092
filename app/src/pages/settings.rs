//! What the settings pages share.

use domain::i18n::Language;
use leptos::prelude::*;

use super::page_parts::render_page_title;

/// Renders the heading, with a link to each settings page. `current_path` is the path of the one that is shown.
pub(super) fn render_settings_title(current_path: &str, language: Language) -> AnyView {
    let pages = [
        ("/settings/approval-rules", language.settings_approval_rules()),
        ("/settings/calendar", language.working_calendar()),
    ];
    let links = pages.map(|(path, label)| {
        let aria_current = (path == current_path).then_some("page");
        view! { <a class="button" href=path aria-current=aria_current>{label}</a> }
    });
    let tabs = view! { <div class="row align-end periods" role="group" aria-label=language.settings()>{links}</div> };
    render_page_title(language.settings(), tabs)
}
