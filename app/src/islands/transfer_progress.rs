//! The progress bar of a running import or export.

use std::time::Duration;

use domain::{
    api::{Progress, TransferState},
    i18n::Language,
};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    browser::{api, dom::reload_page, island_context::IslandProps},
    widgets::render_reactive_text,
};

/// The delay between a response and the next request.
const POLL_INTERVAL: Duration = Duration::from_millis(300);

/// Polls the API at `path`, and reloads the page when the transfer ends.
#[island]
pub fn TransferProgress(island_props: IslandProps, path: String, initial_progress: Progress) -> impl IntoView {
    let language = island_props.language;
    let progress = RwSignal::new(initial_progress);
    island_props.set_api_user();
    Effect::new(move || poll_progress(path.clone(), progress, language));

    let max_value = move || progress.get().total_row_count.max(1);
    // Without a value, the bar is indeterminate.
    let value = move || {
        let progress = progress.get();
        (progress.total_row_count > 0).then_some(progress.processed_row_count)
    };
    let label = render_reactive_text(move || format_progress(progress.get(), language));
    view! {
        <div class="row progress">
            <progress aria-label=language.transfer_running() max=max_value value=value></progress>
            <span class="muted">{label}</span>
        </div>
    }
}

fn format_progress(progress: Progress, language: Language) -> String {
    if progress.total_row_count > 0 {
        language.rows_done(progress.processed_row_count, progress.total_row_count)
    } else {
        progress.processed_row_count.to_string()
    }
}

fn poll_progress(path: String, progress: RwSignal<Progress>, language: Language) {
    spawn_local(async move {
        match api::build_get(path.clone()).fetch_json::<Progress>(language).await {
            Ok(latest) if latest.state == TransferState::Running => progress.set(latest),
            Err(problem) if problem.code.is_transient() => {}
            // The transfer was deleted. A reload would cancel the navigation to the list of transfers.
            Err(problem) if problem.status == 404 => return,
            _ => {
                reload_page();
                return;
            }
        }
        set_timeout(move || poll_progress(path, progress, language), POLL_INTERVAL);
    });
}
