//! The admin's list of accounts, one account, and the user's own account.

use chrono::{DateTime, Utc};
use domain::{
    api::{Account, Backlog, Role, Token},
    i18n::Language,
};
use leptos::prelude::*;

use super::{
    controls::{
        OnSuccess, render_api_form, render_confirmed_button, render_hidden_field, render_input, render_patch_form,
        render_select_field, render_submit_button,
    },
    layout::PageLayout,
    page_parts::{render_local_time, render_page_title, render_plain_table},
    work::render_open_work_card,
};
use crate::{
    browser::url::encode_url_component,
    islands::tokens::TokenList,
    widgets::{Tone, render_alert, render_alert_with_action, render_avatar, render_badge, render_card, render_link},
};

/// Returns the page that lists `accounts`, with the form that adds one.
pub fn render_accounts_page(layout: PageLayout, accounts: Vec<Account>) -> String {
    let language = layout.language;
    layout.render_page_with_forms(language.accounts(), || {
        let reference_link = view! { <a class="link align-end" href="/api-reference">{language.api_reference()}</a> };
        vec![
            render_page_title(language.accounts(), reference_link),
            render_add_account_card(language),
            view! { <section class="card">{render_account_table(&accounts, language)}</section> }.into_any(),
        ]
        .into_any()
    })
}

/// Returns the page that changes `account` and its `tokens`. `token_deadline` is when the tokens of a single sign-on
/// account are suspended unless it signs in. `open_work` is the part of the backlog that is assigned to it.
pub fn render_account_page(
    layout: PageLayout,
    account: Account,
    tokens: Vec<Token>,
    token_deadline: Option<DateTime<Utc>>,
    open_work: Backlog,
) -> String {
    let language = layout.language;
    let now = layout.now;
    let island_props = layout.to_island_props();
    layout.render_page_with_forms(&account.user.full_name, || {
        let title = language.with_remark(&account.user.full_name, &account.user.name);
        let badges = render_account_badges(&account, language);
        let disable_form = render_disable_form(&account, language);
        let mut parts = vec![render_page_title(title, (badges, disable_form))];
        parts.extend(render_open_work_card(&account, &open_work, now, language));
        if account.single_sign_on {
            parts.push(render_provider_card(&account, language));
        } else {
            parts.push(render_profile_card(&account, language));
            parts.push(render_password_reset_card(&account, language));
        }
        let deadline_alert = token_deadline.map(|deadline| render_token_deadline(deadline, now, language));
        let tokens_path = format!("{}/tokens", build_account_path(&account));
        let token_list = view! { <TokenList island_props tokens_path initial_tokens=tokens /> };
        parts.push(render_card(language.tokens(), (deadline_alert, token_list).into_any()));
        parts.into_any()
    })
}

/// Returns the page on which the user of `account` changes their password and their language.
pub fn render_own_account_page(layout: PageLayout, account: Account) -> String {
    let language = layout.language;
    layout.render_page_with_forms(language.my_account(), || {
        let names = language.with_remark(&account.user.full_name, &account.user.name);
        let password_card = if account.single_sign_on {
            render_provider_card(&account, language)
        } else {
            render_password_change_card(language)
        };
        vec![
            render_page_title(language.my_account(), view! { <span class="muted">{names}</span> }),
            password_card,
            render_language_card(language),
        ]
        .into_any()
    })
}

/// Returns the path of the account's page, which is also its path in the API.
fn build_account_path(account: &Account) -> String {
    format!("/accounts/{}", encode_url_component(&account.user.name))
}

fn render_account_badges(account: &Account, language: Language) -> Vec<AnyView> {
    let mut badges = Vec::new();
    if account.disabled {
        badges.push(render_badge(Tone::Warning, language.event_disabled()));
    } else {
        badges.push(render_badge(Tone::Success, language.active()));
    }
    if account.single_sign_on {
        badges.push(render_badge(Tone::Neutral, language.single_sign_on()));
    }
    badges
}

