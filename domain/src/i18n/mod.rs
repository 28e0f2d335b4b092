//! The message catalog: all text that users read, in English and Simplified Chinese.

/// Defines a method of [`Language`] for each message. A message that lacks a translation, or a translation that
/// lacks a placeholder, does not compile.
macro_rules! messages {
    ($($name:ident $(($($argument:ident),+))? => $english:literal, $chinese:literal;)*) => {
        impl $crate::i18n::Language {
            $(messages!(@method $name ($($($argument)+)?) $english $chinese);)*
        }
    };
    (@method $name:ident () $english:literal $chinese:literal) => {
        #[doc = $english]
        pub const fn $name(self) -> &'static str {
            match self {
                Self::English => $english,
                Self::Chinese => $chinese,
            }
        }
    };
    (@method $name:ident ($($argument:ident)+) $english:literal $chinese:literal) => {
        #[doc = $english]
        pub fn $name(self, $($argument: impl std::fmt::Display),+) -> String {
            match self {
                Self::English => format!($english, $($argument = $argument),+),
                Self::Chinese => format!($chinese, $($argument = $argument),+),
            }
        }
    };
}

mod accounts;
mod approvals;
mod attachments;
mod audit;
mod calendar;
mod change_requests;
mod choices;
mod connection;
mod dates;
mod datetime;
mod deployment;
mod editor;
mod editor_requests;
mod fields;
mod files;
mod history;
mod http_limits;
mod import_approvals;
mod insights;
mod language;
mod lock_limits;
mod mappings;
mod notes;
mod pages;
mod problems;
mod request_pages;
mod transfers;
mod validation_errors;
mod verification;
mod work;

pub(crate) use datetime::ENGLISH_MONTH_NAMES;
pub use language::{Language, LocalizedText, MessageFn};
