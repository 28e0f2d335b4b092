//! Type-erased reactive views. Each closure is boxed before Leptos receives it, so that all reactive views share one
//! type, which keeps the WebAssembly small.

use std::sync::Arc;

use leptos::prelude::*;
use uuid::Uuid;

/// Renders the result of `render`, and calls it again whenever a signal that it read changes.
pub fn render_reactive_view(render: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    render_boxed_view(Box::new(render))
}

fn render_boxed_view(render: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    (move || render()).into_any()
}

/// Renders the result of `get_text`, and calls it again whenever a signal that it read changes.
pub fn render_reactive_text(get_text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    render_reactive_view(move || Some(get_text().into_any()))
}

/// Renders one view for each of `keys`. A view is reused while its key is listed, so its inputs keep the focus.
pub fn render_keyed_list(
    keys: Memo<Vec<Uuid>>,
    render_item: impl Fn(Uuid) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    render_boxed_keyed_list(keys, Arc::new(render_item))
}

fn render_boxed_keyed_list(keys: Memo<Vec<Uuid>>, render_item: Arc<dyn Fn(Uuid) -> AnyView + Send + Sync>) -> AnyView {
    view! { <For each=move || keys.get() key=|key| *key children=move |key| render_item(key) /> }.into_any()
}
