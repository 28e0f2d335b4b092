//! Finds the changes to a section that the policy's status forbids.

use super::{Coverage, Difference, Item, SectionData, Status};
use crate::form::{FieldPath, Violation};

const CONTACT_FIELD_SUFFIXES: [&str; 3] = [".phone", ".email", ".address"];

impl Status {
    /// Returns a violation for each forbidden change. `saved` and `proposed` are two states of one section, and
    /// `differences` lists the changes between them.
    pub(super) fn validate_change(
        self,
        saved: &SectionData,
        proposed: &SectionData,
        differences: &[Difference],
    ) -> Vec<Violation> {
        let section = proposed.get_section();
        let Some(error) = self.get_restriction(section) else {
            return Vec::new();
        };
        let paths = if !self.allows_changes(section) {
            vec![FieldPath::new(None, "")]
        } else if let (SectionData::Coverage(saved), SectionData::Coverage(proposed)) = (saved, proposed) {
            list_added_cover_paths(saved, proposed)
        } else {
            list_non_contact_paths(differences)
        };
        paths
            .into_iter()
            .map(|path| Violation::new(path, error.clone()))
            .collect()
    }
}

/// Returns whether `field` of the basic info is a party's phone, email or address.
pub(super) fn is_contact_field(field: &str) -> bool {
    CONTACT_FIELD_SUFFIXES.iter().any(|suffix| field.ends_with(suffix))
}

fn list_non_contact_paths(differences: &[Difference]) -> Vec<FieldPath> {
    let mut paths = Vec::new();
    for Difference { field, .. } in differences {
        if !is_contact_field(field) {
            paths.push(FieldPath::new(None, field));
        }
    }
    paths
}

fn list_added_cover_paths(saved: &Coverage, proposed: &Coverage) -> Vec<FieldPath> {
    let mut paths = Vec::new();
    for item in &proposed.items {
        if let Some(field) = find_added_cover_field(saved, item) {
            paths.push(FieldPath::new(Some(item.id), field));
        }
    }
    paths
}

/// Returns the first field in which `item` covers more than it does in `saved`.
fn find_added_cover_field(saved: &Coverage, item: &Item) -> Option<&'static str> {
    let Some(saved_item) = saved.find_item(item.id) else {
        return Some("plan");
    };
    if item.kind != saved_item.kind {
        Some("kind")
    } else if item.sum_insured > saved_item.sum_insured {
        Some("sum_insured")
    } else if item.starts_on < saved_item.starts_on {
        Some("starts_on")
    } else if item.get_last_day() > saved_item.get_last_day() {
        Some("ends_on")
    } else if item.waiting_days.unwrap_or(0) < saved_item.waiting_days.unwrap_or(0) {
        Some("waiting_days")
    } else if item.deductible.unwrap_or_default() < saved_item.deductible.unwrap_or_default() {
        Some("deductible")
    } else {
        None
    }
}
