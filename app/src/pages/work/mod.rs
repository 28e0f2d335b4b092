//! The work queue: My work, the team's backlog, and the form that reassigns work.

mod backlog;
mod backlog_totals;
mod backlog_url;
mod cells;
mod my_work;
mod reassignment;

pub(super) use self::reassignment::render_open_work_card;
pub use self::{
    backlog::render_backlog_page,
    my_work::{render_my_work_fragment, render_my_work_page},
    reassignment::ReassignmentAttempt,
};
