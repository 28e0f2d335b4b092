//! An import: the profile of its file, the mapping of its columns, and the outcome of a run.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{i18n::Language, values::choices};

/// A cause's first findings are always its examples. Later ones are only if their value or message is new.
const MIN_EXAMPLE_COUNT: usize = 3;
const MAX_EXAMPLE_COUNT: usize = 10;
/// The most causes that an outcome lists.
const MAX_CAUSE_COUNT: usize = 200;

choices!(
    /// The order of the parts of a numeric date.
    DateOrder {
        DayFirst = "day_first" day_first,
        MonthFirst = "month_first" month_first,
        YearFirst = "year_first" year_first,
    }
);

choices!(
    /// What an import did with one policy of its file.
    ImportStatus as "Fate" {
        Added = "added" import_status_added,
        Updated = "updated" import_status_updated,
        PendingApproval = "pending_approval" import_status_pending_approval,
        Unchanged = "unchanged" import_status_unchanged,
        Skipped = "skipped" import_status_skipped,
        Rejected = "refused" import_status_rejected,
    }
);

/// An uploaded file, with its mapping and the outcome of its latest run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    #[serde(rename = "survey")]
    pub profile: FileProfile,
    /// The header row that the user chose. Absent if it was detected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_header_row: Option<u64>,
    /// The suggested mapping, until a change or a run supplies another.
    pub mapping: Mapping,
    /// The name under which `mapping` was saved or loaded. Absent if it has changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_mapping: Option<String>,
    /// The name under which `mapping` was saved or loaded, if it has changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_mapping: Option<String>,
    /// The `update` of the latest change or run.
    #[serde(default)]
    pub update: bool,
    /// The outcome of the latest run. Null until a run has finished.
    pub outcome: Option<ImportOutcome>,
}

impl Import {
    /// Returns an import that has not run, of a file whose header row was detected.
    pub fn new(profile: FileProfile, mapping: Mapping) -> Self {
        Self {
            profile,
            chosen_header_row: None,
            mapping,
            saved_mapping: None,
            edited_mapping: None,
            update: false,
            outcome: None,
        }
    }
}

/// The structure of an uploaded file, from a first pass over all of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Survey")]
pub struct FileProfile {
    /// The text encoding of a CSV file.
    pub encoding: Option<String>,
    /// The sheet of a workbook that is imported.
    pub sheet: Option<String>,
    /// The sheets that are not imported.
    pub other_sheets: Vec<String>,
    /// The number of the row that has the column headers, or 0 if the file has none.
    pub header_row: u64,
    /// The number of data rows.
    #[serde(rename = "rows")]
    pub row_count: u64,
    /// The number of data rows that a workbook hides. They are imported like the others.
    #[serde(default, rename = "hidden_rows")]
    pub hidden_row_count: u64,
    pub columns: Vec<ColumnProfile>,
}

impl FileProfile {
    /// Returns the row count, the header row, and the sheet or the encoding on one line, in `language`.
    pub fn format_summary(&self, language: Language) -> String {
        let sheet_or_encoding = self.sheet.as_deref().or(self.encoding.as_deref()).unwrap_or_default();
        if self.header_row == 0 {
            return language.headerless_profile_summary(self.row_count, sheet_or_encoding);
        }
        language.file_profile_summary(self.row_count, self.header_row, sheet_or_encoding)
    }
}

/// The header, sample values and detected formats of one column.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ColumnSurvey")]
pub struct ColumnProfile {
    pub header: String,
    /// The first few distinct values. Any that may be an identity number is masked.
    pub values: Vec<String>,
    /// The only date order that fits the column, if any of its dates needs one.
    pub date_order: Option<DateOrder>,
    /// An example of an ambiguous date, if the other values of the column do not determine the order.
    pub ambiguous_date: Option<String>,
    /// Whether the column's numbers have a comma as their decimal mark.
    pub has_decimal_comma: bool,
}

/// Maps the columns of a file to the fields of a policy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    pub columns: Vec<ColumnMapping>,
    /// By field path, the value to use where the file has none.
    pub constants: BTreeMap<String, String>,
}

