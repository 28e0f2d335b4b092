//! Formats policies for display and for spreadsheets: field values, differences, premiums and export columns.

mod column_target;
mod difference;
mod export_mark;
mod field;
mod inverse_relation;
mod premium;

pub use column_target::ColumnTarget;
pub use difference::FormattedChange;
pub use export_mark::ExportMark;
