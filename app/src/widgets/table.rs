//! Tables and their cells.

use leptos::prelude::*;

/// Renders a scrollable table with the body `rows`. Each of `columns` is a title and a CSS class.
pub fn render_table(columns: &[(&str, &'static str)], rows: AnyView) -> AnyView {
    let header_cells: Vec<AnyView> = columns
        .iter()
        .map(|(title, class)| view! { <th scope="col" class=*class>{title.to_string()}</th> }.into_any())
        .collect();
    view! {
        <div class="table" tabindex="0">
            <table>
                <thead><tr>{header_cells}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Renders a table row. Each of `cells` is a CSS class and the cell's contents.
pub fn render_table_row(cells: Vec<(&'static str, AnyView)>) -> AnyView {
    let cells: Vec<AnyView> = cells
        .into_iter()
        .map(|(class, contents)| view! { <td class=class>{contents}</td> }.into_any())
        .collect();
    view! { <tr>{cells}</tr> }.into_any()
}

/// Renders `contents` with `subtitle` in muted text below it, for a table cell. `subtitle` may be empty.
pub fn render_with_subtitle(contents: AnyView, subtitle: String) -> AnyView {
    let subtitle = view! { <small class="muted subtitle">{subtitle}</small> };
    vec![contents, subtitle.into_any()].into_any()
}
