//! The page with a policy's full timeline.

use domain::{api::TimelinePage, i18n::Language, policy::Policy};
use leptos::prelude::*;

use super::entries::render_entries;
use crate::{
    browser::url::encode_url_component,
    pages::{
        fragments::{render_fragment, render_live_fragment},
        layout::PageLayout,
        page_parts::render_page_title,
    },
};

/// Returns the page with the entries of `page`, which begins at the cursor `after`. That is empty for the first page.
pub fn render_timeline_page(layout: PageLayout, policy: &Policy, page: &TimelinePage, after: &str) -> String {
    let language = layout.language;
    let owner_name = policy.sections.basic.data.owner.name.as_str();
    let title = [language.timeline_title(), policy.number.as_str(), owner_name].join(" · ");
    layout.render_page_with_forms(&title, || {
        let path = policy.number.to_url_path();
        let url = format!("{path}/timeline/fragment?after={}", encode_url_component(after));
        let back_link = view! { <a class="button align-end" href=path>{language.back_to_policy()}</a> };
        view! {
            {render_page_title(title.clone(), back_link)}
            {render_live_fragment(url, render_timeline_card(policy, page, after, language))}
        }
        .into_any()
    })
}

/// Returns the HTML of the live part of [`render_timeline_page`].
pub fn render_timeline_fragment(policy: &Policy, page: &TimelinePage, after: &str, language: Language) -> String {
    render_fragment(|| render_timeline_card(policy, page, after, language))
}

fn render_timeline_card(policy: &Policy, page: &TimelinePage, after: &str, language: Language) -> AnyView {
    let path = format!("{}/timeline", policy.number.to_url_path());
    let earlier_link = page.next.as_ref().map(|cursor| {
        let url = format!("{path}?after={cursor}");
        view! { <a class="button align-end" href=url>{language.timeline_earlier()}</a> }.into_any()
    });
    let latest_link =
        (!after.is_empty()).then(|| view! { <a class="button" href=path>{language.timeline_latest()}</a> }.into_any());
    view! {
        <section class="card" aria-label=language.timeline_title()>
            {render_entries(policy, &page.entries, usize::MAX, language)}
            <footer>{latest_link}{earlier_link}</footer>
        </section>
    }
    .into_any()
}