/// Maps one column to a field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Column")]
pub struct ColumnMapping {
    pub header: String,
    /// A field path, such as `basic.owner.name` or `coverage.items[0].plan`. If null, the column is ignored.
    pub field: Option<String>,
    /// Columns with the same field are concatenated, in ascending order of this number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub join_order: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// Maps the file's own codes to the codes of the field. An empty code is a blank, and `?` is undecided.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub codes: BTreeMap<String, String>,
    /// The field for which `codes` were chosen. If `field` differs, `codes` is discarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codes_field: Option<String>,
    /// A field that this column's header and another's match equally well. While this column is ignored, and no
    /// column or constant supplies that field, a run is rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate_field: Option<String>,
}

impl Mapping {
    /// Removes what a form leaves in a mapping: stale codes, entries with no header, and redundant entries.
    pub fn normalize(&mut self) {
        let mut mapped_headers = BTreeSet::new();
        for column in &mut self.columns {
            column.field.take_if(|field| field.is_empty());
            column.resolve_form_codes();
            if column.field.is_some() {
                mapped_headers.insert(column.header.clone());
            }
        }
        let mut seen_entries = BTreeSet::new();
        self.columns.retain(|column| {
            let is_superseded = column.field.is_none() && mapped_headers.contains(&column.header);
            let is_first = seen_entries.insert((column.header.clone(), column.field.clone()));
            !column.header.is_empty() && !is_superseded && is_first
        });
    }
}

impl ColumnMapping {
    /// The code of a value whose meaning has not been decided. A policy that has the value is rejected.
    pub const UNDECIDED_CODE: &str = "?";
    /// Stands for the empty code in an entry that has a `codes_field`, since a form sends no empty field.
    pub const FORM_BLANK_CODE: &str = "-";

    /// Clears `codes_field`, and removes the codes if the field has changed since they were chosen.
    fn resolve_form_codes(&mut self) {
        let Some(codes_field) = self.codes_field.take() else {
            return;
        };
        if self.field != Some(codes_field) {
            self.codes.clear();
        }
        for code in self.codes.values_mut() {
            if code == Self::FORM_BLANK_CODE {
                code.clear();
            }
        }
    }
}

/// The name of an uploaded file, and options that override what would be detected.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Upload")]
pub struct UploadOptions {
    /// The file name.
    pub name: String,
    /// The text encoding of a CSV file.
    pub encoding: Option<String>,
    /// The sheet of a workbook to import.
    pub sheet: Option<String>,
    /// The number of the row that has the column headers, counted from 1. Give 0 if the file has none.
    pub header_row: Option<u64>,
}

/// A run of an import.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Run")]
pub struct ImportRunRequest {
    /// Defaults to the import's current mapping.
    pub mapping: Option<Mapping>,
    /// The name of a saved mapping to use, in place of `mapping`.
    pub saved_mapping: Option<String>,
    /// The sheet that the caller has seen. The run is rejected if the import reads another.
    pub expected_sheet: Option<String>,
    /// A name under which to save the run's mapping.
    pub save_as: Option<String>,
    /// If true, the run reports its outcome and changes no policy.
    pub dry_run: bool,
    /// Whether to update an existing policy that differs from the file.
    pub update: bool,
}

/// The outcome of a run of an import.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Outcome")]
pub struct ImportOutcome {
    pub dry_run: bool,
    pub update: bool,
    /// The number of policies with each `Fate`.
    #[serde(rename = "policies")]
    pub policy_counts: BTreeMap<ImportStatus, u64>,
    /// The number of warnings about policies that were added.
    #[serde(rename = "warnings")]
    pub warning_count: u64,
    /// The number of rows that were totals, footers, fillers or repeated headers. Each has a finding.
    #[serde(default, rename = "ignored_rows")]
    pub ignored_row_count: u64,
    /// The first few policies.
    pub preview: Vec<PreviewRow>,
    /// The first few errors and warnings. The report file has all of them.
    #[serde(rename = "findings")]
    pub issues: Vec<ImportIssue>,
    /// All findings, grouped by cause. Rejections come first, and then the most frequent.
    #[serde(default, rename = "causes")]
    pub issue_groups: Vec<IssueGroup>,
    /// Whether the import's mapping or `update` has changed since this run.
    #[serde(default, rename = "outdated")]
    pub is_outdated: bool,
}

