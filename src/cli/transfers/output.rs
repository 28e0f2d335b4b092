//! What `policydesk import` prints.

use std::io::{self, Write};

use domain::{
    api::{DateOrder, FileProfile, ImportIssue, ImportOutcome, IssueGroup, Mapping, MappingQuestion},
    form::FieldType,
    i18n::Language,
    presentation::ColumnTarget,
};

use crate::{cli::output::print_line, import::ImportPlan};

/// The most open questions that are listed. The file of `--suggest-mapping` has every missing constant and code.
const MAX_LISTED_QUESTIONS: usize = 50;

/// Prints the file's size, the columns and sheets that the import leaves out, and the count of hidden rows.
pub(super) fn print_profile(profile: &FileProfile, plan: &ImportPlan, language: Language) {
    let mut unused_headers = Vec::new();
    for (index, column) in profile.columns.iter().enumerate() {
        if !plan.uses_column(index) {
            unused_headers.push(column.header.as_str());
        }
    }
    print_line(profile.format_summary(language));
    if !unused_headers.is_empty() {
        print_line(language.excluded_columns(unused_headers.join(", ")));
    }
    if !profile.other_sheets.is_empty() {
        print_line(language.other_sheets(profile.other_sheets.join(", ")));
    }
    if profile.hidden_row_count > 0 {
        print_line(language.hidden_rows_notice(profile.hidden_row_count));
    }
}

/// Prints a dry run's preview, each cause with its examples, and the counts.
pub(super) fn print_outcome(outcome: &ImportOutcome, language: Language) {
    if outcome.dry_run {
        for row in &outcome.preview {
            print_line(format!(
                "{} | {} | {} | {}",
                row.number, row.parties, row.beneficiaries, row.coverage
            ));
        }
    }
    for group in &outcome.issue_groups {
        print_line(format_cause(group, outcome, language));
        for issue in &group.examples {
            print_line(format_example(issue, group, language));
        }
    }
    print_line(format_counts(outcome, language));
    if outcome.dry_run {
        print_line(language.dry_run_notice());
    }
}

/// Prints `questions` of `mapping` to standard error, followed by `hint`. Prints nothing if there are none.
pub(super) fn print_questions(questions: &[MappingQuestion], mapping: &Mapping, hint: &str, language: Language) {
    if questions.is_empty() {
        return;
    }
    let mut lines = vec![language.with_remark(language.mapping_questions(), questions.len())];
    for question in questions.iter().take(MAX_LISTED_QUESTIONS) {
        lines.push(format!("  {}", describe_question(question, mapping, language)));
    }
    if questions.len() > MAX_LISTED_QUESTIONS {
        lines.push("  …".to_owned());
    }
    lines.push(hint.to_owned());
    print_notices(&lines);
}

/// Prints `lines` to standard error.
pub(super) fn print_notices(lines: &[String]) {
    for line in lines {
        // There is nowhere to report that standard error can't be written.
        _ = writeln!(io::stderr(), "{line}");
    }
}

/// Returns `question` of `mapping` as one line, which ends with the valid answers if they are few.
pub(super) fn describe_question(question: &MappingQuestion, mapping: &Mapping, language: Language) -> String {
    let get_label = |path: &str| ColumnTarget::from_path(path).map_or_default(|target| target.format_label(language));
    let (text, options) = match question {
        MappingQuestion::ColumnChoice { entry, field } => {
            let header = &mapping.columns[*entry].header;
            (language.question_column_choice(header, get_label(field)), Vec::new())
        }
        MappingQuestion::MissingField { field } => {
            let options = if field == "number" {
                mapping.columns.iter().map(|column| column.header.as_str()).collect()
            } else {
                list_codes(field, language)
            };
            (language.question_missing_field(get_label(field), field), options)
        }
        MappingQuestion::DateOrder { entry, date } => {
            let options = DateOrder::ALL.map(DateOrder::code).to_vec();
            (
                language.date_order_needed(&mapping.columns[*entry].header, date),
                options,
            )
        }
        MappingQuestion::UnknownCode {
            entry,
            value,
            row_count,
        } => {
            let column = &mapping.columns[*entry];
            let field = column.field.as_deref().unwrap_or_default();
            let text =
                language.question_unknown_code(&column.header, value.escape_debug(), row_count, get_label(field));
            (text, list_codes(field, language))
        }
    };
    if options.is_empty() {
        return text;
    }
    format!("{text} {}", language.question_options(options.join(", ")))
}

/// Returns what the user can type for each option of the field at `path`: its code, or in Chinese its label.
fn list_codes(path: &str, language: Language) -> Vec<&'static str> {
    let options = match ColumnTarget::from_path(path).map(|target| target.field.field_type) {
        Some(FieldType::Choice(list_options)) => list_options(language),
        Some(FieldType::Boolean) => vec![("true", language.yes()), ("false", language.no())],
        _ => Vec::new(),
    };
    let select_word = |(code, label): (&'static str, &'static str)| match language {
        Language::English => code,
        Language::Chinese => label,
    };
    options.into_iter().map(select_word).collect()
}

fn format_cause(group: &IssueGroup, outcome: &ImportOutcome, language: Language) -> String {
    let status = outcome.get_status_label(group.status, language);
    let cause = group.get_first_cause();
    if group.column.is_empty() {
        return format!("{} × {cause} [{status}]", group.count);
    }
    format!("{} × {}: {cause} [{status}]", group.count, group.column)
}

fn format_example(issue: &ImportIssue, group: &IssueGroup, language: Language) -> String {
    let mut parts = vec![format!("{} {}", language.row(), issue.row)];
    if !issue.policy.is_empty() {
        parts.push(issue.policy.clone());
    }
    if !issue.value.is_empty() {
        parts.push(format!("{:?}", issue.value));
    }
    if issue.cause == group.get_first_cause() {
        return format!("    {}", parts.join(", "));
    }
    format!("    {}: {}", parts.join(", "), issue.cause)
}

fn format_counts(outcome: &ImportOutcome, language: Language) -> String {
    let mut counts = Vec::new();
    for (label, policy_count) in outcome.list_status_counts(language) {
        counts.push(format!("{label} {policy_count}"));
    }
    counts.push(format!("{} {}", language.warnings(), outcome.warning_count));
    if outcome.ignored_row_count > 0 {
        counts.push(format!("{} {}", language.ignored_rows(), outcome.ignored_row_count));
    }
    let title = if outcome.dry_run {
        language.dry_run_outcome()
    } else {
        language.import_outcome()
    };
    format!("{title}: {}", counts.join(", "))
}
