//! Keeps a workbook's rows in an unnamed temporary file, which is many times faster to read again than the XML.

use std::{fs::File, io::Seek};

use csv::{ByteRecord, ReaderBuilder, StringRecord, Writer, WriterBuilder};

use super::{
    cell::CellType,
    error::{Result, SpreadsheetError},
    row::{RowHandler, SheetRow},
};

const BUFFER_BYTES: usize = 1 << 16;
/// A type is encoded as its index here. `Formatted` is encoded as the array's length, followed by its value.
const SIMPLE_TYPES: [CellType; 6] = [
    CellType::NullKeyword,
    CellType::Number,
    CellType::Date,
    CellType::Error,
    CellType::FormulaWithoutValue,
    CellType::UnreadableFormat,
];
/// Two bytes for the column, and one for the type.
const ENCODED_TYPE_BYTES: usize = 3;

/// Writes a CSV record for each row: its cells, and then a binary field with its number and its cells' types.
pub(super) struct Spool(Writer<File>);

impl Spool {
    /// Fails if no temporary file can be created.
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().map_err(SpreadsheetError::internal)?;
        let writer = WriterBuilder::new()
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_writer(file);
        Ok(Self(writer))
    }

    /// Appends `row`. Fails if the disk does.
    pub fn write_row(&mut self, row: &SheetRow) -> Result<()> {
        let metadata = encode_metadata(row);
        let fields = row.cells.as_byte_record().iter().chain([&metadata[..]]);
        self.0.write_record(fields).map_err(SpreadsheetError::internal)
    }

    /// Flushes the rows, and returns the file for [`replay_rows`].
    pub fn into_file(self) -> Result<File> {
        self.0
            .into_inner()
            .map_err(|error| SpreadsheetError::internal(error.into_error()))
    }
}

/// Calls `handle_row` with each row that a [`Spool`] wrote to `file`. Fails if the disk or `handle_row` does.
pub(super) fn replay_rows(mut file: &File, handle_row: RowHandler<'_>) -> Result<()> {
    file.rewind().map_err(SpreadsheetError::internal)?;
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(file);
    let mut record = ByteRecord::new();
    loop {
        let has_record = reader
            .read_byte_record(&mut record)
            .map_err(SpreadsheetError::internal)?;
        if !has_record {
            return Ok(());
        }
        let cell_count = record.len() - 1;
        let Some(mut row) = decode_metadata(&record[cell_count]) else {
            return Err(SpreadsheetError::internal("a spooled row's metadata is truncated"));
        };
        record.truncate(cell_count);
        row.cells = StringRecord::from_byte_record(record.clone()).map_err(SpreadsheetError::internal)?;
        handle_row(row)?;
    }
}

fn encode_metadata(row: &SheetRow) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of::<u64>() + ENCODED_TYPE_BYTES * row.cell_types.len());
    bytes.extend(row.number.to_le_bytes());
    for (column, cell_type) in &row.cell_types {
        let type_index = SIMPLE_TYPES.iter().position(|simple_type| simple_type == cell_type);
        bytes.extend((*column as u16).to_le_bytes());
        bytes.push(type_index.unwrap_or(SIMPLE_TYPES.len()) as u8);
        if let CellType::Formatted(value) = cell_type {
            bytes.extend(value.to_le_bytes());
        }
    }
    bytes
}

/// Returns a row that has no cells yet, or `None` if `bytes` is truncated.
fn decode_metadata(bytes: &[u8]) -> Option<SheetRow> {
    let (row_number, mut remaining) = bytes.split_first_chunk()?;
    let mut row = SheetRow {
        number: u64::from_le_bytes(*row_number),
        cell_types: Vec::with_capacity(remaining.len() / ENCODED_TYPE_BYTES),
        ..SheetRow::default()
    };
    while let Some((&[low_byte, high_byte, type_index], tail)) = remaining.split_first_chunk() {
        remaining = tail;
        let cell_type = match SIMPLE_TYPES.get(usize::from(type_index)) {
            Some(simple_type) => *simple_type,
            None => {
                let (value, tail) = remaining.split_first_chunk()?;
                remaining = tail;
                CellType::Formatted(f64::from_le_bytes(*value))
            }
        };
        let column = usize::from(u16::from_le_bytes([low_byte, high_byte]));
        row.cell_types.push((column, cell_type));
    }
    Some(row)
}