fn render_add_account_card(language: Language) -> AnyView {
    let controls = vec![
        render_input(language.account_name(), "name", "text", ""),
        render_input(language.full_name(), "full_name", "text", ""),
        render_select_field(language.user_role(), "role", Role::list_options(language), ""),
        render_input(language.password(), "password", "password", ""),
        render_submit_button("primary", language.add(), None),
    ];
    let form = render_api_form("inline", "POST /accounts".to_owned(), OnSuccess::Reload, controls);
    render_card(language.add_account(), form)
}

fn render_account_table(accounts: &[Account], language: Language) -> AnyView {
    let titles = [
        language.account_name(),
        language.full_name(),
        language.user_role(),
        language.status(),
    ];
    let rows = accounts.iter().map(|account| {
        let user = &account.user;
        vec![
            render_link(build_account_path(account), &user.name),
            view! { <span class="row">{render_avatar(&user.full_name)}{user.full_name.clone()}</span> }.into_any(),
            user.role.label(language).into_any(),
            render_account_badges(account, language).into_any(),
        ]
    });
    render_plain_table(&titles, rows)
}

/// Renders the button that disables `account`, or that enables it if it is disabled.
fn render_disable_form(account: &Account, language: Language) -> AnyView {
    let button = if account.disabled {
        render_submit_button("", language.enable(), Some(("disabled", false)))
    } else {
        let warning = language.disable_text(&account.user.full_name);
        render_confirmed_button(language.disable_ellipsis(), warning, Some(("disabled", true)))
    };
    let path = build_account_path(account);
    render_patch_form("row align-end", &path, account.version, OnSuccess::Reload, vec![button])
}

fn render_profile_card(account: &Account, language: Language) -> AnyView {
    let roles = Role::list_options(language);
    let controls = vec![
        render_input(language.full_name(), "full_name", "text", &account.user.full_name),
        render_select_field(language.user_role(), "role", roles, account.user.role.code()),
        render_submit_button("primary", language.save(), None),
    ];
    let path = build_account_path(account);
    let form = render_patch_form("inline", &path, account.version, OnSuccess::Reload, controls);
    render_card(language.account(), form)
}

fn render_password_reset_card(account: &Account, language: Language) -> AnyView {
    let controls = vec![
        render_input(language.new_password(), "password", "password", ""),
        render_submit_button("", language.reset_password(), None),
    ];
    let path = build_account_path(account);
    let on_success = OnSuccess::ShowMessage(language.password_changed());
    let form = render_patch_form("inline", &path, account.version, on_success, controls);
    render_card(language.reset_password(), form)
}

/// Renders the card that replaces the forms of an account that the identity provider manages.
fn render_provider_card(account: &Account, language: Language) -> AnyView {
    let explanation = view! { <p class="padded">{language.managed_by_provider()}</p> };
    render_card(account.user.role.label(language), explanation.into_any())
}

fn render_token_deadline(deadline: DateTime<Utc>, now: DateTime<Utc>, language: Language) -> AnyView {
    if deadline < now {
        return render_alert(Tone::Warning, language.tokens_suspended());
    }
    let deadline = render_local_time(deadline, language);
    render_alert_with_action(Tone::Info, language.tokens_valid_until(), Some(deadline))
}

fn render_password_change_card(language: Language) -> AnyView {
    let controls = vec![
        render_input(language.current_password(), "current_password", "password", ""),
        render_input(language.new_password(), "password", "password", ""),
        render_submit_button("primary", language.change_password(), None),
    ];
    let on_success = OnSuccess::ShowMessage(language.password_changed());
    let form = render_api_form("inline", "PUT /me/password".to_owned(), on_success, controls);
    render_card(language.password(), form)
}

fn render_language_card(language: Language) -> AnyView {
    let options = [Language::English, Language::Chinese].map(|option| (option.tag(), option.own_name()));
    let form = view! {
        <form class="inline" method="post" action="/language">
            {render_hidden_field("next", "/account")}
            {render_select_field(language.language(), "language", options, language.tag())}
            <button>{language.save()}</button>
        </form>
    };
    render_card(language.language(), form.into_any())
}
