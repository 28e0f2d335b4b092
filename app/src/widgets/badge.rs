//! Short status labels.

use domain::{i18n::Language, policy::Status};
use leptos::prelude::*;

use super::tone::Tone;

/// Renders `text` as a badge.
pub fn render_badge(tone: Tone, text: impl Into<String>) -> AnyView {
    render_span(["badge ", tone.as_class()].concat(), text.into())
}

/// Renders `text` as a badge with a leading dot, which marks an ongoing state.
pub fn render_dot_badge(tone: Tone, text: impl Into<String>) -> AnyView {
    render_span(["badge ", tone.as_class(), " dot"].concat(), text.into())
}

/// Renders a policy's `status` as a badge.
pub fn render_status_badge(status: Status, language: Language) -> AnyView {
    let tone = match status {
        Status::InForce | Status::PaidUp => Tone::Success,
        Status::Grace | Status::Lapsed | Status::ClaimPending => Tone::Warning,
        Status::Surrendered | Status::Matured | Status::Terminated => Tone::Neutral,
    };
    render_badge(tone, status.label(language))
}

fn render_span(class: String, text: String) -> AnyView {
    view! { <span class=class>{text}</span> }.into_any()
}
