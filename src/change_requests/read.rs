//! Reads and lists change requests. Each function sends one statement, however many requests it returns.

use std::collections::HashMap;

use domain::{
    api::{ChangeRequest, OpenRequest, RequestFilter, RequestPage},
    error::ValidationError,
    i18n::Language,
};
use uuid::Uuid;

use super::repository::{self, RequestCriteria};
use crate::{
    error::{Result, ServiceError, parse_optional},
    infra::{cursor::take_page, postgres::Database},
};

/// The error for an id that no request has.
pub const REQUEST_NOT_FOUND: ServiceError = ServiceError::NotFound(Language::no_such_request);

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 200;

/// Returns the request `id`, with the cause of a failure in `language`. Fails with `NotFound` if there is none.
pub async fn load_request(database: &Database, id: Uuid, language: Language) -> Result<ChangeRequest> {
    let row = repository::select_request(database, id).await?;
    Ok(row.ok_or(REQUEST_NOT_FOUND)?.into_request(language)?)
}

/// Returns the open requests of each of the policies `policy_keys` that has any, oldest first, by policy key.
pub async fn load_open_requests(
    database: &Database,
    policy_keys: &[String],
) -> Result<HashMap<String, Vec<OpenRequest>>> {
    let mut requests: HashMap<String, Vec<OpenRequest>> = HashMap::new();
    if policy_keys.is_empty() {
        return Ok(requests);
    }
    for row in repository::select_open_requests(database, policy_keys).await? {
        let (policy_key, request) = row.into_keyed_request()?;
        requests.entry(policy_key).or_default().push(request);
    }
    Ok(requests)
}

/// Returns the page of requests that `filter` selects, newest first. It is empty if the policy or the assignee does
/// not exist. Fails with `Invalid` if a field of `filter` can't be parsed.
pub async fn list_requests(database: &Database, filter: &RequestFilter, language: Language) -> Result<RequestPage> {
    let page_size = filter.limit.unwrap_or(DEFAULT_PAGE_SIZE).clamp(1, MAX_PAGE_SIZE);
    let criteria = RequestCriteria {
        state: parse_optional("state", &filter.state)?,
        policy: parse_optional("policy", &filter.policy)?,
        assignee: parse_optional("assignee", &filter.assignee)?,
        before_number: parse_cursor(&filter.after)?,
    };
    let mut rows = repository::select_request_page(database, &criteria, page_size + 1).await?;
    let next = take_page(&mut rows, page_size, |row| row.number.to_string());
    let mut requests = Vec::with_capacity(rows.len());
    for row in rows {
        requests.push(row.into_request(language)?);
    }
    Ok(RequestPage { requests, next })
}

/// Returns the pending request that the user `user_id` should decide after `previous_id`: the oldest other one that
/// they did not author, and that is not assigned to another user. If `previous_id` is still pending, later requests
/// come first, so that skipping visits each in turn.
pub async fn find_next_pending_request(
    database: &Database,
    user_id: i32,
    previous_id: Option<Uuid>,
) -> Result<Option<Uuid>> {
    Ok(repository::select_next_pending_id(database, user_id, previous_id).await?)
}

/// Returns the number of the previous page's last request. For the first page, it exceeds every request's number.
fn parse_cursor(cursor: &str) -> Result<i64> {
    if cursor.is_empty() {
        return Ok(i64::MAX);
    }
    cursor
        .parse()
        .map_err(|_| ServiceError::invalid_field("after", ValidationError::BadCursor))
}
