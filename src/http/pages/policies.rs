//! The pages on which agents find, create and edit policies.

use app::pages::{
    PolicyPageData, render_drafts_page, render_new_policy_page, render_policy_list_page, render_policy_page,
};
use axum::response::Html;
use domain::{
    api::{AttachmentPanel, PolicyState, SearchFilter},
    values::PolicyNumber,
};
use serde::Deserialize;
use uuid::Uuid;

use super::layout::{PageResult, PageUser};
use crate::{
    error::Result,
    http::{
        app_state::State,
        extract::{Path, Query},
    },
    policies::ActivitySummary,
};

/// The query of a policy's page.
#[derive(Deserialize)]
pub(super) struct PolicyPageQuery {
    /// The received or returned change request that the user has come to key or to revise.
    request: Option<Uuid>,
}

pub(super) async fn show_policy_list(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(filter): Query<SearchFilter>,
) -> PageResult {
    let policies = state.search.search_policies(&actor, &filter).await?;
    Ok(Html(render_policy_list_page(layout, policies)))
}

pub(super) async fn show_new_policy_form(PageUser(_, layout): PageUser) -> Html<String> {
    Html(render_new_policy_page(layout))
}

/// It has two rounds of concurrent queries. For a policy with no activity, the second reads only its endorsements.
pub(super) async fn show_policy(
    state: State,
    PageUser(actor, layout): PageUser,
    Path(number): Path<PolicyNumber>,
    Query(query): Query<PolicyPageQuery>,
) -> PageResult {
    let language = layout.language;
    let now = actor.get_local_time(&state.clock);
    let policy_keys = [number.to_key()];
    let ((policy, summary), lock_states, approval_rules) = tokio::try_join!(
        state.policies.read_policy_with_activity(&number, language, now),
        state.locks.load_lock_states(&policy_keys),
        state.changes.get_approval_rules(),
    )?;

    // The history ends with the endorsement that `policy` shows, even if another has committed since.
    let number = &policy.number;
    let latest_number = policy.latest_endorsement_number;
    let (requests, activity, attachments) = tokio::try_join!(
        state.live.list_open_requests(number, summary),
        state
            .timeline
            .load_policy_activity(number, latest_number, summary.version, language),
        load_attachments(&state, number, summary),
    )?;
    let policy_state = PolicyState {
        activity_version: summary.version,
        requests,
        ..lock_states.to_policy_state(number, latest_number)
    };
    let data = PolicyPageData {
        state: policy_state.filter_for_user(&actor.user.name),
        policy,
        approval_rules,
        request_id: query.request,
        can_force_release: state.locks.authorize_forced_release(&actor).is_ok(),
        activity,
        attachments,
    };
    Ok(Html(render_policy_page(layout, data)))
}

async fn load_attachments(state: &State, number: &PolicyNumber, summary: ActivitySummary) -> Result<AttachmentPanel> {
    if summary.version == 0 {
        return Ok(AttachmentPanel::new_empty(number.clone()));
    }
    state.attachments.load_panel(number, None).await
}

pub(super) async fn show_drafts(state: State, PageUser(actor, layout): PageUser) -> PageResult {
    let drafts = state.drafts.list_user_drafts(&actor).await?;
    Ok(Html(render_drafts_page(layout, drafts)))
}
