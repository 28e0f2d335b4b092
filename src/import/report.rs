//! An import's report: for each issue, its row, column, value and cause.

use std::{fs::File, io};

use domain::{
    api::{ExportFormat, ImportIssue, ImportOutcome, ImportStatus},
    error::ValidationError,
    form::FieldType,
    i18n::Language,
};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::mpsc;

use super::{mapped_policy::LocatedError, plan::ImportPlan};
use crate::{
    error::{Result, ServiceError},
    infra::{
        low_priority::spawn_low_priority,
        spreadsheet::{ColumnType, OutputColumn, SheetRow, SpreadsheetError, write_table},
    },
};

/// The most characters of a cell that an issue quotes.
const MAX_VALUE_LENGTH: usize = 200;
/// How many batches of issues may wait for the writer.
const CHANNEL_CAPACITY: usize = 2;

/// Writes issues to a CSV file, on a background thread.
pub(super) struct ReportWriter {
    sender: mpsc::Sender<Vec<ImportIssue>>,
    result: BoxFuture<'static, io::Result<Result<(), SpreadsheetError>>>,
}

impl ReportWriter {
    /// Starts the thread. `outcome` gives the labels of the statuses, which differ in a dry run.
    pub fn start(mut file: File, outcome: ImportOutcome, language: Language) -> Self {
        let (sender, mut receiver) = mpsc::channel::<Vec<ImportIssue>>(CHANNEL_CAPACITY);
        let result = spawn_low_priority(move || {
            let issues = std::iter::from_fn(|| receiver.blocking_recv()).flatten();
            let mut rows = issues.map(|issue| Ok(build_report_row(issue, &outcome, language)));
            write_table(ExportFormat::Csv, &build_report_columns(language), &mut rows, &mut file)
        });
        Self {
            sender,
            result: result.boxed(),
        }
    }

    /// Queues `issues`, and waits while the queue is full.
    pub async fn write_issues(&mut self, issues: Vec<ImportIssue>) {
        // Sending fails only if the thread has, which `finish` reports.
        _ = self.sender.send(issues).await;
    }

    /// Waits until every issue is written. Fails if the file could not be.
    pub async fn finish(self) -> Result<()> {
        drop(self.sender);
        let write_result = self.result.await.map_err(ServiceError::internal)?;
        Ok(write_result?)
    }
}

/// Returns an issue for each of `errors`, which are about `rows`. If `status` leaves the policy out, every other row of
/// it gets an issue too.
pub(super) fn list_issues(
    plan: &ImportPlan,
    rows: &[SheetRow],
    status: ImportStatus,
    mut errors: Vec<LocatedError>,
    language: Language,
) -> Vec<ImportIssue> {
    if matches!(status, ImportStatus::Rejected | ImportStatus::Skipped) {
        let first_error_index = errors.first().map_or(0, |error| error.row_index);
        let row = rows[first_error_index].number as usize;
        for row_index in 0..rows.len() {
            if errors.iter().all(|error| error.row_index != row_index) {
                errors.push(LocatedError::new(
                    row_index,
                    None,
                    ValidationError::RejectedWithRow { row },
                ));
            }
        }
    }
    errors
        .into_iter()
        .map(|error| build_issue(plan, rows, status, error, language))
        .collect()
}

fn build_issue(
    plan: &ImportPlan,
    rows: &[SheetRow],
    status: ImportStatus,
    LocatedError {
        row_index,
        target,
        mut error,
    }: LocatedError,
    language: Language,
) -> ImportIssue {
    let row = &rows[row_index];
    let source = plan.sources.iter().find(|source| Some(source.target) == target);
    let columns = source.map_or(&[][..], |source| &source.columns);
    let field_label = target.map_or_default(|target| target.format_label(language));
    if error == ValidationError::Required && source.is_none() {
        error = ValidationError::Unmapped {
            field: field_label.clone(),
        };
    }
    if let ValidationError::UnknownChoice { choices } = &mut error
        && let Some(FieldType::Choice(list_options)) = target.map(|target| target.field.field_type)
    {
        let labels: Vec<&str> = list_options(language).into_iter().map(|(_, label)| label).collect();
        *choices = labels.join(language.list_separator());
    }

    let headers: Vec<&str> = columns.iter().map(|column| column.header.as_str()).collect();
    let cells: Vec<String> = columns
        .iter()
        .map(|column| {
            column
                .redaction
                .redact_cell(row.get_cell(column.index), MAX_VALUE_LENGTH)
        })
        .collect();
    // The description of a change may quote any row of the policy.
    let quoted_rows = if matches!(status, ImportStatus::Updated | ImportStatus::PendingApproval) {
        rows
    } else {
        std::slice::from_ref(row)
    };
    let policy_number = plan.redact_policy_number(plan.read_policy_number(&rows[0]), &rows[0]);
    ImportIssue {
        row: row.number,
        policy: truncate_value(&policy_number),
        status,
        column: if headers.is_empty() {
            field_label
        } else {
            headers.join(" + ")
        },
        value: match error {
            // A cell that has the number among other text is not masked.
            ValidationError::MisplacedIdentityNumber => String::new(),
            _ => truncate_value(&cells.join(" ")),
        },
        code: error.code().to_owned(),
        cause: plan.redact_quoted_cells(error.format_message(language), quoted_rows),
    }
}

fn truncate_value(text: &str) -> String {
    text.chars().take(MAX_VALUE_LENGTH).collect()
}

fn build_report_columns(language: Language) -> [OutputColumn; 7] {
    [
        OutputColumn::new(language.row(), ColumnType::Number),
        OutputColumn::new(language.column(), ColumnType::Text),
        OutputColumn::new(language.value(), ColumnType::Text),
        OutputColumn::new(language.cause(), ColumnType::Text),
        OutputColumn::new(language.policy_number(), ColumnType::Text),
        OutputColumn::new(language.outcome(), ColumnType::Text),
        OutputColumn::new(language.code(), ColumnType::Text),
    ]
}

fn build_report_row(issue: ImportIssue, outcome: &ImportOutcome, language: Language) -> Vec<String> {
    vec![
        issue.row.to_string(),
        issue.column,
        issue.value,
        issue.cause,
        issue.policy,
        outcome.get_status_label(issue.status, language).to_owned(),
        issue.code,
    ]
}
