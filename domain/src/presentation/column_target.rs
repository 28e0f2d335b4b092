//! The field of a policy that a spreadsheet column maps to.

use super::inverse_relation::InverseRelation;
use crate::{
    error::ValidationError,
    form::{Field, FieldLevel, FieldType, FormSchema, MAX_ROWS},
    i18n::Language,
    policy::{Header, Relation, Section},
    values::ParseInput,
};

// An import uses these two columns to match an exported policy with its current state.
const ROW_ID: Field = Field::new("id", Language::row_id, FieldType::Text);
const EXPORT_MARK: Field = Field::new("endorsements", Language::latest_endorsement, FieldType::Integer);

// These two columns give a relation from the insured's side. No policy stores them, and no export has them.
const INSURED_TO_OWNER: Field = Field::new(
    "insured_to_owner",
    Language::insured_to_owner,
    FieldType::Choice(InverseRelation::list_options),
);
const INSURED_TO_BENEFICIARY: Field = Field::new(
    "insured_to_beneficiary",
    Language::insured_to_beneficiary,
    FieldType::Choice(InverseRelation::list_options),
);

/// The name of each stored relation field, with the field that is its inverse.
const INVERSE_FIELDS: [(&str, &Field); 2] = [
    ("owner_relation", &INSURED_TO_OWNER),
    ("relation", &INSURED_TO_BENEFICIARY),
];

/// A field of the header, of a section, or of the row at an index.
#[derive(Clone, Copy, Debug)]
pub struct ColumnTarget {
    /// `None` for the header.
    pub section: Option<Section>,
    /// The index of the beneficiary or the coverage item, from 0.
    pub row: Option<usize>,
    pub field: &'static Field,
}

impl ColumnTarget {
    /// Returns the columns of an export, in order, for the beneficiaries at `entry_indexes` and the coverage items at
    /// `item_indexes`.
    pub fn list_stored(entry_indexes: &[usize], item_indexes: &[usize]) -> Vec<Self> {
        let mut targets = Vec::new();
        let mut add_targets = |section: Option<Section>, row: Option<usize>, fields: &'static [Field]| {
            targets.extend(fields.iter().map(|field| Self { section, row, field }));
        };
        add_targets(None, None, Header::SCHEMA.fields);
        add_targets(None, None, &[EXPORT_MARK]);
        for section in Section::ALL {
            let schema = section.get_schema();
            let row_indexes = match section {
                Section::Basic => &[],
                Section::Beneficiaries => entry_indexes,
                Section::Coverage => item_indexes,
            };
            add_targets(Some(section), None, schema.fields);
            for &index in row_indexes {
                add_targets(Some(section), Some(index), schema.row_fields);
                add_targets(Some(section), Some(index), &[ROW_ID]);
            }
        }
        targets
    }

    /// Returns every target that a column can map to: those of [`Self::list_stored`], and the inverse of each relation.
    pub fn list_mappable(entry_indexes: &[usize], item_indexes: &[usize]) -> Vec<Self> {
        let mut targets = Vec::new();
        for target in Self::list_stored(entry_indexes, item_indexes) {
            targets.push(target);
            for (stored_name, field) in INVERSE_FIELDS {
                if target.field.name == stored_name {
                    targets.push(Self { field, ..target });
                }
            }
        }
        targets
    }

    /// Returns the target that stores this one's value: the relation itself for an inverse relation, or else `self`.
    pub fn to_stored(self) -> Self {
        let level = FieldLevel::from_row(self.row);
        for (stored_name, inverse_field) in INVERSE_FIELDS {
            if self.field.name == inverse_field.name
                && let Some(field) = Self::get_schema(self.section).find_field(level, stored_name)
            {
                return Self { field, ..self };
            }
        }
        self
    }

    /// Converts `code` to the code that [`Self::to_stored`] stores. Fails if this target is an inverse relation and
    /// `code` is not one of its options.
    pub fn to_stored_code(self, code: &str) -> Result<String, ValidationError> {
        if self.to_stored() == self {
            return Ok(code.to_owned());
        }
        let relation = Relation::from(InverseRelation::parse(code)?);
        Ok(relation.code().to_owned())
    }

    /// Returns the target whose [`Self::to_path`] is `path`, or `None` if there is none.
    pub fn from_path(path: &str) -> Option<Self> {
        let index_text = path.split(['[', ']']).nth(1);
        let row_index = index_text
            .and_then(|text| text.parse().ok())
            .filter(|index| *index < MAX_ROWS);
        let candidates = Self::list_mappable(row_index.as_slice(), row_index.as_slice());
        candidates.into_iter().find(|target| target.to_path() == path)
    }

    /// Returns the path as the API's errors have it, such as `beneficiaries.entries[1].share`.
    pub fn to_path(self) -> String {
        let field_name = self.field.name;
        let Some(section) = self.section else {
            return field_name.to_owned();
        };
        match self.row {
            Some(index) => format!(
                "{}.{}[{index}].{field_name}",
                section.code(),
                section.get_schema().list_name
            ),
            None => format!("{}.{field_name}", section.code()),
        }
    }

    /// Returns the column's header in `language`. Rows are numbered from 1.
    pub fn format_label(self, language: Language) -> String {
        let label = self.field.format_label(language);
        let Some(index) = self.row else {
            return label;
        };
        match self.section {
            Some(Section::Beneficiaries) => language.beneficiary_column(index + 1, label),
            Some(Section::Coverage) => language.cover_column(index + 1, label),
            Some(Section::Basic) | None => label,
        }
    }

    /// Returns the schema of `section`, or that of the header for `None`.
    pub fn get_schema(section: Option<Section>) -> &'static FormSchema {
        section.map_or(&Header::SCHEMA, Section::get_schema)
    }
}

impl PartialEq for ColumnTarget {
    fn eq(&self, other: &Self) -> bool {
        self.section == other.section && self.row == other.row && self.field.name == other.field.name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_the_path_of_every_mappable_target() {
        for target in ColumnTarget::list_mappable(&[0, 3], &[1]) {
            assert_eq!(ColumnTarget::from_path(&target.to_path()), Some(target));
        }
        assert_eq!(ColumnTarget::from_path("beneficiaries.entries[100].share"), None);
    }

    #[test]
    fn stores_an_inverse_relation_as_the_relation() {
        let target = ColumnTarget::from_path("beneficiaries.entries[1].insured_to_beneficiary").unwrap();
        assert_eq!(target.to_stored().to_path(), "beneficiaries.entries[1].relation");
        assert_eq!(target.to_stored_code("parent").as_deref(), Ok("child"));
    }
}
