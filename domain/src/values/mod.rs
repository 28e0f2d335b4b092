//! The types of field values, each parsed from the spellings that users type.

mod choice;
mod currency;
mod date;
mod email;
mod identity;
mod money;
mod parse_input;
mod phone;
mod policy_number;
mod share;
mod text;

pub use choice::OptionsFn;
pub(crate) use choice::{choices, parse_choice};
pub use currency::Currency;
pub use email::Email;
pub use identity::{Identity, IdentityKind, IdentityNumber, Sex};
pub use money::Money;
pub use parse_input::ParseInput;
pub(crate) use parse_input::serde_as_text;
pub use phone::Phone;
pub use policy_number::PolicyNumber;
pub use share::{Share, ShareTotal};
pub use text::{
    MAX_TEXT_LENGTH, format_thousands, is_blank, is_format_character, normalize_text, sanitize_multiline_text,
    sanitize_text,
};
