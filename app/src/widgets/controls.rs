//! Buttons, checkboxes and selects with event handlers.

use leptos::{html, prelude::*};

use crate::browser::island_context::use_island_context;

/// A select's options, each a code and its label.
type Options = Vec<(&'static str, &'static str)>;

/// Renders a button that calls `on_click`, and does not submit its form.
pub fn render_button(class: &'static str, text: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    render_boxed_button(class, text.into(), Box::new(on_click))
}

/// Not generic, so that its view is compiled once.
fn render_boxed_button(class: &'static str, text: String, on_click: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| on_click()>{text}</button> }.into_any()
}

/// Renders a checkbox that shows `is_checked`, and passes its new state to `on_change`.
pub fn render_checkbox(label: String, is_checked: Memo<bool>, on_change: Callback<bool>) -> AnyView {
    let handle_change = move |event| on_change.run(event_target_checked(&event));
    view! {
        <label class="checkbox">
            <input type="checkbox" prop:checked=move || is_checked.get() on:change=handle_change />
            {label}
        </label>
    }
    .into_any()
}

/// Renders a select that shows `selected_code`, and passes the new code to `on_change`. It is disabled until
/// hydration.
pub fn render_select(
    label: &'static str,
    options: Options,
    selected_code: Memo<&'static str>,
    on_change: Callback<String>,
) -> AnyView {
    let select_ref = NodeRef::<html::Select>::new();
    let clock = use_island_context().clock;
    Effect::new(move || {
        if let Some(select) = select_ref.get() {
            select.set_value(selected_code.get());
        }
    });
    view! {
        <select
            node_ref=select_ref
            aria-label=label
            disabled=move || !clock.is_running()
            on:change=move |event| on_change.run(event_target_value(&event))
        >
            {render_options(options)}
        </select>
    }
    .into_any()
}

/// Renders an `<option>` for each code and label of `options`.
pub fn render_options<T: Into<String>>(options: Vec<(T, T)>) -> Vec<AnyView> {
    let render_option = |code: String, label: String| view! { <option value=code>{label}</option> }.into_any();
    options
        .into_iter()
        .map(|(code, label)| render_option(code.into(), label.into()))
        .collect()
}

/// Returns `options` with a first option that has the empty code and `label`.
pub fn prepend_blank_option(label: &'static str, mut options: Options) -> Options {
    options.insert(0, ("", label));
    options
}
