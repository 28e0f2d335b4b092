//! The URLs of the backlog's pages.

use domain::api::BacklogFilter;

use crate::browser::url::encode_url_component;

/// Returns the URL of the page that `filter` selects.
pub(super) fn build_backlog_url(filter: &BacklogFilter) -> String {
    let limit = filter.limit.map_or_default(|limit| limit.to_string());
    let mut url = "/backlog".to_owned();
    let mut separator = '?';
    for (name, value) in [
        ("assignee", &filter.assignee),
        ("kind", &filter.kind),
        ("due", &filter.due),
        ("age", &filter.age),
        ("sort", &filter.sort),
        ("after", &filter.after),
        ("limit", &limit),
    ] {
        if !value.is_empty() {
            url.push_str(&format!("{separator}{name}={}", encode_url_component(value)));
            separator = '&';
        }
    }
    url
}
