//! The three-way merge loses neither side's changes, and adds none.

use domain::form::{FieldPath, Form, MergeConflict, MergeResult, MergeSide, Row, RowId, merge_forms};
use proptest::prelude::*;

const FIELDS: [&str; 3] = ["name", "share", "rank"];

#[derive(Clone, Debug)]
enum Edit {
    SetText {
        row_index: Option<usize>,
        field_index: usize,
        text: String,
    },
    AddRow,
    RemoveRow(usize),
    SwapRows(usize, usize),
}

fn generate_edits() -> impl Strategy<Value = Vec<Edit>> {
    let set_text =
        (prop::option::of(0..5_usize), 0..3_usize, "[abc]?").prop_map(|(row_index, field_index, text)| Edit::SetText {
            row_index,
            field_index,
            text,
        });
    let edit = prop_oneof![
        4 => set_text,
        1 => Just(Edit::AddRow),
        1 => (0..5_usize).prop_map(Edit::RemoveRow),
        1 => (0..5_usize, 0..5_usize).prop_map(|(first, second)| Edit::SwapRows(first, second)),
    ];
    prop::collection::vec(edit, 0..6)
}

fn build_base() -> Form {
    let build_row = |id: u128| Row::new(RowId::from_u128(id), &[("name", "a"), ("share", "b")]);
    Form {
        values: build_row(0).values,
        rows: (1..5).map(build_row).collect(),
    }
}

/// Returns the base after `edits`. Added rows get ids from `first_new_id` on.
fn apply_edits(edits: &[Edit], first_new_id: u128) -> Form {
    let mut form = build_base();
    for (new_id, edit) in (first_new_id..).zip(edits) {
        let row_count = form.rows.len();
        match *edit {
            Edit::SetText {
                row_index,
                field_index,
                ref text,
            } => {
                let row_id = row_index.and_then(|index| form.rows.get(index)).map(|row| row.id);
                form.set_text(&FieldPath::new(row_id, FIELDS[field_index]), text);
            }
            Edit::AddRow => form.rows.push(Row::new(RowId::from_u128(new_id), &[("name", "new")])),
            Edit::RemoveRow(index) if index < row_count => {
                form.rows.remove(index);
            }
            Edit::SwapRows(first, second) if first.max(second) < row_count => form.rows.swap(first, second),
            _ => {}
        }
    }
    form
}

/// Returns the merged form with every conflict resolved in favor of `side`.
pub fn resolve_conflicts(merged: &MergeResult, side: MergeSide) -> Form {
    let mut form = merged.form.clone();
    for conflict in &merged.conflicts {
        conflict.apply_resolution(side, &mut form);
    }
    form
}

/// Whether `result` has every change that `side` made to the base.
fn includes_changes(result: &Form, side: &Form) -> bool {
    let base = build_base();
    for row_id in side.rows.iter().map(|row| Some(row.id)).chain([None]) {
        let has_row = result.get_values(row_id).is_some();
        for field in FIELDS {
            let text = side.get_text(row_id, field);
            let is_edited = text != base.get_text(row_id, field);
            if is_edited && (!has_row || result.get_text(row_id, field) != text) {
                return false;
            }
        }
    }
    let mut removed_rows = base.rows.iter().filter(|row| side.find_row(row.id).is_none());
    removed_rows.all(|row| result.find_row(row.id).is_none())
}

proptest! {
    #![proptest_config(crate::build_seeded_config())]

    #[test]
    fn merging_an_unchanged_or_identical_side_changes_nothing(edits in generate_edits()) {
        let base = build_base();
        let changed = apply_edits(&edits, 100);
        for (remote, local) in [(&base, &changed), (&changed, &base), (&changed, &changed)] {
            let expected = MergeResult { form: changed.clone(), conflicts: Vec::new() };
            prop_assert_eq!(merge_forms(&base, remote, local), expected);
        }
    }

    #[test]
    fn resolving_for_a_side_retains_all_its_changes(remote_edits in generate_edits(), local_edits in generate_edits()) {
        let remote = apply_edits(&remote_edits, 100);
        let local = apply_edits(&local_edits, 200);
        let merged = merge_forms(&build_base(), &remote, &local);
        prop_assert!(includes_changes(&resolve_conflicts(&merged, MergeSide::Local), &local));
        prop_assert!(includes_changes(&resolve_conflicts(&merged, MergeSide::Remote), &remote));

        let mut row_ids: Vec<RowId> = merged.form.rows.iter().map(|row| row.id).collect();
        row_ids.sort();
        prop_assert!(row_ids.array_windows().all(|[id, next_id]| id != next_id));
    }

    #[test]
    fn field_conflict_requires_two_different_changes(
        remote_edits in generate_edits(),
        local_edits in generate_edits(),
    ) {
        let remote_form = apply_edits(&remote_edits, 100);
        let local_form = apply_edits(&local_edits, 200);
        for conflict in merge_forms(&build_base(), &remote_form, &local_form).conflicts {
            if let MergeConflict::Field { path, base, remote } = conflict {
                let local = local_form.get_text(path.row, &path.field);
                prop_assert!(base != remote && base != local && remote != local);
            }
        }
    }
}

#[test]
fn merges_a_reordering_with_an_edit() {
    let set_name = Edit::SetText {
        row_index: Some(0),
        field_index: 0,
        text: "c".into(),
    };
    let edited = apply_edits(&[set_name], 100);
    let reordered = apply_edits(&[Edit::SwapRows(0, 3)], 200);
    for (remote, local) in [(&edited, &reordered), (&reordered, &edited)] {
        let merged = merge_forms(&build_base(), remote, local);
        let rows: Vec<_> = merged
            .form
            .rows
            .iter()
            .map(|row| (row.id.as_u128(), row.get_text("name")))
            .collect();
        assert_eq!(rows, [(4, "a"), (2, "a"), (3, "a"), (1, "c")]);
    }
}
