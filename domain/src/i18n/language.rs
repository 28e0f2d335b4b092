//! The supported languages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A language of the user interface and of error messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN")]
    Chinese,
}

/// A message without placeholders, to be localized once the language is known.
pub type MessageFn = fn(Language) -> &'static str;

/// A message without placeholders, in every language. Unlike a [`MessageFn`], it can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalizedText {
    english: &'static str,
    chinese: &'static str,
}

impl Language {
    /// Returns the language of the BCP 47 `tag`, or `None` if it is not supported.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let primary_subtag = tag.trim().split(['-', '_']).next()?;
        match primary_subtag.to_ascii_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        }
    }

    /// Returns the language that the language switch offers to a user of this one.
    pub fn get_alternative(self) -> Self {
        match self {
            Self::English => Self::Chinese,
            Self::Chinese => Self::English,
        }
    }
}

impl LocalizedText {
    /// Stores the result of `get_text` for each language.
    pub fn new(get_text: impl Fn(Language) -> &'static str) -> Self {
        Self {
            english: get_text(Language::English),
            chinese: get_text(Language::Chinese),
        }
    }

    /// Returns the text in `language`.
    pub fn get_text(self, language: Language) -> &'static str {
        match language {
            Language::English => self.english,
            Language::Chinese => self.chinese,
        }
    }
}

messages! {
    tag => "en", "zh-CN";
    own_name => "English", "中文";
    list_separator => ", ", "、";
}
