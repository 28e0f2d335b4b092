//! Small, reusable views. Most return `AnyView`, so that their callers add few view types to the WebAssembly.

mod alert;
mod avatar;
mod badge;
mod banners;
mod card;
mod controls;
mod dialog;
mod links;
mod message_dialog;
mod pagination;
mod reactive;
mod table;
mod tone;

pub use alert::{render_alert, render_alert_with_action};
pub use avatar::{render_avatar, render_other_viewers};
pub use badge::{render_badge, render_dot_badge, render_status_badge};
pub use banners::Banners;
pub use card::{render_card, render_description_item, render_empty_message};
pub use controls::{prepend_blank_option, render_button, render_checkbox, render_options, render_select};
pub use dialog::Dialog;
pub use links::{render_link, render_policy_link, render_policy_links};
pub use message_dialog::{DialogOutcome, MessageDialog};
pub use pagination::render_pagination;
pub use reactive::{render_keyed_list, render_reactive_text, render_reactive_view};
pub use table::{render_table, render_table_row, render_with_subtitle};
pub use tone::Tone;
