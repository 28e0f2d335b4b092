//! The previous and next buttons of a list with cursor pagination.

use leptos::prelude::*;

use super::{controls::render_button, reactive::render_reactive_view};
use crate::browser::island_context::use_language;

/// Renders the buttons, which push to and pop from `cursor_stack`. It holds the cursor of each page after the first,
/// up to the current page. `next_cursor` is `None` on the last page.
pub fn render_pagination(next_cursor: Memo<Option<String>>, cursor_stack: RwSignal<Vec<String>>) -> AnyView {
    let language = use_language();
    let has_previous = Memo::new(move |_| !cursor_stack.read().is_empty());
    let has_next = Memo::new(move |_| next_cursor.read().is_some());

    let show_previous_page = move || {
        cursor_stack.write().pop();
    };
    let show_next_page = move || {
        cursor_stack.update(|cursors| {
            // A second click before the response arrives has the same cursor.
            if let Some(cursor) = next_cursor.get_untracked()
                && cursors.last() != Some(&cursor)
            {
                cursors.push(cursor);
            }
        });
    };
    let previous_button = render_reactive_view(move || {
        has_previous
            .get()
            .then(|| render_button("", language.previous_page(), show_previous_page))
    });
    let next_button = render_reactive_view(move || {
        has_next
            .get()
            .then(|| render_button("align-end", language.next_page(), show_next_page))
    });
    view! { <footer>{previous_button}{next_button}</footer> }.into_any()
}
