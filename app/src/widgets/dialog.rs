//! A modal confirmation dialog.

use domain::editor::ExpectedOutcome;
use leptos::{
    ev::{Event, SubmitEvent},
    html,
    prelude::*,
    task::{spawn_local, tick},
};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{controls::render_button, reactive::render_reactive_text};
use crate::browser::{dom::is_focus_lost, island_context::use_language};

/// A modal dialog that is open while it is mounted. Submitting its form calls `on_confirm`. The cancel button and Esc
/// close it and call `on_close`.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] confirm_label: String,
    cancel_label: &'static str,
    is_destructive: bool,
    /// For a dialog that sends a change. Unless that is expected to commit, its label replaces `confirm_label`.
    #[prop(optional)]
    outcome: Option<Memo<ExpectedOutcome>>,
    on_confirm: Callback<()>,
    on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog_ref = NodeRef::<html::Dialog>::new();
    let previously_focused = StoredValue::new_local(None::<HtmlElement>);
    Effect::new(move || {
        if let Some(dialog) = dialog_ref.get() {
            previously_focused.set_value(document().active_element().map(JsCast::unchecked_into));
            _ = dialog.show_modal();
        }
    });
    // The browser restores the focus when a dialog is closed, but not when it is removed.
    on_cleanup(move || {
        if let Some(element) = previously_focused.try_get_value().flatten() {
            spawn_local(restore_focus(element));
        }
    });

    let handle_submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_confirm.run(());
    };
    let close_dialog = move || {
        if let Some(dialog) = dialog_ref.get_untracked() {
            dialog.close();
        }
    };
    let confirm_class = if is_destructive { "primary danger" } else { "primary" };
    let confirm_label = match outcome {
        Some(outcome) => {
            let language = use_language();
            render_reactive_text(move || {
                let held_label = outcome.get().format_button_label(language);
                held_label.unwrap_or_else(|| confirm_label.clone())
            })
        }
        None => confirm_label.into_any(),
    };
    let accessible_name = title.clone();
    view! {
        <dialog node_ref=dialog_ref aria-label=accessible_name on:close=move |_: Event| on_close.run(())>
            <form on:submit=handle_submit>
                <h2>{title}</h2>
                {children()}
                <footer>
                    {render_button("", cancel_label, close_dialog)}
                    <button class=confirm_class>{confirm_label}</button>
                </footer>
            </form>
        </dialog>
    }
    .into_any()
}

/// Focuses `element` after the next render, unless another element has the focus by then.
async fn restore_focus(element: HtmlElement) {
    tick().await;
    if is_focus_lost() {
        _ = element.focus();
    }
}
