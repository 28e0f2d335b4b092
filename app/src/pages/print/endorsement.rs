//! One endorsement, as a document to sign.

use chrono::NaiveDate;
use domain::{
    api::{Endorsement, MaskedPolicy},
    i18n::Language,
    policy::{Policy, PremiumChange},
    values::Currency,
};
use leptos::prelude::*;

use super::toolbar::{render_link_button, render_toolbar};
use crate::{
    browser::island_context::IslandProps,
    components::timeline::render_reversed_badge,
    islands::{reversal::ReversalButton, static_page_islands::PrintButton},
    pages::{
        layout::PageLayout,
        page_parts::{render_local_time, render_plain_table},
    },
    widgets::render_description_item,
};

/// Returns the page of `endorsement`. `policy` is the state that this endorsement produced.
pub fn render_endorsement_page(layout: PageLayout, policy: MaskedPolicy, endorsement: Endorsement) -> String {
    let language = layout.language;
    let island_props = layout.to_island_props();
    let heading = language.endorsement_title(endorsement.number);
    let title = [&heading, policy.number.as_str()].join(" · ");
    layout.render_page(&title, || {
        let actions = render_actions(island_props, &policy, &endorsement);
        let mut subtitle = vec![endorsement.format_subject(language)];
        if let Some(reversed_number) = endorsement.reverses {
            subtitle.push(language.reverses(reversed_number));
        }
        view! {
            {render_toolbar(&policy.number, actions, language)}
            <article class="print-document">
                <header>
                    <h1>{heading}</h1>
                    <p class="muted">{subtitle.join(" · ")}</p>
                    {render_reversed_badge(&policy.number, &endorsement, language)}
                </header>
                <dl>{render_details(&policy, &endorsement, language)}</dl>
                {render_changes(&endorsement, language)}
                <footer class="signatures">
                    <span>{language.owner_signature()}</span>
                    <span>{language.insurer_signature()}</span>
                </footer>
            </article>
        }
        .into_any()
    })
}

/// Renders the links to the policy before and after `endorsement`, and the reverse and print buttons. A change of
/// status, and an endorsement that is already reversed, have no reverse button.
fn render_actions(island_props: IslandProps, policy: &Policy, endorsement: &Endorsement) -> AnyView {
    let language = island_props.language;
    let endorsement_number = endorsement.number;
    let build_summary_url = |number: i32| format!("{}/summary?endorsement={number}", policy.number.to_url_path());
    let is_reversible = endorsement.status.is_none() && endorsement.reversed_by.is_none();
    let reversal_button = is_reversible.then(|| {
        let policy_number = policy.number.clone();
        let currency = policy.currency;
        view! { <ReversalButton island_props policy_number endorsement_number currency /> }
    });
    view! {
        {render_link_button(build_summary_url(endorsement_number - 1), language.policy_before())}
        {render_link_button(build_summary_url(endorsement_number), language.policy_after())}
        {reversal_button}
        <PrintButton language />
    }
    .into_any()
}

fn render_details(policy: &Policy, endorsement: &Endorsement, language: Language) -> Vec<AnyView> {
    let render_item = |label: &'static str, text: String| render_description_item("", label, text.into_any());
    let basic = &policy.sections.basic.data;
    let recorded_at = render_local_time(endorsement.created_at, language);
    let mut items = vec![
        render_item(language.policy_number(), policy.number.to_string()),
        render_item(language.owner(), basic.owner.name.clone()),
        render_item(language.insured(), basic.get_insured().name.clone()),
        render_item(language.effective_on(), language.format_date(endorsement.effective_on)),
        render_item(language.recorded_by(), endorsement.author_name.clone()),
        render_description_item("", language.recorded_at(), recorded_at),
    ];
    if let Some(approver_name) = endorsement.approved_by_name.clone() {
        items.push(render_item(language.endorsement_approver(), approver_name));
    }
    for (label, text) in list_premium_items(endorsement, policy.currency, language) {
        items.push(render_item(label, text));
    }
    let consenters = list_consenters(policy, endorsement, language);
    if !consenters.is_empty() {
        let names = consenters.join(language.list_separator());
        items.push(render_item(language.consents(), names));
    }
    if let Some(reason) = endorsement.reason.clone() {
        items.push(render_description_item("wide", language.reason(), reason.into_any()));
    }
    items
}

/// Returns the label and the text of each figure that `endorsement` prints about the premium.
fn list_premium_items(
    endorsement: &Endorsement,
    currency: Currency,
    language: Language,
) -> Vec<(&'static str, String)> {
    let Some(premium) = endorsement.premium else {
        let difference = endorsement.premium_difference.format_signed(currency);
        return vec![(language.premium_difference(), difference)];
    };
    list_premium_figures(premium, endorsement.effective_on, currency, language)
}

/// Returns the label and the text of each figure of `premium`, for a change that takes effect on `effective_on`.
pub(in crate::pages) fn list_premium_figures(
    premium: PremiumChange,
    effective_on: NaiveDate,
    currency: Currency,
    language: Language,
) -> Vec<(&'static str, String)> {
    let before = premium.before.format_amount(currency, language);
    let mut after = premium.after.format_amount(currency, language);
    if premium.on > effective_on {
        after = language.with_remark(after, language.premium_from(language.format_date(premium.on)));
    }
    let annualized_difference = premium.annualized_difference.format_signed(currency);
    vec![
        (language.premium_before(), before),
        (language.premium_after(), after),
        (language.annualized_difference(), annualized_difference),
    ]
}

/// Returns the names of those who consented to `endorsement`: the insured first, and then the beneficiaries.
fn list_consenters(policy: &Policy, endorsement: &Endorsement, language: Language) -> Vec<String> {
    let mut names = Vec::new();
    if endorsement.insured_consent {
        let current_insured = &policy.sections.basic.data.get_insured().name;
        let name = endorsement.consenting_insured.as_ref().unwrap_or(current_insured);
        names.push(language.with_remark(name, language.insured()));
    }
    names.extend(endorsement.consenting_names.iter().cloned());
    names
}

fn render_changes(endorsement: &Endorsement, language: Language) -> AnyView {
    let titles = [language.item_changed(), language.before(), language.after()];
    let rows = endorsement.format_changes(language).into_iter().map(|change| {
        vec![
            change.subject.into_any(),
            change.before.into_any(),
            change.after.into_any(),
        ]
    });
    render_plain_table(&titles, rows)
}
