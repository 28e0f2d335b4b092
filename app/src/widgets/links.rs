//! Text links, and the compact list of links to policies.

use domain::{api::PolicySummary, i18n::Language, values::PolicyNumber};
use leptos::prelude::*;

use super::badge::render_status_badge;

/// Renders a text link to `url`.
pub fn render_link(url: String, text: impl Into<String>) -> AnyView {
    view! { <a class="link" href=url>{text.into()}</a> }.into_any()
}

/// Renders `number` as a link to the policy's page.
pub fn render_policy_link(number: &PolicyNumber) -> AnyView {
    render_link(number.to_url_path(), number.to_string())
}

/// Renders a list with a link to each of `policies`, which shows its parties, status, number and plan.
pub fn render_policy_links(policies: &[PolicySummary], language: Language) -> AnyView {
    let items: Vec<AnyView> = policies
        .iter()
        .map(|policy| render_policy_item(policy, language))
        .collect();
    view! { <ul class="policy-links">{items}</ul> }.into_any()
}

fn render_policy_item(policy: &PolicySummary, language: Language) -> AnyView {
    let mut names = vec![policy.owner.as_str(), &policy.insured];
    names.dedup();
    view! {
        <li>
            <a href=policy.number.to_url_path()>
                <span class="row">
                    <b>{names.join(language.list_separator())}</b>
                    {render_status_badge(policy.status, language)}
                </span>
                <small class="muted">{[policy.number.as_str(), &policy.plan].join(" · ")}</small>
            </a>
        </li>
    }
    .into_any()
}
