//! The navigation bar.

use domain::{
    api::{Permission, User},
    i18n::Language,
};
use leptos::prelude::*;

use crate::{
    browser::island_context::IslandProps,
    islands::{search::quick_search::QuickSearch, work_count::WorkCount},
    widgets::render_avatar,
};

/// Renders the bar. Without a `user`, it has only the product's name and the language button.
pub(super) fn render_navigation(user: Option<&User>, current_path: &str, island_props: IslandProps) -> AnyView {
    let language = island_props.language;
    let other_language = language.get_alternative();
    let work_link = user.map(|_| render_work_link(current_path, island_props.clone()));
    let links = user.map(|user| render_page_links(user, current_path, language));
    // The list of policies has its own search box.
    let has_search = user.is_some() && current_path != "/policies";
    let search = has_search.then(|| view! { <QuickSearch island_props /> });
    let account_menu = user.map(|user| render_account_menu(user, language));
    view! {
        <nav>
            <a class="skip-link button" href="#content">{language.skip_to_content()}</a>
            <a class="product-name" href="/">{language.product()}</a>
            {work_link}
            {links}
            {search}
            <form class="language" method="post" action="/language">
                <input type="hidden" name="next" value=current_path.to_owned() />
                <button name="language" value=other_language.tag() lang=other_language.tag()>
                    {other_language.own_name()}
                </button>
            </form>
            {account_menu}
        </nav>
    }
    .into_any()
}

/// Renders the link to the home page, with the live count of the user's work.
fn render_work_link(current_path: &str, island_props: IslandProps) -> AnyView {
    let label = island_props.language.my_work();
    let aria_current = matches!(get_first_segment(current_path), Some("" | "work")).then_some("page");
    view! { <a class="work-link" href="/work" aria-current=aria_current>{label}<WorkCount island_props /></a> }
        .into_any()
}

/// Renders a link to each other page that `user` has the permission for.
fn render_page_links(user: &User, current_path: &str, language: Language) -> Vec<AnyView> {
    let pages = [
        ("/policies", language.policies(), None),
        ("/drafts", language.my_drafts(), None),
        ("/backlog", language.backlog(), Some(Permission::ManageWork)),
        ("/board", language.board(), Some(Permission::ViewBoard)),
        ("/insights", language.insights(), Some(Permission::ViewInsights)),
        ("/audit", language.audit_trail(), Some(Permission::ViewAuditTrail)),
        ("/transfers", language.transfers(), Some(Permission::Export)),
        ("/accounts", language.accounts(), Some(Permission::ManageAccounts)),
        (
            "/settings/approval-rules",
            language.settings(),
            Some(Permission::ManageSettings),
        ),
    ];
    let mut links = Vec::new();
    for (path, label, required_permission) in pages {
        if required_permission.is_none_or(|permission| user.role.has_permission(permission)) {
            let aria_current = (get_first_segment(current_path) == get_first_segment(path)).then_some("page");
            links.push(view! { <a href=path aria-current=aria_current>{label}</a> }.into_any());
        }
    }
    links
}

fn get_first_segment(path: &str) -> Option<&str> {
    path.split(['/', '?']).nth(1)
}

fn render_account_menu(user: &User, language: Language) -> AnyView {
    view! {
        <details class="account">
            <summary>
                {render_avatar(&user.full_name)}
                <span class="visually-hidden">{user.full_name.clone()}</span>
            </summary>
            <form class="card" method="post" action="/sign-out">
                <b>{user.full_name.clone()}</b>
                <small class="muted">{user.role.label(language)}</small>
                <a class="button" href="/account">{language.my_account()}</a>
                <button>{language.sign_out()}</button>
            </form>
        </details>
    }
    .into_any()
}
