//! The office's calendar. The SQL functions `add_working_days` and `get_office_date` count due dates from it.

mod date_list;
mod error;
mod repository;
mod settings;

pub use self::settings::{load_calendar, replace_calendar};
