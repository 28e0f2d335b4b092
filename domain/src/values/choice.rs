//! Enums whose variants users select from a list.

use super::normalize_text;
use crate::{error::ValidationError, i18n::Language};

/// Returns the code and the localized label of each option of a select.
pub type OptionsFn = fn(Language) -> Vec<(&'static str, &'static str)>;

/// Defines an enum in which each variant has a stable code and a label in the message catalog. The first variant is
/// the default. `Name as "Schema"` sets the name of the JSON schema, which is otherwise that of the enum.
macro_rules! choices {
    ($(#[$attribute:meta])* $name:ident { $($variants:tt)+ }) => {
        $crate::values::choices!($(#[$attribute])* $name as (stringify!($name)) { $($variants)+ });
    };
    ($(#[$attribute:meta])* $name:ident as $schema_name:tt { $($variant:ident = $code:literal $label:ident,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$attribute])*
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            /// Every variant, in declaration order.
            pub const ALL: [Self; [$($code),+].len()] = [$(Self::$variant),+];

            /// Returns the code that represents this variant in JSON and in storage.
            pub const fn code(self) -> &'static str {
                match self {
                    $(Self::$variant => $code,)+
                }
            }

            /// Returns the label of this variant in `language`.
            pub const fn label(self, language: $crate::i18n::Language) -> &'static str {
                match self {
                    $(Self::$variant => language.$label(),)+
                }
            }

            /// Returns the code and the label of every variant.
            pub fn list_options(language: $crate::i18n::Language) -> Vec<(&'static str, &'static str)> {
                Self::ALL.iter().map(|choice| (choice.code(), choice.label(language))).collect()
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::values::ParseInput for $name {
            fn parse(text: &str) -> Result<Self, $crate::error::ValidationError> {
                $crate::values::parse_choice(text, &[$($code),+]).map(|index| Self::ALL[index])
            }
        }

        $crate::values::serde_as_text!(
            $name,
            schema_name: $schema_name,
            format: |choice: &$name| choice.code(),
            parse: $crate::values::ParseInput::parse,
            schema: { "enum": [$($code),+] }
        );
    };
}
pub(crate) use choices;

/// Returns the index of `text` in `codes`, ignoring letter case and the kind of word separator. Fails with the list
/// of `codes` if none matches.
pub(crate) fn parse_choice(text: &str, codes: &[&str]) -> Result<usize, ValidationError> {
    if let Some(index) = codes.iter().position(|code| *code == text) {
        return Ok(index);
    }
    let normalized = normalize_text(text).replace([' ', '-'], "_");
    let index = codes.iter().position(|code| code.eq_ignore_ascii_case(&normalized));
    index.ok_or_else(|| ValidationError::UnknownChoice {
        choices: codes.join(", "),
    })
}
