//! A subset of a form's fields that is merged as one unit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Form;

/// The fields whose names start with one of these prefixes. The empty prefix selects the whole form, with its rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FieldScope(Vec<String>);

impl FieldScope {
    /// The prefix that selects every field and row.
    pub const WHOLE_FORM: &'static str = "";

    /// Returns the scope of the fields whose names start with one of `prefixes`.
    pub fn new(prefixes: &[&str]) -> Self {
        Self(prefixes.iter().map(|prefix| (*prefix).to_owned()).collect())
    }

    /// Whether the form-level `field` is in this scope.
    pub fn contains(&self, field: &str) -> bool {
        self.0.iter().any(|prefix| field.starts_with(prefix))
    }

    /// Whether this scope has every field and row.
    pub fn is_whole_form(&self) -> bool {
        self.contains(Self::WHOLE_FORM)
    }

    /// Returns the part of `form` that is in this scope.
    pub fn extract_fields(&self, form: &Form) -> Form {
        let mut extracted = Form::default();
        self.replace_fields(&mut extracted, form);
        extracted
    }

    /// Replaces the part of `target` that is in this scope with that of `source`.
    pub fn replace_fields(&self, target: &mut Form, source: &Form) {
        if self.is_whole_form() {
            target.clone_from(source);
            return;
        }
        target.values.retain(|field, _| !self.contains(field));
        for (field, text) in source.values.iter() {
            if self.contains(field) {
                target.values.set_text(field, text);
            }
        }
    }
}
