//! The forms that a file gives for one policy, and the cells that their values came from.

use domain::{
    error::ValidationError,
    form::{FieldLevel, FieldPath, Form, RowId, Violation},
    policy::{Policy, Section},
    presentation::ColumnTarget,
};
use enum_map::EnumMap;

/// The forms of a policy's header and sections.
#[derive(Default)]
pub(super) struct PolicyForms {
    pub header: Form,
    pub sections: EnumMap<Section, Form>,
}

impl PolicyForms {
    pub fn from_policy(policy: &Policy) -> Self {
        Self {
            header: policy.to_header().to_form(),
            sections: EnumMap::from_fn(|section| policy.sections.to_form(section)),
        }
    }

    /// Returns the form of `section`, or the header's for `None`.
    pub fn get_form(&self, section: Option<Section>) -> &Form {
        match section {
            Some(section) => &self.sections[section],
            None => &self.header,
        }
    }

    /// Returns the form of `section`, or the header's for `None`.
    pub fn get_form_mut(&mut self, section: Option<Section>) -> &mut Form {
        match section {
            Some(section) => &mut self.sections[section],
            None => &mut self.header,
        }
    }
}

/// Where a beneficiary or a cover is in the file.
#[derive(Clone, Copy)]
pub(super) struct RowOrigin {
    /// Its id in its form.
    pub id: RowId,
    /// The index of its sheet row among the policy's.
    pub row_index: usize,
    /// The index that its columns have in the mapping, as in `coverage.items[1]`.
    pub list_index: usize,
}

/// An error, a warning or a notice for the report, with the cell that it is about.
pub(super) struct LocatedError {
    /// The index of the sheet row among the policy's.
    pub row_index: usize,
    /// `None` if it is about the whole row.
    pub target: Option<ColumnTarget>,
    pub error: ValidationError,
}

impl LocatedError {
    pub fn new(row_index: usize, target: Option<ColumnTarget>, error: ValidationError) -> Self {
        Self {
            row_index,
            target,
            error,
        }
    }

    /// Returns `error` located at the policy's first row.
    pub fn for_policy(error: ValidationError) -> Self {
        Self::new(0, None, error)
    }
}

/// What the file says about one policy. A field whose cells are empty is absent, like one that has no column.
#[derive(Default)]
pub(super) struct MappedPolicy {
    pub forms: PolicyForms,
    /// One for each row of the forms' lists.
    pub origins: Vec<RowOrigin>,
    /// The cells that could not be read, and the rows that contradict each other.
    pub errors: Vec<LocatedError>,
}

impl MappedPolicy {
    pub fn find_origin(&self, id: RowId) -> Option<RowOrigin> {
        self.origins.iter().find(|origin| origin.id == id).copied()
    }

    /// Returns `violation` of the form of `section`, or of the header for `None`, located at the cell that caused it.
    pub fn locate_violation(&self, section: Option<Section>, violation: Violation) -> LocatedError {
        self.locate_error(section, &violation.path, violation.error)
    }

    /// Applies [`Self::locate_violation`] to each of `violations`.
    pub fn locate_violations(
        &self,
        section: Option<Section>,
        violations: Vec<Violation>,
    ) -> impl Iterator<Item = LocatedError> {
        violations
            .into_iter()
            .map(move |violation| self.locate_violation(section, violation))
    }

    /// Returns `error` located at the cell that `path` was read from, or at the policy if its row is not in the file.
    pub fn locate_error(&self, section: Option<Section>, path: &FieldPath, error: ValidationError) -> LocatedError {
        let origin = path.row.and_then(|id| self.find_origin(id));
        if path.row.is_some() && origin.is_none() {
            return LocatedError::for_policy(error);
        }
        let field = ColumnTarget::get_schema(section).find_field(FieldLevel::from_row(path.row), &path.field);
        let target = field.map(|field| ColumnTarget {
            section,
            row: origin.map(|origin| origin.list_index),
            field,
        });
        LocatedError::new(origin.map_or(0, |origin| origin.row_index), target, error)
    }
}
