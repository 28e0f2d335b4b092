//! The page of one change request: everything that an approver needs to decide it, and its author to follow it up.

mod actions;
mod change;
mod intake;
mod notices;
mod received;
mod steps;

use domain::{
    api::{AttachmentPanel, ChangeRequest, ChangeRequestDetails, MaskedPolicy, Note, Permission},
    i18n::Language,
};
use leptos::prelude::*;

pub use self::{notices::render_request_notices_fragment, received::render_received_request_page};
use super::{
    attachments::render_attachments_panel, fragments::render_live_fragment, layout::PageLayout,
    notes::render_request_notes_panel,
};
use crate::{
    browser::island_context::IslandProps,
    components::held_change::get_state_tone,
    islands::request_watcher::RequestWatcher,
    widgets::{render_badge, render_status_badge},
};

/// The path that redirects to the next request to decide. The id of the current request follows it.
const NEXT_REQUEST_PREFIX: &str = "/change-requests/next?after=";

/// Everything that the page of a change request shows.
pub struct RequestPageData {
    pub details: ChangeRequestDetails,
    pub policy: MaskedPolicy,
    /// The policy's activity version from before the other fields were read.
    pub activity_version: i32,
    pub attachments: AttachmentPanel,
    pub notes: Vec<Note>,
    /// The request from which the user moved on to this one. It is this same request if there was no other.
    pub previous: Option<ChangeRequestDetails>,
}

/// Returns the page of the change request in `data`.
pub fn render_request_page(layout: PageLayout, data: RequestPageData) -> String {
    let language = layout.language;
    let island_props = layout.to_island_props();
    let details = &data.details;
    let request = &details.request;
    let policy = &data.policy;
    let today = policy.jurisdiction.get_today(layout.now);
    let title = [&language.request_link_text(request.number), request.policy.as_str()].join(" · ");
    let notices_url = format!(
        "/change-requests/{}/notices?revision={}&state={}",
        request.id,
        request.revision,
        request.state.code()
    );
    layout.render_page_with_forms(&title, || {
        let previous_notice = data
            .previous
            .as_ref()
            .map(|previous| notices::render_previous_notice(previous, request.id, language));
        let notices = notices::render_notices(details, policy, request.revision, request.state, language);
        view! {
            <div class="change-request">
                {previous_notice}
                {render_header(&data, island_props.clone())}
                {render_live_fragment(notices_url, notices)}
                <div class="request-columns">
                    <div>
                        {change::render_change_card(request, policy, today, island_props.role, language)}
                        {actions::render_decision_card(details, language)}
                        {actions::render_author_actions(details, language)}
                        {steps::render_steps_card(&details.events, language)}
                    </div>
                    <aside>
                        {render_attachments_panel(&data.attachments, &island_props)}
                        {intake::render_intake_card(request, language)}
                        {render_request_notes_panel(&request.policy, request.id, &data.notes, language)}
                    </aside>
                </div>
            </div>
        }
        .into_any()
    })
}

fn render_header(data: &RequestPageData, island_props: IslandProps) -> AnyView {
    let language = island_props.language;
    let request = &data.details.request;
    let policy = &data.policy;
    let plan = policy
        .sections
        .coverage
        .data
        .find_base_item()
        .map_or("", |base| &base.plan);
    let subtitle = [policy.number.as_str(), &request.owner, plan].join(" · ");
    let next_link = island_props.role.has_permission(Permission::DecideRequests).then(|| {
        let url = format!("{NEXT_REQUEST_PREFIX}{}", request.id);
        render_shortcut_link(url, language.next_request(), "n")
    });
    let policy_number = policy.number.clone();
    let activity_version = data.activity_version;
    let endorsement_number = policy.latest_endorsement_number;
    view! {
        <header class="title row">
            <div>
                <div class="row">
                    <h1>{format_heading(request, language)}</h1>
                    {render_state_badge(request, language)}
                </div>
                <p class="row muted">{subtitle}{render_status_badge(policy.status, language)}</p>
            </div>
            <RequestWatcher island_props policy_number activity_version endorsement_number />
            <div class="row toolbar">
                {render_shortcut_link(policy.number.to_url_path(), language.view_request_policy(), "p")}
                {next_link}
            </div>
        </header>
    }
    .into_any()
}

/// Returns the number of `request`, followed by its change types if it has been keyed.
fn format_heading(request: &ChangeRequest, language: Language) -> String {
    let heading = language.request_link_text(request.number);
    if request.change_types.is_empty() {
        return heading;
    }
    let labels: Vec<&str> = request
        .change_types
        .iter()
        .map(|change_type| change_type.label(language))
        .collect();
    [heading, labels.join(language.list_separator())].join(" · ")
}

fn render_state_badge(request: &ChangeRequest, language: Language) -> AnyView {
    render_badge(get_state_tone(request.state), request.state.label(language))
}

fn render_shortcut_link(url: String, label: &'static str, key: &'static str) -> AnyView {
    view! { <a class="button" href=url data-shortcut=key aria-keyshortcuts=key>{label}{render_key_hint(key)}</a> }
        .into_any()
}

/// Renders the name of a shortcut's `key`. Screen readers get it from `aria-keyshortcuts` instead.
fn render_key_hint(key: &'static str) -> AnyView {
    view! { <kbd aria-hidden="true">{key}</kbd> }.into_any()
}
