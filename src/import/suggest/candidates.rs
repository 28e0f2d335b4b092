//! Lists the fields that each column could be mapped to.

use std::cmp::Reverse;

use domain::{
    api::{ColumnProfile, FileProfile},
    form::{FieldType, MAX_ROWS},
    policy::Section,
};

use super::{
    ColumnCandidate, STREET_JOIN_ORDER,
    evidence::{Evidence, evaluate_values},
    neighbors::Neighbors,
};
use crate::import::{
    codes::find_choice_code,
    headers::{
        Certainty, HeaderGroup, HeaderMatch, Qualifier, has_only_known_words, is_qualified_label, list_header_matches,
        match_unqualified_label, names_other_person,
    },
    profile::strip_column_suffix,
};

/// A prefix is a table's if at least this many headers have it.
const MIN_PREFIXED_HEADERS: usize = 4;

/// Returns the candidates of each column of `profile`, best first. Their targets have their own row indexes.
pub(super) fn list_candidates(profile: &FileProfile) -> Vec<Vec<ColumnCandidate>> {
    let headers = strip_table_prefix(profile);
    let has_own_headers = headers.iter().any(|header| is_qualified_label(header));
    let mut columns = Vec::new();
    for (column_index, column) in profile.columns.iter().enumerate() {
        let header = headers[column_index];
        let header_matches = match match_unqualified_label(header) {
            Some(header_match) if has_own_headers => vec![header_match],
            _ => list_header_matches(header),
        };
        columns.push(evaluate_matches(column_index, header_matches, column));
    }
    confirm_identity_numbers(&mut columns);
    for candidates in &mut columns {
        candidates.retain(is_supported);
    }

    let mut neighbors = Neighbors::new(&columns);
    for (candidates, header) in columns.iter_mut().zip(headers) {
        neighbors.resolve_column(candidates);
        if candidates.is_empty() && names_other_person(header) {
            neighbors.record_other_person();
        }
    }
    remove_misplaced_candidates(&mut columns);
    remove_contradicted_amounts(&mut columns, profile);
    assign_row_indexes(&mut columns);
    columns
}

/// Returns the headers without the unknown prefix that all of them have, such as `LP01_`.
fn strip_table_prefix(profile: &FileProfile) -> Vec<&str> {
    let columns = profile.columns.iter();
    let headers: Vec<&str> = columns.map(|column| strip_column_suffix(&column.header)).collect();
    let first_header = headers.first().copied().unwrap_or_default();
    let prefix = first_header.split_inclusive(['_', '.', '-']).next().unwrap_or_default();
    let stripped: Option<Vec<&str>> = headers.iter().map(|header| header.strip_prefix(prefix)).collect();
    match stripped {
        Some(stripped) if stripped.len() >= MIN_PREFIXED_HEADERS && !has_only_known_words(prefix) => stripped,
        _ => headers,
    }
}

/// Returns a candidate for each of `header_matches`. Those that the values of `column` confirm come first.
fn evaluate_matches(
    column_index: usize,
    header_matches: Vec<HeaderMatch>,
    column: &ColumnProfile,
) -> Vec<ColumnCandidate> {
    let mut candidates = Vec::new();
    for header_match in header_matches {
        candidates.push(ColumnCandidate {
            column_index,
            header: header_match,
            evidence: evaluate_values(column, header_match.target),
            has_values: !column.values.is_empty(),
        });
    }
    // "Cover" is a kind of cover if its values are known as such, and otherwise a plan.
    candidates.sort_by_key(|candidate| Reverse((candidate.evidence, candidate.header.certainty == Certainty::Certain)));
    candidates
}

/// "Owner ID" is an identity number, and not a customer's, if the column beside it has the kind of document.
fn confirm_identity_numbers(columns: &mut [Vec<ColumnCandidate>]) {
    let is_kind_column = |candidates: &Vec<ColumnCandidate>| {
        let best = candidates.first();
        best.is_some_and(|best| best.header.get_field_name() == "identity.kind")
    };
    for index in 1..columns.len() {
        if !is_kind_column(&columns[index - 1]) {
            continue;
        }
        for candidate in &mut columns[index] {
            if candidate.header.get_field_name() == "identity.number" && candidate.evidence == Evidence::Neutral {
                candidate.evidence = Evidence::Confirms;
            }
        }
    }
}

