//! Formats the differences of an endorsement.

use crate::{
    form::{Field, FieldLevel, FieldType},
    i18n::Language,
    policy::{ChangeKind, Difference, EntryKind, Status},
};

/// One change as a row of a table, in one language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormattedChange {
    /// The section's label. It is empty for a change of status.
    pub section: &'static str,
    /// What changed.
    pub subject: String,
    pub before: String,
    pub after: String,
}

impl FormattedChange {
    /// Returns the row for a change of a policy's status from `before` to `after`.
    pub fn from_status(before: Status, after: Status, language: Language) -> Self {
        Self {
            section: "",
            subject: language.status().to_owned(),
            before: before.label(language).to_owned(),
            after: after.label(language).to_owned(),
        }
    }
}

impl Difference {
    /// Returns what changed: a field's label, or that a row was added or removed, or that rows were reordered.
    pub fn format_subject(&self, language: Language) -> String {
        let row_title = self.row.as_deref();
        match self.change {
            ChangeKind::Added => language.row_added(row_title.unwrap_or_default()),
            ChangeKind::Removed => language.row_removed(row_title.unwrap_or_default()),
            ChangeKind::Reordered => language.rows_reordered().to_owned(),
            ChangeKind::Changed => self.section.format_field_label(row_title, &self.field, language),
        }
    }

    /// Returns the fields of an added or removed row on one line, except for its title.
    pub fn format_row_details(&self, language: Language) -> String {
        // The first field of a row is its title.
        let fields = self.section.get_schema().row_fields.iter().skip(1);
        let details: Vec<String> = fields
            .filter_map(|field| self.format_row_field(field, language))
            .collect();
        details.join(" · ")
    }

    /// Returns the display text of a changed field before and after, or `None` if no single field changed.
    pub fn format_values(&self, language: Language) -> Option<(String, String)> {
        let level = FieldLevel::from_row(self.row.as_ref());
        let field = self.section.get_schema().find_field(level, &self.field)?;
        let before = field.format_value(&self.before, language);
        let after = field.format_changed_value(&self.before, &self.after, language);
        Some((before, after))
    }

    /// Returns this difference as a row of a table. A removed row's details are in `before`, and an added row's in
    /// `after`.
    pub fn format_change(&self, language: Language) -> FormattedChange {
        let (before, after) = match self.format_values(language) {
            Some(values) => values,
            None if self.change == ChangeKind::Removed => (self.format_row_details(language), String::new()),
            None => (String::new(), self.format_row_details(language)),
        };
        FormattedChange {
            section: self.section.label(language),
            subject: self.format_subject(language),
            before,
            after,
        }
    }

    /// Returns `None` if `field` is empty, or is the usual kind of beneficiary.
    fn format_row_field(&self, field: &Field, language: Language) -> Option<String> {
        let text = self.fields.get(field.name)?;
        if text == EntryKind::Person.code() {
            return None;
        }
        let label = (field.label)(language);
        let detail = match field.field_type {
            FieldType::Boolean => label.to_owned(),
            _ if field.name == "rank" => language.format_rank(text.parse().ok()?),
            FieldType::Choice(_) | FieldType::Share | FieldType::Identity => field.format_value(text, language),
            _ => [label, &field.format_value(text, language)].join(" "),
        };
        Some(detail)
    }
}
