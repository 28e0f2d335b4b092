//! A copy-on-write map from field names to text.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

type TextMap = BTreeMap<String, String>;

/// The text of each non-empty field. Clones share the map until one is modified, so a keystroke copies and compares
/// only its own row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FieldValues(Arc<TextMap>);

impl FieldValues {
    /// Sets `field` to `text`, or removes it if `text` is empty.
    pub fn set_text(&mut self, field: &str, text: &str) {
        if text.is_empty() {
            self.remove(field);
        } else {
            self.insert(field.to_owned(), text.to_owned());
        }
    }

    /// Returns the text of `field`, which is empty if the field is absent.
    pub fn get_text(&self, field: &str) -> &str {
        self.get(field).map_or("", String::as_str)
    }
}

impl Deref for FieldValues {
    type Target = TextMap;

    fn deref(&self) -> &TextMap {
        &self.0
    }
}

impl DerefMut for FieldValues {
    fn deref_mut(&mut self) -> &mut TextMap {
        Arc::make_mut(&mut self.0)
    }
}

/// The schema is that of the map. A derived one would be a named schema, because the type has a doc comment.
impl JsonSchema for FieldValues {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        TextMap::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        TextMap::json_schema(generator)
    }
}
