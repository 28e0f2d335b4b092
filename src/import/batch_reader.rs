//! Reads a file's policies in batches, on a background thread.

use std::{io, sync::Arc};

use futures_util::{FutureExt, Stream, future::BoxFuture, stream};
use tokio::sync::mpsc;

use super::{plan::ImportPlan, row_groups::RowGroup};
use crate::{
    error::{Result, ServiceError},
    infra::{
        low_priority::spawn_low_priority,
        spreadsheet::{SheetRow, Spreadsheet, SpreadsheetError},
    },
};

/// The most policies in a batch. Each batch of new policies is one commit.
const MAX_BATCH_SIZE: usize = 250;
const MAX_BATCH_BYTES: usize = 2 << 20;

/// The receiving end of a reader thread. Dropping it stops the thread at its next batch.
pub struct BatchReader {
    batches: mpsc::Receiver<Vec<RowGroup>>,
    result: BoxFuture<'static, io::Result<Result<(), SpreadsheetError>>>,
}

impl BatchReader {
    /// Starts reading at once, so that the first pass over `spreadsheet` can overlap the caller's other work.
    pub fn start(plan: Arc<ImportPlan>, spreadsheet: Spreadsheet) -> Self {
        let (sender, batches) = mpsc::channel(1);
        let result = spawn_low_priority(move || send_batches(&plan, &spreadsheet, &sender)).boxed();
        Self { batches, result }
    }

    /// Returns the batches in the file's order. They also end if reading fails, which [`Self::finish`] reports.
    pub(super) fn stream_batches(&mut self) -> impl Stream<Item = Vec<RowGroup>> {
        stream::poll_fn(|context| self.batches.poll_recv(context))
    }

    /// Waits for the thread, after the last batch. Fails if the file could not be read to its end.
    pub(super) async fn finish(self) -> Result<()> {
        let read_result = self.result.await.map_err(ServiceError::internal)?;
        Ok(read_result?)
    }
}

fn send_batches(
    plan: &ImportPlan,
    spreadsheet: &Spreadsheet,
    sender: &mpsc::Sender<Vec<RowGroup>>,
) -> Result<(), SpreadsheetError> {
    // The receiver is dropped only after the import has failed, and that error is the one to report.
    let send_batch = |batch: Vec<RowGroup>| sender.blocking_send(batch).map_err(|_| SpreadsheetError::Stopped);
    let mut batch = Vec::new();
    let mut byte_count = 0;
    plan.read_groups(spreadsheet, &mut |group| {
        byte_count += group.rows.iter().map(SheetRow::estimate_size).sum::<usize>();
        batch.push(group);
        if batch.len() < MAX_BATCH_SIZE && byte_count < MAX_BATCH_BYTES {
            return Ok(());
        }
        byte_count = 0;
        send_batch(std::mem::take(&mut batch))
    })?;
    send_batch(batch)
}
