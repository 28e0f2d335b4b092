//! The page of one policy: its editor, and the server-rendered panels beside it.

use domain::{
    api::{AttachmentPanel, MaskedPolicy, PolicyActivity, PolicyState},
    policy::ApprovalRules,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::{
    attachments::render_attachments_panel, layout::PageLayout, notes::render_notes_panel,
    verification::render_verification_panel,
};
use crate::islands::policy::PolicyEditor;

/// Everything that the page of a policy shows.
pub struct PolicyPageData {
    pub policy: MaskedPolicy,
    /// Its locks and its open requests.
    pub state: PolicyState,
    pub approval_rules: ApprovalRules,
    /// The request to key or to revise. The editor ignores one that is not received or returned.
    pub request_id: Option<Uuid>,
    /// Whether another user's lock has a button that forces its release.
    pub can_force_release: bool,
    pub activity: PolicyActivity,
    pub attachments: AttachmentPanel,
}

/// Returns the page that shows and edits the policy in `data`.
pub fn render_policy_page(layout: PageLayout, data: PolicyPageData) -> String {
    let language = layout.language;
    let island_props = layout.to_island_props();
    let PolicyPageData {
        policy,
        state,
        approval_rules,
        request_id: request,
        can_force_release,
        activity,
        attachments,
    } = data;
    let title = format!("{} · {}", policy.sections.basic.data.owner.name, policy.number);
    layout.render_page_with_forms(&title, || {
        let log_request_url = format!("{}/change-requests/new", policy.number.to_url_path());
        let panels = view! {
            {render_verification_panel(&policy.number, language)}
            <a class="button log-request" href=log_request_url>{language.log_request_link()}</a>
            {render_notes_panel(&policy, &activity, language)}
            {render_attachments_panel(&attachments, &island_props)}
        }
        .into_any();
        view! {
            <PolicyEditor island_props policy state approval_rules request can_force_release>{panels}</PolicyEditor>
        }
        .into_any()
    })
}
