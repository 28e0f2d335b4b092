//! The pages of the work queue: My work, and the backlog with its reassignment form.

use app::pages::{ReassignmentAttempt, render_backlog_page, render_my_work_fragment, render_my_work_page};
use axum::response::Html;
use domain::api::{BacklogFilter, MyWorkFilter, NO_ASSIGNEE, Reassignment, ReassignmentItem};

use super::{
    layout::{PageResult, PageUser},
    validation::separate_field_errors,
};
use crate::{
    error::{Result, ServiceError},
    http::{
        app_state::State,
        extract::{Caller, Form, Query, RequestLanguage},
    },
    infra::cursor::decode_cursor,
};

pub(super) async fn show_my_work(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(query): Query<MyWorkQuery>,
) -> PageResult {
    let filter = MyWorkFilter { limit: query.limit };
    let work = state.work.load_my_work(&actor, &filter, layout.language).await?;
    Ok(Html(render_my_work_page(layout, work, filter)))
}

/// The query of the home page. Unlike the API's, it ignores other parameters, which a portal may add to a link.
#[derive(serde::Deserialize)]
pub(super) struct MyWorkQuery {
    limit: Option<usize>,
}

/// A refresh is not input, so it doesn't restart the session's idle timeout.
pub(super) async fn show_my_work_fragment(
    state: State,
    Caller(actor): Caller,
    RequestLanguage(language): RequestLanguage,
    Query(filter): Query<MyWorkFilter>,
) -> PageResult {
    let work = state.work.load_my_work(&actor, &filter, language).await?;
    Ok(Html(render_my_work_fragment(&work, state.clock.now(), language)))
}

pub(super) async fn show_backlog(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(filter): Query<BacklogFilter>,
) -> PageResult {
    let backlog = state.work.load_backlog(&actor, &filter, layout.language).await?;
    Ok(Html(render_backlog_page(layout, filter, backlog, None)))
}

/// Responds with the backlog and each item's outcome. A repeated submission changes nothing more.
pub(super) async fn submit_reassignment_form(
    state: State,
    PageUser(actor, layout): PageUser,
    Query(filter): Query<BacklogFilter>,
    Form(fields): Form<Vec<(String, String)>>,
) -> PageResult {
    let reassignment = parse_reassignment(&fields)?;
    let result = state.work.reassign_work(&actor, &reassignment).await;
    let attempt = ReassignmentAttempt {
        item_ids: reassignment.items.iter().map(|item| item.id).collect(),
        result: separate_field_errors(result, layout.language)?,
    };
    let backlog = state.work.load_backlog(&actor, &filter, layout.language).await?;
    Ok(Html(render_backlog_page(layout, filter, backlog, Some(attempt))))
}

/// Returns the reassignment that the form's `action` asks for. Fails if an item's value is malformed.
fn parse_reassignment(fields: &[(String, String)]) -> Result<Reassignment> {
    let get_value = |expected_name: &str| {
        let field = fields.iter().find(|(name, _)| name == expected_name);
        field.map_or("", |(_, value)| value.as_str())
    };
    let (item_field, assignee) = match get_value("action") {
        "shown" => ("shown", get_value("assignee")),
        "unassign" => ("item", NO_ASSIGNEE),
        _ => ("item", get_value("assignee")),
    };
    let mut items = Vec::new();
    for (_, value) in fields.iter().filter(|(name, _)| name == item_field) {
        let Some((id, stamp)) = decode_cursor(value, '_') else {
            return Err(ServiceError::malformed_field(item_field, "expected an id and a stamp"));
        };
        items.push(ReassignmentItem { id, stamp: Some(stamp) });
    }
    Ok(Reassignment {
        assignee: assignee.to_owned(),
        items,
    })
}
