//! The search box in the navigation bar, with a dropdown of the first results.

use domain::{
    api::{PolicyPage, SearchFilter, SearchScope},
    i18n::Language,
};
use leptos::prelude::*;

use super::{search_box::SearchBox, stored_state::store_pending_query};
use crate::{
    browser::{
        dom::{add_shortcut_listener, add_window_listener, navigate_to},
        island_context::IslandProps,
    },
    widgets::{render_button, render_policy_links, render_reactive_text, render_reactive_view},
};

const MAX_RESULT_COUNT: usize = 7;

/// A search box whose dropdown is open while it has the focus. An empty query lists the recently opened policies.
#[island]
pub fn QuickSearch(island_props: IslandProps) -> impl IntoView {
    let language = island_props.language;
    let is_open = RwSignal::new(false);
    let search_box = SearchBox::new(language, PolicyPage::default());
    island_props.set_api_user();

    let on_input = Callback::new(move |()| {
        search_box.run_search(build_filter(search_box.get_query_text()));
        is_open.set(true);
    });
    Effect::new(move || add_focus_listeners(search_box, is_open, on_input));
    let on_show_all = Callback::new(move |()| {
        store_pending_query(&search_box.get_query_text());
        navigate_to("/policies");
    });

    let dropdown = render_reactive_view(move || render_dropdown(search_box, is_open, on_show_all, language));
    let announcement = render_reactive_text(move || {
        if is_result_visible(search_box, is_open) {
            search_box.describe_result()
        } else {
            String::new()
        }
    });
    let contents = view! { {dropdown}<span class="visually-hidden" role="status">{announcement}</span> };
    search_box.render_form("quick-search", on_input, on_show_all, contents.into_any())
}

fn build_filter(query: String) -> SearchFilter {
    let scope = if query.trim().is_empty() {
        SearchScope::Recent
    } else {
        SearchScope::All
    };
    SearchFilter {
        q: query,
        scope,
        limit: Some(MAX_RESULT_COUNT),
        ..SearchFilter::default()
    }
}

/// Calls `on_open` when the form gains the focus, and clears `is_open` when it loses the focus and on Esc.
fn add_focus_listeners(search_box: SearchBox, is_open: RwSignal<bool>, on_open: Callback<()>) {
    let has_focus = move || {
        let form = search_box.form_ref.get_untracked();
        form.is_some_and(|form| form.contains(document().active_element().as_deref()))
    };
    let sync_with_focus = move || match (has_focus(), is_open.get_untracked()) {
        (true, false) => on_open.run(()),
        (false, true) => is_open.set(false),
        _ => {}
    };
    sync_with_focus();
    add_window_listener(&["focusin", "click"], sync_with_focus);
    add_shortcut_listener(move |event| {
        if event.key() == "Escape" && has_focus() {
            event.prevent_default();
            if let Some(input) = search_box.input_ref.get_untracked() {
                _ = input.focus();
            }
            is_open.set(false);
        }
    });
}

/// Returns true if the dropdown is open and a response has arrived. Only the initial result has no `limit`.
fn is_result_visible(search_box: SearchBox, is_open: RwSignal<bool>) -> bool {
    is_open.get() && search_box.result.read().filter.limit.is_some()
}

fn render_dropdown(
    search_box: SearchBox,
    is_open: RwSignal<bool>,
    on_show_all: Callback<()>,
    language: Language,
) -> Option<AnyView> {
    let result = search_box.result.read();
    let heading = match result.filter.scope {
        SearchScope::Recent if result.page.policies.is_empty() => return None,
        SearchScope::Recent => language.recently_opened().to_owned(),
        _ => search_box.describe_result(),
    };
    if !is_result_visible(search_box, is_open) {
        return None;
    }
    let has_more = result.page.next.is_some() && result.filter.scope == SearchScope::All;
    let show_all_button = has_more.then(|| render_button("link", language.all_results(), move || on_show_all.run(())));
    let dropdown = view! {
        <div class="card search-results" tabindex="-1">
            <small class="muted">{heading}</small>
            {render_policy_links(&result.page.policies, language)}
            {show_all_button}
        </div>
    };
    Some(dropdown.into_any())
}
