//! Views of policy data that several islands and pages share.

pub mod forms;
pub mod held_change;
pub mod section_summary;
pub mod timeline;
