//! Static views that several pages share.

use chrono::{DateTime, Utc};
use domain::i18n::Language;
use leptos::prelude::*;

use crate::{
    islands::static_page_islands::LocalTime,
    widgets::{render_table, render_table_row},
};

/// Renders a page's heading, with `actions` in the same row.
pub(super) fn render_page_title(text: impl Into<String>, actions: impl IntoView + 'static) -> AnyView {
    view! { <header class="title row"><h1>{text.into()}</h1>{actions}</header> }.into_any()
}

/// Renders a table whose columns and cells have no CSS class.
pub(super) fn render_plain_table(titles: &[&str], rows: impl IntoIterator<Item = Vec<AnyView>>) -> AnyView {
    let columns: Vec<(&str, &'static str)> = titles.iter().map(|title| (*title, "")).collect();
    let rows: Vec<AnyView> = rows
        .into_iter()
        .map(|cells| render_table_row(cells.into_iter().map(|cell| ("", cell)).collect()))
        .collect();
    render_table(&columns, rows.into_any())
}

/// Renders a table row as [`render_table_row`] does, with the `id` by which a live fragment finds it again.
pub(super) fn render_row_with_id(id: String, cells: Vec<(&'static str, AnyView)>) -> AnyView {
    let cells: Vec<AnyView> = cells
        .into_iter()
        .map(|(class, contents)| view! { <td class=class>{contents}</td> }.into_any())
        .collect();
    view! { <tr id=id>{cells}</tr> }.into_any()
}

/// Renders the island that shows `time` in the user's time zone.
pub(super) fn render_local_time(time: DateTime<Utc>, language: Language) -> AnyView {
    view! { <LocalTime time language /> }.into_any()
}
