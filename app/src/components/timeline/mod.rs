//! Endorsements and their differences, as list items.

#[cfg(feature = "ssr")]
mod entry;

use domain::{api::StatusChange, i18n::Language, policy::Difference};
#[cfg(feature = "ssr")]
pub use entry::{render_endorsement_link, render_reversed_badge, render_timeline_entry};
use leptos::prelude::*;

/// Renders `status` as a list item.
pub fn render_status_change(status: StatusChange, language: Language) -> AnyView {
    let before = status.before.label(language);
    let after = status.after.label(language);
    view! { <li><del>{before}</del>" → "{after}</li> }.into_any()
}

/// Renders each of `differences` as a list item.
pub fn render_differences(differences: &[Difference], language: Language) -> Vec<AnyView> {
    differences
        .iter()
        .map(|difference| render_difference(difference, language))
        .collect()
}

fn render_difference(difference: &Difference, language: Language) -> AnyView {
    let details = match difference.format_values(language) {
        Some((before, after)) => view! { <del>{before}</del>" → "{after} }.into_any(),
        None => view! { <small class="muted">{difference.format_row_details(language)}</small> }.into_any(),
    };
    view! { <li>{difference.format_subject(language) + " "}{details}</li> }.into_any()
}
