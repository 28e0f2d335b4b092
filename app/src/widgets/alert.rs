//! Inline messages.

use leptos::prelude::*;

use super::tone::Tone;

/// Renders `text` as an alert. A screen reader interrupts its speech only for `Tone::Error`.
pub fn render_alert(tone: Tone, text: impl Into<String>) -> AnyView {
    render_alert_with_action(tone, text.into(), None)
}

/// Renders `text` as an alert, followed by `action`, such as a button that resolves it.
pub fn render_alert_with_action(tone: Tone, text: impl Into<String>, action: Option<AnyView>) -> AnyView {
    let class = ["alert ", tone.as_class()].concat();
    let role = if tone == Tone::Error { "alert" } else { "status" };
    view! {
        <div class=class role=role tabindex="-1">
            <span>{text.into()}</span>
            {action}
        </div>
    }
    .into_any()
}
