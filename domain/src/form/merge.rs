//! The three-way merge of local edits with changes that were saved concurrently.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FieldPath, FieldScope, FieldValues, Form, Row, RowId, is_reordered};

/// A draft and a concurrent save changed the same data, so the user must choose one side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Clash")]
pub enum MergeConflict {
    /// Both sides changed one field to different values.
    Field {
        #[serde(rename = "spot")]
        path: FieldPath,
        /// The text before either change.
        base: String,
        /// The text in the concurrent save.
        #[serde(rename = "theirs")]
        remote: String,
    },
    /// The concurrent save deleted the row with this id, which the draft changed.
    #[serde(rename = "TheyRemoved")]
    RemoteDeleted(RowId),
    /// The draft deleted this row, which the concurrent save changed.
    #[serde(rename = "IRemoved")]
    LocalDeleted(Row),
    /// The sides changed fields that depend on each other.
    Group(GroupConflict),
}

/// One side changed what the fields in `scope` mean, or which of them apply, and the other side edited them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GroupConflict {
    pub scope: FieldScope,
    /// The fields in `scope` before either change.
    pub base: Form,
    /// The fields in `scope` in the concurrent save.
    #[serde(rename = "theirs")]
    pub remote: Form,
}

/// The side that a user chooses to resolve a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeSide {
    Remote,
    Local,
}

/// A merged form with its conflicts. The form has the local side of each conflict until it is resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeResult {
    pub form: Form,
    pub conflicts: Vec<MergeConflict>,
}

/// Merges `remote` and `local`, which both derive from `base`, field by field and row by row.
/// `Section::merge_forms` adds the conflicts between dependent fields.
pub fn merge_forms(base: &Form, remote: &Form, local: &Form) -> MergeResult {
    let mut conflicts = Vec::new();
    let values = merge_values(None, &base.values, &remote.values, &local.values, &mut conflicts);
    let mut rows = Vec::new();
    for id in list_merged_row_ids(base, remote, local) {
        match (base.find_row(id), remote.find_row(id), local.find_row(id)) {
            (base_row, Some(remote_row), Some(local_row)) => {
                let base_values = base_row.map_or_default(|row| row.values.clone());
                let values = merge_values(
                    Some(id),
                    &base_values,
                    &remote_row.values,
                    &local_row.values,
                    &mut conflicts,
                );
                rows.push(Row { id, values });
            }
            (None, Some(added_row), None) | (None, None, Some(added_row)) => rows.push(added_row.clone()),
            (Some(base_row), None, Some(local_row)) if base_row != local_row => {
                conflicts.push(MergeConflict::RemoteDeleted(id));
                rows.push(local_row.clone());
            }
            (Some(base_row), Some(remote_row), None) if base_row != remote_row => {
                conflicts.push(MergeConflict::LocalDeleted(remote_row.clone()));
            }
            _ => {}
        }
    }
    MergeResult {
        form: Form { values, rows },
        conflicts,
    }
}

/// Returns the ids of the rows of both sides. The local order applies if `local` reordered the rows or `remote`
/// changed nothing, and the remote order otherwise.
fn list_merged_row_ids(base: &Form, remote: &Form, local: &Form) -> Vec<RowId> {
    let (primary, secondary) = if is_reordered(base, local) || remote == base {
        (local, remote)
    } else {
        (remote, local)
    };
    let mut row_ids: Vec<RowId> = primary.rows.iter().map(|row| row.id).collect();
    for row in &secondary.rows {
        if primary.find_row(row.id).is_none() {
            row_ids.push(row.id);
        }
    }
    row_ids
}

fn merge_values(
    row_id: Option<RowId>,
    base: &FieldValues,
    remote: &FieldValues,
    local: &FieldValues,
    conflicts: &mut Vec<MergeConflict>,
) -> FieldValues {
    let mut merged = local.clone();
    for field in list_changed_fields(base, remote) {
        let base_text = base.get_text(field);
        let remote_text = remote.get_text(field);
        let local_text = local.get_text(field);
        if local_text == base_text {
            merged.set_text(field, remote_text);
        } else if local_text != remote_text {
            conflicts.push(MergeConflict::Field {
                path: FieldPath::new(row_id, field),
                base: base_text.to_owned(),
                remote: remote_text.to_owned(),
            });
        }
    }
    merged
}

/// Returns the names of the fields whose text differs between `before` and `after`.
fn list_changed_fields<'a>(before: &'a FieldValues, after: &'a FieldValues) -> impl Iterator<Item = &'a str> {
    let added_names = after.keys().filter(|name| !before.contains_key(*name));
    let names = before.keys().chain(added_names);
    names
        .filter(|name| before.get(*name) != after.get(*name))
        .map(String::as_str)
}

impl MergeConflict {
    /// Changes the merged `form` to have `side` of this conflict.
    pub fn apply_resolution(&self, side: MergeSide, form: &mut Form) {
        if side == MergeSide::Local {
            return;
        }
        match self {
            Self::Field { path, remote, .. } => form.set_text(path, remote),
            Self::RemoteDeleted(id) => form.rows.retain(|row| row.id != *id),
            Self::LocalDeleted(row) => form.rows.push(row.clone()),
            Self::Group(conflict) => conflict.scope.replace_fields(form, &conflict.remote),
        }
    }

    /// Whether this unresolved conflict still describes `remote_form`, the result of a later concurrent save.
    pub(crate) fn is_current(&self, remote_form: &Form) -> bool {
        match self {
            Self::Field { path, remote, .. } => remote_form.get_text(path.row, &path.field) == remote,
            Self::RemoteDeleted(id) => remote_form.find_row(*id).is_none(),
            Self::LocalDeleted(row) => remote_form.find_row(row.id) == Some(row),
            // `Section::merge_forms` rebuilds it with the latest remote fields.
            Self::Group(_) => false,
        }
    }

    /// Whether resolving `scope` as a unit also resolves this conflict.
    pub(crate) fn is_within_scope(&self, scope: &FieldScope) -> bool {
        match self {
            Self::Field { path, .. } if path.row.is_none() => scope.contains(&path.field),
            _ => scope.is_whole_form(),
        }
    }
}
