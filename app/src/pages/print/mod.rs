//! The printable pages of a policy: its history, one endorsement, and its summary at a date.

mod endorsement;
mod history;
mod summary;
mod toolbar;

pub(super) use endorsement::list_premium_figures;
pub use endorsement::render_endorsement_page;
pub use history::render_history_page;
pub use summary::{SummaryDate, render_summary_page};
