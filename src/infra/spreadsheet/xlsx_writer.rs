//! Writes a workbook with one sheet, whose cells have their columns' types.

use std::fs::File;

use domain::error::ValidationError;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{
    cell::{ColumnType, OutputColumn, escape_for_import},
    error::{Result, SpreadsheetError},
    limits::MAX_SHEET_MEBIBYTES,
};

/// An estimate of the XML around a cell's text.
const CELL_MARKUP_BYTES: usize = 64;
/// At the default level, 6, compression takes a quarter of an export's time.
const COMPRESSION_LEVEL: u8 = 2;
/// In characters.
const COLUMN_WIDTH: u8 = 20;
/// The format code for each number of decimal places.
const DECIMAL_FORMAT_CODES: [&str; 4] = ["0", "#,##0.0", "#,##0.00", "#,##0.000"];

pub(super) fn write_xlsx(
    columns: &[OutputColumn],
    rows: &mut dyn Iterator<Item = Result<Vec<String>>>,
    file: &mut File,
) -> Result<()> {
    let mut workbook = Workbook::new();
    workbook.set_zip_compression_level(COMPRESSION_LEVEL);
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .map_err(SpreadsheetError::internal)?;
    write_header_row(sheet, columns).map_err(SpreadsheetError::internal)?;

    let decimal_formats = DECIMAL_FORMAT_CODES.map(create_number_format);
    let mut sheet_bytes = 0;
    for (row_index, cells) in (1..).zip(rows) {
        let cells = cells?;
        // No workbook is written that couldn't be imported again. This limit is reached before Excel's row limit.
        sheet_bytes += estimate_row_bytes(&cells);
        if sheet_bytes > MAX_SHEET_MEBIBYTES << 20 {
            return Err(SpreadsheetError::Invalid {
                field: "format",
                error: ValidationError::TooLargeForXlsx,
            });
        }
        write_data_row(sheet, row_index, &cells, columns, &decimal_formats).map_err(SpreadsheetError::internal)?;
    }
    workbook.save_to_writer(file).map_err(SpreadsheetError::internal)
}

fn create_number_format(code: &str) -> Format {
    Format::new().set_num_format(code)
}

fn estimate_row_bytes(cells: &[String]) -> usize {
    let filled_cells = cells.iter().filter(|text| !text.is_empty());
    filled_cells.map(|text| text.len() + CELL_MARKUP_BYTES).sum()
}

/// Also formats each column. That format applies to cells with none of their own, and to whatever is typed later.
fn write_header_row(sheet: &mut Worksheet, columns: &[OutputColumn]) -> std::result::Result<(), XlsxError> {
    sheet.set_freeze_panes(1, 1)?;
    for (column_index, column) in (0..).zip(columns) {
        let format_code = match column.column_type {
            ColumnType::Text => "@",
            ColumnType::Number => "General",
            ColumnType::Date => "yyyy-mm-dd",
        };
        sheet.set_column_format(column_index, &create_number_format(format_code))?;
        sheet.set_column_width(column_index, COLUMN_WIDTH)?;
        sheet.write_string_with_format(0, column_index, &column.header, &Format::new().set_bold())?;
    }
    Ok(())
}

fn write_data_row(
    sheet: &mut Worksheet,
    row_index: u32,
    cells: &[String],
    columns: &[OutputColumn],
    decimal_formats: &[Format],
) -> std::result::Result<(), XlsxError> {
    for (column_index, (text, column)) in (0..).zip(cells.iter().zip(columns)) {
        if text.is_empty() {
            continue;
        }
        match column.column_type {
            ColumnType::Number if let Ok(number) = text.parse::<f64>() => {
                let decimal_places = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
                let format = &decimal_formats[decimal_places.min(decimal_formats.len() - 1)];
                sheet.write_number_with_format(row_index, column_index, number, format)?
            }
            ColumnType::Date => sheet.write_datetime(row_index, column_index, ExcelDateTime::parse_from_str(text)?)?,
            _ => sheet.write_string(row_index, column_index, escape_for_import(text))?,
        };
    }
    Ok(())
}
