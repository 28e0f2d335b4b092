//! Names the fields that a change touches. Two changes overlap if their lists have a name in common.
//!
//! The names are stored with change requests, so their spelling is permanent.

use super::{Section, person_fields::normalize_name};
use crate::form::{Form, RowId, is_reordered};

/// The only field of a change of status.
pub const STATUS_FIELD: &str = "status";
/// The fields that say who a beneficiary is, or what an item of coverage is.
const ROW_SUBJECT_FIELDS: [&str; 6] = ["name", "born_on", "identity.number", "plan", "role", "kind"];

/// Returns a name for each field of `section` that differs between `before` and `after`, such as `basic/owner.phone`
/// or `coverage/ROW_ID/sum_insured`.
///
/// A removed row changes all of its fields. An added row is named by its title, as in `coverage/added/term20`, because
/// a repeated request may give it another id. A new order of the rows is `coverage/order`.
pub fn list_changed_fields(section: Section, before: &Form, after: &Form) -> Vec<String> {
    let schema = section.get_schema();
    let mut names = Vec::new();
    for field in schema.fields {
        if before.get_text(None, field.name) != after.get_text(None, field.name) {
            names.push(format_field_name(section, None, field.name));
        }
    }
    for row in &before.rows {
        let new_row = after.find_row(row.id);
        for field in schema.row_fields {
            if new_row.is_none_or(|new_row| new_row.get_text(field.name) != row.get_text(field.name)) {
                names.push(format_field_name(section, Some(row.id), field.name));
            }
        }
    }
    for title in list_added_titles(before, after) {
        names.push([section.code(), "added", &title].join("/"));
    }
    if is_reordered(before, after) {
        names.push(format_field_name(section, None, "order"));
    }
    names
}

/// Returns whether `first` and `second` each add a row with the same title to `base`. Their merge has no conflict, but
/// has that row twice.
pub fn adds_same_row(base: &Form, first: &Form, second: &Form) -> bool {
    let first_titles = list_added_titles(base, first);
    let second_titles = list_added_titles(base, second);
    first_titles.iter().any(|title| second_titles.contains(title))
}

/// Returns whether `request` changes or removes a row of `base` that names another person or product in `current`.
/// Their merge may have no conflict, but applies the request to something that its approver did not read.
pub fn edits_replaced_row(base: &Form, current: &Form, request: &Form) -> bool {
    for base_row in &base.rows {
        if let Some(current_row) = current.find_row(base_row.id)
            && request.find_row(base_row.id) != Some(base_row)
            && ROW_SUBJECT_FIELDS
                .iter()
                .any(|field| current_row.get_text(field) != base_row.get_text(field))
        {
            return true;
        }
    }
    false
}

/// Returns the title of each row that only `after` has, without spaces or letter case.
fn list_added_titles(before: &Form, after: &Form) -> Vec<String> {
    let mut titles = Vec::new();
    for row in &after.rows {
        if before.find_row(row.id).is_none() {
            titles.push(normalize_name(row.get_title()));
        }
    }
    titles
}

/// Returns the name that [`list_changed_fields`] gives `field` of the row `row_id`, or of the form for `None`.
pub fn format_field_name(section: Section, row_id: Option<RowId>, field: &str) -> String {
    match row_id {
        Some(row_id) => [section.code(), &row_id.to_string(), field].join("/"),
        None => [section.code(), field].join("/"),
    }
}
