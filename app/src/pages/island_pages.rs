//! The pages whose content is one island.

use domain::api::{Board, PolicyPage};
use leptos::prelude::*;

use super::{layout::PageLayout, page_parts::render_page_title};
use crate::islands::{board::LiveBoard, new_policy::NewPolicy, search::policy_list::PolicyList};

/// Returns the list of policies. `initial_page` is the result of the default search.
pub fn render_policy_list_page(layout: PageLayout, initial_page: PolicyPage) -> String {
    let island_props = layout.to_island_props();
    let language = layout.language;
    layout.render_page(language.policies(), || {
        let create_link = view! { <a class="button primary align-end" href="/new-policy">{language.new_policy()}</a> };
        view! {
            {render_page_title(language.policies(), create_link)}
            <PolicyList island_props initial_page />
        }
        .into_any()
    })
}

/// Returns the page that creates a policy.
pub fn render_new_policy_page(layout: PageLayout) -> String {
    let island_props = layout.to_island_props();
    let title = layout.language.new_policy();
    layout.render_page(title, || {
        view! {
            <header class="title"><h1>{title}</h1></header>
            <NewPolicy island_props />
        }
        .into_any()
    })
}

/// Returns the board of locks. Each lock has a button that forces its release if `can_force_release` is true.
pub fn render_board_page(layout: PageLayout, initial_board: Board, can_force_release: bool) -> String {
    let island_props = layout.to_island_props();
    let title = layout.language.current_locks();
    layout.render_page(title, || {
        view! { <LiveBoard island_props initial_board can_force_release /> }.into_any()
    })
}
