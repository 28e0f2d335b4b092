//! The progress of an import or an export, which one task updates and another reports.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts the processed rows of one job.
#[derive(Default)]
pub struct ProgressCounter {
    processed_row_count: AtomicU64,
    total_row_count: AtomicU64,
}

impl ProgressCounter {
    /// Sets how many rows the job is expected to process.
    pub fn set_total(&self, row_count: u64) {
        self.total_row_count.store(row_count, Relaxed);
    }

    /// Counts `row_count` more rows as processed.
    pub fn add_processed(&self, row_count: usize) {
        self.processed_row_count.fetch_add(row_count as u64, Relaxed);
    }

    /// Returns how many rows have been processed.
    pub fn processed_row_count(&self) -> u64 {
        self.processed_row_count.load(Relaxed)
    }

    /// Returns how many rows are expected, or 0 if that is unknown.
    pub fn total_row_count(&self) -> u64 {
        self.total_row_count.load(Relaxed)
    }
}