impl ImportOutcome {
    /// Returns the label of `status`, which in a dry run says what would happen.
    pub fn get_status_label(&self, status: ImportStatus, language: Language) -> &'static str {
        match status {
            ImportStatus::Added if self.dry_run => language.would_be_added(),
            ImportStatus::Updated if self.dry_run => language.would_be_updated(),
            ImportStatus::PendingApproval if self.dry_run => language.would_be_sent_for_approval(),
            ImportStatus::Skipped if self.dry_run => language.would_be_skipped(),
            ImportStatus::Rejected if self.dry_run => language.would_be_rejected(),
            _ => status.label(language),
        }
    }

    /// Returns the label and the policy count of each status. `PendingApproval` is listed only if a policy has it.
    pub fn list_status_counts(&self, language: Language) -> Vec<(&'static str, u64)> {
        let mut counts = Vec::new();
        for status in ImportStatus::ALL {
            let policy_count = self.policy_counts.get(&status).copied().unwrap_or(0);
            if policy_count > 0 || status != ImportStatus::PendingApproval {
                counts.push((self.get_status_label(status, language), policy_count));
            }
        }
        counts
    }

    /// Counts `issue` in the group of its cause. A cause beyond the first `MAX_CAUSE_COUNT` gets no group.
    pub fn group_issue(&mut self, issue: &ImportIssue) {
        let is_same_cause = |group: &&mut IssueGroup| {
            group.status == issue.status && group.code == issue.code && group.column == issue.column
        };
        if let Some(group) = self.issue_groups.iter_mut().find(is_same_cause) {
            group.add_issue(issue);
        } else if self.issue_groups.len() < MAX_CAUSE_COUNT {
            self.issue_groups.push(IssueGroup {
                status: issue.status,
                column: issue.column.clone(),
                code: issue.code.clone(),
                count: 1,
                examples: vec![issue.clone()],
            });
        }
    }

    /// Sorts the groups by status, from rejections to warnings, and then by descending count.
    pub fn sort_issue_groups(&mut self) {
        self.issue_groups
            .sort_by_key(|group| Reverse((group.status, group.count)));
    }
}

/// The findings that have the same `fate`, `column` and `code`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Cause")]
pub struct IssueGroup {
    #[serde(rename = "fate")]
    pub status: ImportStatus,
    pub column: String,
    pub code: String,
    /// The number of findings.
    pub count: u64,
    /// The first three findings, and then those with another value or message, up to ten in all.
    pub examples: Vec<ImportIssue>,
}

impl IssueGroup {
    /// Returns the message of the first example.
    pub fn get_first_cause(&self) -> &str {
        self.examples.first().map_or("", |example| &example.cause)
    }

    fn add_issue(&mut self, issue: &ImportIssue) {
        self.count += 1;
        if self.examples.len() == MAX_EXAMPLE_COUNT {
            return;
        }
        let is_alike = |example: &ImportIssue| example.value == issue.value && example.cause == issue.cause;
        if self.examples.len() < MIN_EXAMPLE_COUNT || !self.examples.iter().any(is_alike) {
            self.examples.push(issue.clone());
        }
    }
}

/// A summary of one policy as it was parsed, in display text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Previewed")]
pub struct PreviewRow {
    pub number: String,
    #[serde(rename = "fate")]
    pub status: ImportStatus,
    pub parties: String,
    pub beneficiaries: String,
    pub coverage: String,
}

/// The reason why a policy was rejected, or a warning about a policy that was imported.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct ImportIssue {
    /// The row number in the file.
    pub row: u64,
    /// The policy number.
    pub policy: String,
    #[serde(rename = "fate")]
    pub status: ImportStatus,
    /// The column's header.
    pub column: String,
    pub value: String,
    pub code: String,
    /// The message for `code`.
    pub cause: String,
}
