//! Shows a transfer's progress on the terminal.

use std::{error::Error, time::Duration};

use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};

use crate::infra::progress::ProgressCounter;

const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} {eta}";
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

/// Returns the result of `work`, and shows `progress` meanwhile if standard error is a terminal.
///
/// Ctrl+C makes this fail in place of ending the process, so that the caller still stops any embedded store.
pub(super) async fn run_with_progress_bar<T, E: Error + Send + Sync + 'static>(
    progress: &ProgressCounter,
    work: impl Future<Output = Result<T, E>>,
) -> anyhow::Result<T> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(TEMPLATE)?);
    let refresh_bar = async {
        loop {
            let processed_row_count = progress.processed_row_count();
            bar.set_length(progress.total_row_count().max(processed_row_count));
            bar.set_position(processed_row_count);
            tokio::time::sleep(REFRESH_INTERVAL).await;
        }
    };
    let result = tokio::select! {
        result = work => result.map_err(anyhow::Error::from),
        _ = tokio::signal::ctrl_c() => Err(anyhow!("interrupted; it is safe to run it again")),
        never = refresh_bar => never,
    };
    bar.finish_and_clear();
    result
}
