//! Notes, tasks and the timeline: the panels of the policy and request pages, and the page of the full timeline.

mod entries;
mod form;
mod note;
mod panels;
mod timeline_page;

pub use self::{
    form::render_assignee_suggestions,
    panels::{render_highlighted_notes_fragment, render_history_fragment, render_request_notes_fragment},
    timeline_page::{render_timeline_fragment, render_timeline_page},
};
pub(super) use self::{
    note::render_completion_form,
    panels::{render_notes_panel, render_request_notes_panel},
};