/// Returns whether the values give `candidate` the support that its alias needs.
fn is_supported(candidate: &ColumnCandidate) -> bool {
    let header = &candidate.header;
    // A column of flags may be named "Owner" or "Rider". Any other field reports its invalid values by itself.
    let is_title = ["name", "plan"].contains(&header.get_field_name());
    match header.certainty {
        Certainty::Certain if header.is_own_header || !is_title => true,
        Certainty::Certain | Certainty::Likely => candidate.evidence != Evidence::Contradicts,
        Certainty::Vague => candidate.evidence == Evidence::Confirms,
    }
}

/// Removes a second party's field, and a "State" or "Country" whose neighbors show that it means something else.
fn remove_misplaced_candidates(columns: &mut [Vec<ColumnCandidate>]) {
    let mut follows_address = false;
    for candidates in columns {
        candidates.retain(|ColumnCandidate { header, .. }| {
            let is_address = header.get_field_name() == "address";
            // Only an address has numbered parts.
            let is_second = header.target.row.is_none() && header.number > Some(1) && !is_address;
            let is_stray_part = is_address
                && header.qualifier == Qualifier::Absent
                && header.join_order > Some(STREET_JOIN_ORDER)
                && !follows_address;
            let is_country_of_address =
                header.get_field_name() == "jurisdiction" && header.certainty != Certainty::Certain && follows_address;
            !is_second && !is_stray_part && !is_country_of_address
        });
        follows_address = candidates
            .first()
            .is_some_and(|best| best.header.get_field_name() == "address");
    }
}

/// Removes an amount whose header states a frequency or a currency that the file's own column for it contradicts. An
/// annual premium is not the installment of a policy that is paid monthly.
fn remove_contradicted_amounts(columns: &mut [Vec<ColumnCandidate>], profile: &FileProfile) {
    let list_codes = |field_name: &str| {
        let best_candidates = columns.iter().filter_map(|candidates| candidates.first());
        let candidate = best_candidates
            .filter(|candidate| candidate.header.get_field_name() == field_name)
            .max_by_key(|candidate| candidate.get_priority());
        let mut codes = Vec::new();
        if let Some(candidate) = candidate {
            for value in &profile.columns[candidate.column_index].values {
                codes.push(find_choice_code(candidate.header.target.field, value));
            }
        }
        codes
    };
    let frequencies = list_codes("frequency");
    let mut currencies = list_codes("currency");
    if currencies.is_empty() {
        // A policy has one currency, so headers that state different ones contradict each other.
        for best in columns.iter().filter_map(|candidates| candidates.first()) {
            currencies.push(best.header.currency.map(|currency| currency.code()));
        }
    }
    for candidates in columns {
        candidates.retain(|ColumnCandidate { header, .. }| {
            if !matches!(header.target.field.field_type, FieldType::Money) {
                return true;
            }
            let has_frequency = header.frequency.is_none() || frequencies.iter().all(|code| *code == header.frequency);
            let has_currency = header
                .currency
                .is_none_or(|currency| currencies.iter().flatten().all(|code| *code == currency.code()));
            has_frequency && has_currency
        });
    }
}

/// Numbers the rows of each list: the base before the riders, and each group by the numbers in its headers.
fn assign_row_indexes(columns: &mut [Vec<ColumnCandidate>]) {
    for section in [Section::Beneficiaries, Section::Coverage] {
        let is_in_list = |header: &HeaderMatch| header.target.section == Some(section) && header.target.row.is_some();
        let best_candidates = columns.iter().filter_map(|candidates| candidates.first());
        let mut row_keys: Vec<(HeaderGroup, u32)> = best_candidates
            .filter(|candidate| is_in_list(&candidate.header))
            .map(|candidate| get_row_key(&candidate.header))
            .collect();
        row_keys.sort_unstable();
        row_keys.dedup();
        row_keys.truncate(MAX_ROWS);
        for candidates in columns.iter_mut() {
            candidates.retain_mut(|ColumnCandidate { header, .. }| {
                if !is_in_list(header) {
                    return true;
                }
                header.target.row = row_keys.binary_search(&get_row_key(header)).ok();
                header.target.row.is_some()
            });
        }
    }
}

fn get_row_key(header: &HeaderMatch) -> (HeaderGroup, u32) {
    (header.group, header.number.unwrap_or(1))
}
