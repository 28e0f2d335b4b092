//! The attachments panel of a policy or a change request, and the page of one attachment.

mod details;
mod list;
mod panel;

pub(super) use self::panel::render_attachments_panel;
pub use self::{details::render_attachment_page, list::render_attachments_fragment};
