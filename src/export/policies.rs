//! Exports a row for each policy, under headers that an import needs no mapping for.

use std::{fs::File, io::Seek};

use csv::{ReaderBuilder, StringRecord, WriterBuilder};
use domain::{
    api::ExportFormat,
    form::{FieldType, Form},
    i18n::Language,
    policy::{HasIdentityDocuments, Policy, Section},
    presentation::{ColumnTarget, ExportMark},
};
use enum_map::EnumMap;

use super::{
    exporter::{ExportJob, Exporter},
    pages::{Page, stream_pages},
    selection::is_selected_by_status_only,
};
use crate::{
    error::Result,
    infra::spreadsheet::{ColumnType, OutputColumn, PeriodicSyncWriter, SpreadsheetError, write_table},
};

/// The lengths of a policy's lists, which determine its columns.
#[derive(Clone, Copy)]
struct ListLengths {
    beneficiary_count: usize,
    cover_count: usize,
}

impl ListLengths {
    fn list_targets(self) -> Vec<ColumnTarget> {
        ColumnTarget::list_stored(
            &Vec::from_iter(0..self.beneficiary_count),
            &Vec::from_iter(0..self.cover_count),
        )
    }

    fn includes_target(self, target: &ColumnTarget) -> bool {
        match (target.section, target.row) {
            (_, None) => true,
            (Some(Section::Coverage), Some(row)) => row < self.cover_count,
            (_, Some(row)) => row < self.beneficiary_count,
        }
    }
}

impl Exporter {
    pub(super) async fn export_policies(&self, job: &ExportJob<'_>, file: File) -> Result<()> {
        if is_selected_by_status_only(job.request) {
            let query = sqlx::query_scalar!(
                r#"select count(*) as "count!" from policy_summaries where status = coalesce($1, status)"#,
                job.request.status.map(|status| status.code()),
            );
            let policy_count = query.fetch_one(&self.database.with_bulk_timeout()).await?;
            job.progress.set_total(policy_count.unsigned_abs());
        }
        let fetch_page = |cursor: Option<String>| async move {
            let keys = self.find_policy_keys(job, cursor).await?;
            Ok(Page {
                records: self.policies.load_unmasked_policies(&keys.records).await?,
                next_cursor: keys.next_cursor.map(Some),
            })
        };
        let format = job.request.format;
        let language = job.language;
        let reveals_identities = job.request.reveal_identities;
        let apply_masking = move |policy: Policy| {
            if reveals_identities {
                policy
            } else {
                policy.into_masked()
            }
        };
        stream_pages(job.progress, None, fetch_page, move |policies| {
            write_policies(policies.map(apply_masking), format, language, file)
        })
        .await
    }
}

/// The columns depend on the longest lists that any policy has, so the rows are first spooled to a temporary file.
fn write_policies(
    policies: impl Iterator<Item = Policy>,
    format: ExportFormat,
    language: Language,
    mut file: File,
) -> Result<(), SpreadsheetError> {
    let mut spool = tempfile::tempfile().map_err(SpreadsheetError::internal)?;
    let max_lengths = spool_policies(policies, language, &spool).map_err(SpreadsheetError::internal)?;
    spool.rewind().map_err(SpreadsheetError::internal)?;

    let targets = max_lengths.list_targets();
    let columns: Vec<OutputColumn> = targets.iter().map(|target| build_column(*target, language)).collect();
    let records = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(spool)
        .into_records();
    let mut rows = records.map(|record| expand_record(&record.map_err(SpreadsheetError::internal)?, &targets));
    write_table(format, &columns, &mut rows, &mut file)
}

/// Writes a CSV record for each policy: its two list lengths, and then its cells. Returns the greatest lengths, which
/// are at least 1.
fn spool_policies(
    policies: impl Iterator<Item = Policy>,
    language: Language,
    spool: &File,
) -> csv::Result<ListLengths> {
    let mut writer = WriterBuilder::new()
        .flexible(true)
        .from_writer(PeriodicSyncWriter::new(spool));
    let mut max_lengths = ListLengths {
        beneficiary_count: 1,
        cover_count: 1,
    };
    for policy in policies {
        let forms = EnumMap::from_fn(|section: Section| policy.sections.to_form(section));
        let mut header_form = policy.to_header().to_form();
        header_form
            .values
            .insert("endorsements".to_owned(), ExportMark::from_policy(&policy).to_string());
        let lengths = ListLengths {
            beneficiary_count: forms[Section::Beneficiaries].rows.len(),
            cover_count: forms[Section::Coverage].rows.len(),
        };
        max_lengths.beneficiary_count = max_lengths.beneficiary_count.max(lengths.beneficiary_count);
        max_lengths.cover_count = max_lengths.cover_count.max(lengths.cover_count);

        let length_fields = [lengths.beneficiary_count.to_string(), lengths.cover_count.to_string()];
        let cells = lengths.list_targets().into_iter().map(|target| {
            let form = target.section.map_or(&header_form, |section| &forms[section]);
            format_cell(form, target, language)
        });
        writer.write_record(length_fields.into_iter().chain(cells))?;
    }
    writer.flush()?;
    Ok(max_lengths)
}

/// Returns a cell for each of `targets` from a spooled `record`. Those beyond its own lists are empty.
fn expand_record(record: &StringRecord, targets: &[ColumnTarget]) -> Result<Vec<String>, SpreadsheetError> {
    let mut fields = record.iter();
    let mut read_length = || {
        fields
            .next()
            .unwrap_or_default()
            .parse()
            .map_err(SpreadsheetError::internal)
    };
    let lengths = ListLengths {
        beneficiary_count: read_length()?,
        cover_count: read_length()?,
    };
    let mut cells = Vec::with_capacity(targets.len());
    for target in targets {
        let field = if lengths.includes_target(target) {
            fields.next()
        } else {
            None
        };
        cells.push(field.unwrap_or_default().to_owned());
    }
    Ok(cells)
}

fn build_column(target: ColumnTarget, language: Language) -> OutputColumn {
    let column_type = match target.field.field_type {
        FieldType::Money | FieldType::Integer => ColumnType::Number,
        FieldType::Date => ColumnType::Date,
        _ => ColumnType::Text,
    };
    OutputColumn::new(target.format_label(language), column_type)
}

fn format_cell(form: &Form, target: ColumnTarget, language: Language) -> String {
    let field = target.field;
    let text = match target.row {
        Some(index) if field.name == "id" => return form.rows[index].id.to_string(),
        Some(index) => form.rows[index].get_text(field.name),
        None => form.get_text(None, field.name),
    };
    match field.field_type {
        FieldType::Choice(_) | FieldType::Boolean | FieldType::Share if !text.is_empty() => {
            field.format_value(text, language)
        }
        _ => text.to_owned(),
    }
}
