//! Formats the labels and the values of fields.

use chrono::NaiveDate;

use crate::{
    form::{Field, FieldLevel, FieldType},
    i18n::Language,
    policy::Section,
    values::{Identity, ParseInput},
};

impl Field {
    /// Returns the label, after the name of the party for a field of the owner or the insured.
    pub fn format_label(&self, language: Language) -> String {
        let label = (self.label)(language);
        match self.name.split_once('.') {
            Some(("owner", _)) => format!("{} · {label}", language.owner()),
            Some(("insured", _)) => format!("{} · {label}", language.insured()),
            _ => label.to_owned(),
        }
    }

    /// Returns the display text of the stored or entered value `text`. Invalid text is returned unchanged.
    pub fn format_value(&self, text: &str, language: Language) -> String {
        match self.field_type {
            FieldType::Boolean if text.is_empty() => language.no().to_owned(),
            FieldType::Boolean => language.yes().to_owned(),
            _ if text.is_empty() => language.blank().to_owned(),
            FieldType::Date => match NaiveDate::parse(text) {
                Ok(date) => language.format_date(date),
                Err(_) => text.to_owned(),
            },
            FieldType::Choice(list_options) => {
                let option = list_options(language).into_iter().find(|(code, _)| *code == text);
                option.map_or(text, |(_, label)| label).to_owned()
            }
            FieldType::Identity => {
                let (number, _revision) = Identity::split_revision(text);
                number.to_owned()
            }
            _ => self.to_editable_text(text),
        }
    }

    /// Returns the display text of a value that changed from `before` to `after`. Two different identity numbers
    /// can have the same mask, and then the text says so.
    pub fn format_changed_value(&self, before: &str, after: &str, language: Language) -> String {
        let text = self.format_value(after, language);
        if matches!(self.field_type, FieldType::Identity) && text == self.format_value(before, language) {
            return language.with_remark(text, language.different_number());
        }
        text
    }
}

impl Section {
    /// Returns the label of the field `field_name`, after `row_title` if the field is in a row. The label of an
    /// unknown field is its name.
    pub fn format_field_label(self, row_title: Option<&str>, field_name: &str, language: Language) -> String {
        let label = match self
            .get_schema()
            .find_field(FieldLevel::from_row(row_title), field_name)
        {
            Some(field) => field.format_label(language),
            None => field_name.to_owned(),
        };
        match row_title {
            Some(row_title) => format!("{row_title} · {label}"),
            None => label,
        }
    }
}
