//! The entry point for writing a file.

use std::fs::File;

use domain::api::ExportFormat;

use super::{cell::OutputColumn, csv_writer::write_csv, error::Result, xlsx_writer::write_xlsx};

/// Writes the headers of `columns`, and then `rows`, to `file`. Fails at the first error in `rows`, if the disk fails,
/// or if a workbook would be too large to import again.
pub fn write_table(
    format: ExportFormat,
    columns: &[OutputColumn],
    rows: &mut dyn Iterator<Item = Result<Vec<String>>>,
    file: &mut File,
) -> Result<()> {
    match format {
        ExportFormat::Csv => write_csv(columns, rows, file),
        ExportFormat::Xlsx => write_xlsx(columns, rows, file),
    }
}
