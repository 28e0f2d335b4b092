//! Cards, and the simple blocks that they contain.

use leptos::prelude::*;

/// Renders a card with the heading `title`, which is also its accessible name.
pub fn render_card(title: impl Into<String>, contents: AnyView) -> AnyView {
    let title: String = title.into();
    let label = title.clone();
    view! {
        <section class="card" aria-label=label>
            <header><h2>{title}</h2></header>
            {contents}
        </section>
    }
    .into_any()
}

/// Renders one term and its value, for a `<dl>`.
pub fn render_description_item(class: &'static str, label: &'static str, value: AnyView) -> AnyView {
    view! { <div class=class><dt>{label}</dt><dd>{value}</dd></div> }.into_any()
}

/// Renders `text` as the placeholder of an empty list.
pub fn render_empty_message(text: impl Into<String>) -> AnyView {
    view! { <p class="empty">{text.into()}</p> }.into_any()
}
