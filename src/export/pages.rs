//! Passes pages of records from the database to the thread that writes the file.

use tokio::sync::mpsc;

use crate::{
    error::{Result, ServiceError},
    infra::{low_priority::spawn_low_priority, progress::ProgressCounter, spreadsheet::SpreadsheetError},
};

/// The most records that one query fetches.
pub(super) const PAGE_SIZE: usize = 500;
/// How many pages may wait for the writer.
const CHANNEL_CAPACITY: usize = 2;

/// Some records, and the cursor of the page after them.
pub(super) struct Page<Record, Cursor> {
    pub records: Vec<Record>,
    /// `None` on the last page.
    pub next_cursor: Option<Cursor>,
}

/// Calls `fetch_page` with `first_cursor` and each following one, while `write_records` consumes the records on a
/// low-priority thread. Fails if either of them does.
pub(super) async fn stream_pages<Record, Cursor, PageFuture>(
    progress: &ProgressCounter,
    first_cursor: Cursor,
    fetch_page: impl Fn(Cursor) -> PageFuture,
    write_records: impl FnOnce(&mut dyn Iterator<Item = Record>) -> Result<(), SpreadsheetError> + Send + 'static,
) -> Result<()>
where
    Record: Send + 'static,
    PageFuture: Future<Output = Result<Page<Record, Cursor>>>,
{
    let (sender, mut receiver) = mpsc::channel::<Vec<Record>>(CHANNEL_CAPACITY);
    let writer =
        spawn_low_priority(move || write_records(&mut std::iter::from_fn(|| receiver.blocking_recv()).flatten()));
    let mut next_cursor = Some(first_cursor);
    while let Some(cursor) = next_cursor {
        let page = fetch_page(cursor).await?;
        progress.add_processed(page.records.len());
        next_cursor = page.next_cursor;
        // The receiver is dropped only after the writer has failed, and its error is returned below.
        let send_result = sender.send(page.records).await;
        if send_result.is_err() {
            break;
        }
    }
    drop(sender);
    let write_result = writer.await.map_err(ServiceError::internal)?;
    Ok(write_result?)
}
