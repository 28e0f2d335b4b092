//! The card with the same customer's other policies.

use domain::api::{PolicyPage, SearchFilter};
use leptos::{prelude::*, task::spawn_local};

use super::controller::PolicyController;
use crate::{
    browser::api,
    widgets::{render_card, render_policy_links, render_reactive_view},
};

/// Renders the card, unless there is no other policy. It searches again whenever the basic section changes.
pub(super) fn render_other_policies(controller: PolicyController) -> AnyView {
    let language = controller.context.language;
    let result = RwSignal::new(PolicyPage::default());
    let basic_version = Memo::new(move |_| controller.policy.read().sections.basic.version);
    Effect::new(move || {
        // `track` would not compute the memo, which would then have no source to notify it.
        basic_version.get();
        let filter = SearchFilter {
            customer_of: Some(controller.policy.read_untracked().number.clone()),
            ..SearchFilter::default()
        };
        let request = api::build_post("/searches".to_owned(), &filter);
        spawn_local(async move {
            if let Ok(page) = request.fetch_json(language).await {
                result.set(page);
            }
        });
    });
    render_reactive_view(move || {
        let PolicyPage { policies, next } = &*result.read();
        if policies.is_empty() {
            return None;
        }
        let footer = next
            .is_some()
            .then(|| view! { <footer class="muted">{language.found_more(policies.len())}</footer> }.into_any());
        let contents = view! { {render_policy_links(policies, language)}{footer} };
        Some(render_card(language.other_policies(), contents.into_any()))
    })
}
