//! Conversion of values from and to text.

use super::normalize_text;
use crate::error::ValidationError;

/// Exclusive upper bound of an integer field.
const INTEGER_LIMIT: u32 = 10_000;

/// A value that can be parsed from user input.
pub trait ParseInput: Sized {
    /// Parses `text`. Fails with the error to show at the field if `text` is not a valid spelling of the type.
    fn parse(text: &str) -> Result<Self, ValidationError>;
}

impl ParseInput for String {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        Ok(text.to_owned())
    }
}

impl ParseInput for u32 {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        match normalize_text(text).parse() {
            Ok(number) if number < INTEGER_LIMIT => Ok(number),
            _ => Err(ValidationError::BadCount),
        }
    }
}

impl ParseInput for bool {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        normalize_text(text)
            .parse()
            .map_err(|_| ValidationError::WrongType { expected: "boolean" })
    }
}

/// Implements `Serialize`, `Deserialize` and `JsonSchema` for a type that is a string in JSON. `format` returns the
/// text of a value, `parse` is its inverse, and `schema` has the schema's keywords other than `type`.
macro_rules! serde_as_text {
    ($type:ident, schema_name: $schema_name:expr, format: $format:expr, parse: $parse:expr, schema: $schema:tt) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $schema_name.into()
            }

            fn json_schema(_generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema = schemars::json_schema!($schema);
                schema.insert("type".to_owned(), "string".into());
                schema
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(&$format(self))
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                $parse(&text).map_err(|error: $crate::error::ValidationError| {
                    serde::de::Error::custom(error.format_message($crate::i18n::Language::English))
                })
            }
        }
    };
}
pub(crate) use serde_as_text;
