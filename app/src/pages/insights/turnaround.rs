//! The tiles with the turnaround of change requests.

use domain::{api::Turnaround, i18n::Language, values::format_thousands};
use leptos::prelude::*;

const NO_VALUE: &str = "–";

/// Renders the number of completed requests, their median duration, and the share that was on time.
pub(super) fn render_turnaround(turnaround: Turnaround, language: Language) -> AnyView {
    let median = turnaround
        .median_seconds
        .map(|seconds| language.format_duration(seconds));
    // Rounded down, so that 100% means all of them.
    let on_time_percent = (turnaround.on_time_count * 100).checked_div(turnaround.completed_count);
    let tiles = [
        (
            language.turnaround_completed().to_owned(),
            Some(format_thousands(turnaround.completed_count)),
        ),
        (language.turnaround_median().to_owned(), median),
        (
            language.turnaround_on_time(turnaround.target_working_days),
            on_time_percent.map(|percent| format!("{percent}%")),
        ),
    ];
    let tiles = tiles.map(|(label, value)| {
        let value = value.unwrap_or_else(|| NO_VALUE.to_owned());
        view! { <div class="card"><span class="muted">{label}</span><b>{value}</b></div> }
    });
    view! { <section class="tiles" aria-label=language.turnaround()>{tiles}</section> }.into_any()
}
