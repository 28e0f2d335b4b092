//! An endorsement as a list item, and the links to its page. Only the server renders them.

use domain::{
    api::{Endorsement, Protection},
    i18n::Language,
    policy::Policy,
    values::PolicyNumber,
};
use leptos::prelude::*;

use super::{render_difference, render_status_change};
use crate::{
    components::held_change::render_view_request_link,
    widgets::{Tone, render_badge, render_link},
};

/// Renders `endorsement` as a timeline item, with at most `max_differences` of its differences.
pub fn render_timeline_entry(
    policy: &Policy,
    endorsement: &Endorsement,
    byline: AnyView,
    max_differences: usize,
    language: Language,
) -> AnyView {
    let mut items = Vec::new();
    for difference in endorsement.differences.iter().take(max_differences) {
        items.push(render_difference(difference, language));
    }
    if let Some(status) = endorsement.status {
        items.push(render_status_change(status, language));
    }
    let omitted_count = endorsement.differences.len().saturating_sub(max_differences);
    for remark in list_remarks(policy, endorsement, omitted_count, language) {
        items.push(view! { <li>{remark}</li> }.into_any());
    }
    if let Some(request_id) = endorsement.request {
        items.push(view! { <li>{render_view_request_link(request_id, language)}</li> }.into_any());
    }

    let link = render_endorsement_link(&policy.number, endorsement.number, language);
    let is_unlocked_save = endorsement.protection == Some(Protection::VersionCheck);
    let unlocked_badge = is_unlocked_save.then(|| render_badge(Tone::Warning, language.saved_without_lock()));
    view! {
        <li id=format!("endorsement-{}", endorsement.number)>
            {link}" "{endorsement.format_subject(language)}" "
            {render_reversed_badge(&policy.number, endorsement, language)}
            <ul>{items}</ul>
            <small class="muted">{byline}</small>" "{unlocked_badge}
        </li>
    }
    .into_any()
}

/// Returns the lines that follow an endorsement's differences.
fn list_remarks(policy: &Policy, endorsement: &Endorsement, omitted_count: usize, language: Language) -> Vec<String> {
    let mut remarks = Vec::new();
    if omitted_count > 0 {
        remarks.push(language.more_changes(omitted_count));
    }
    if let Some(premium) = endorsement.premium
        && premium.before != premium.after
    {
        remarks.push(premium.format_summary(policy.currency, language));
    }
    if let Some(reversed_number) = endorsement.reverses {
        remarks.push(language.reverses(reversed_number));
    }
    if endorsement.effective_on != policy.jurisdiction.get_today(endorsement.created_at) {
        remarks.push(language.effective(language.format_date(endorsement.effective_on)));
    }
    if let Some(reason) = &endorsement.reason {
        remarks.push(format!("“{reason}”"));
    }
    if let Some(approver_name) = &endorsement.approved_by_name {
        remarks.push(language.approved_by_user(approver_name));
    }
    remarks
}

/// Renders a link to the page of the policy's endorsement with `endorsement_number`.
pub fn render_endorsement_link(policy_number: &PolicyNumber, endorsement_number: i32, language: Language) -> AnyView {
    let path = build_endorsement_path(policy_number, endorsement_number);
    render_link(path, language.endorsement_number(endorsement_number))
}

/// Renders a badge that links to the reversal of `endorsement`, or returns `None` if it is not reversed.
pub fn render_reversed_badge(
    policy_number: &PolicyNumber,
    endorsement: &Endorsement,
    language: Language,
) -> Option<AnyView> {
    let reversal_number = endorsement.reversed_by?;
    let path = build_endorsement_path(policy_number, reversal_number);
    let badge = render_badge(Tone::Warning, language.reversed_by(reversal_number));
    Some(view! { <a href=path>{badge}</a> }.into_any())
}

fn build_endorsement_path(policy_number: &PolicyNumber, endorsement_number: i32) -> String {
    format!("{}/endorsements/{endorsement_number}", policy_number.to_url_path())
}
