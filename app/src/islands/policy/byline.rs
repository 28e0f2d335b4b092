//! The author and the time of an endorsement.

use domain::api::Endorsement;
use leptos::prelude::*;

use crate::{browser::island_context::IslandContext, widgets::render_reactive_text};

/// Renders the author's name and the local time of `endorsement`. Before hydration, the effective date replaces the
/// time.
pub(super) fn render_byline(context: IslandContext, endorsement: &Endorsement) -> AnyView {
    let IslandContext { language, clock, .. } = context;
    let author_name = endorsement.author_name.clone();
    let created_at = endorsement.created_at;
    let effective_on = endorsement.effective_on;
    render_reactive_text(move || {
        let local_time = clock.to_local_time(created_at);
        let local_now = clock.to_local_time(clock.now());
        let time = match local_time.zip(local_now) {
            Some((local_time, local_now)) => language.format_local_timestamp(local_time, local_now.date()),
            None => language.format_date(effective_on),
        };
        [author_name.as_str(), &time].join(" · ")
    })
}
