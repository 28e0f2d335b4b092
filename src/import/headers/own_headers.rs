//! The headers that Policydesk itself writes: an export's labels, and the paths of fields.

use std::{collections::HashMap, sync::LazyLock};

use domain::{i18n::Language, presentation::ColumnTarget};

use super::{
    HeaderMatch,
    groups::{HeaderGroup, Qualifier, TARGETS, get_field_name},
};
use crate::import::labels::normalize_label;

/// Follows the party, beneficiary or cover in a label.
const LABEL_SEPARATOR: char = '·';

static TARGETS_BY_LABEL: LazyLock<HashMap<String, ColumnTarget>> = LazyLock::new(|| {
    let mut targets = HashMap::new();
    for &target in TARGETS.iter() {
        for language in [Language::English, Language::Chinese] {
            targets.insert(split_number(&target.format_label(language)).0, target);
        }
    }
    targets
});

/// The policy's own fields are left out, since their paths are ordinary words.
static TARGETS_BY_PATH: LazyLock<HashMap<String, ColumnTarget>> = LazyLock::new(|| {
    let section_targets = TARGETS.iter().filter(|target| target.section.is_some());
    section_targets
        .map(|target| (split_number(&target.to_path()).0, *target))
        .collect()
});

/// Returns the field of a label such as `Cover 2 · Premium`, or of a path such as `basic.owner.name`.
pub(super) fn match_own_header(header: &str) -> Option<HeaderMatch> {
    let (key, number) = split_number(header);
    let target = if header.contains(LABEL_SEPARATOR) {
        TARGETS_BY_LABEL.get(&key)?
    } else {
        TARGETS_BY_PATH.get(&key)?
    };
    build_own_match(*target, number)
}

/// Returns whether `header` is a label with [`LABEL_SEPARATOR`], which only a template or an export has.
pub(in crate::import) fn is_qualified_label(header: &str) -> bool {
    header.contains(LABEL_SEPARATOR) && match_own_header(header).is_some()
}

/// Returns the field of a label that has no [`LABEL_SEPARATOR`], such as `Designation`. Such a header may mean
/// something else in a file for which [`is_qualified_label`] is true of no header.
pub(in crate::import) fn match_unqualified_label(header: &str) -> Option<HeaderMatch> {
    let target = *TARGETS_BY_LABEL.get(&normalize_label(header))?;
    if HeaderGroup::from_target(target) != HeaderGroup::Policy {
        return None;
    }
    build_own_match(target, None)
}

fn build_own_match(target: ColumnTarget, number: Option<u32>) -> Option<HeaderMatch> {
    let group = HeaderGroup::from_target(target);
    Some(HeaderMatch {
        number,
        is_own_header: true,
        ..HeaderMatch::new(group, get_field_name(target), Qualifier::Explicit)?
    })
}

/// Returns the normalized `header` without its digits, and the number that they make.
fn split_number(header: &str) -> (String, Option<u32>) {
    let (digits, words): (String, String) = normalize_label(header).chars().partition(char::is_ascii_digit);
    (words, digits.parse().ok())
}
