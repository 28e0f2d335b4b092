//! Exports a row for each record of the audit trail.

use std::fs::File;

use domain::{
    api::{AuditFilter, AuditRecord},
    i18n::Language,
};

use super::{
    exporter::{ExportJob, Exporter},
    pages::{PAGE_SIZE, Page, stream_pages},
    timestamp::format_timestamp,
};
use crate::{
    audit,
    error::Result,
    infra::spreadsheet::{ColumnType, OutputColumn, write_table},
};

impl Exporter {
    pub(super) async fn export_audit_trail(&self, job: &ExportJob<'_>, mut file: File) -> Result<()> {
        let selected_keys = self.collect_policy_keys(job).await?;
        let fetch_page = |cursor: String| self.fetch_audit_records(job, selected_keys.as_deref(), cursor);
        let format = job.request.format;
        let language = job.language;
        stream_pages(job.progress, String::new(), fetch_page, move |records| {
            let mut rows = records.map(|record| Ok(build_row(record, language)));
            write_table(format, &build_columns(language), &mut rows, &mut file)
        })
        .await
    }

    /// Returns the page after `cursor`, which is empty for the first. With `selected_keys`, which are sorted, it has
    /// only the records of those policies.
    async fn fetch_audit_records(
        &self,
        job: &ExportJob<'_>,
        selected_keys: Option<&[String]>,
        cursor: String,
    ) -> Result<Page<AuditRecord, String>> {
        let mut filter = AuditFilter {
            after: cursor,
            ..job.request.audit.clone()
        };
        // One policy's records have an index. Those of several are filtered from the whole trail.
        match selected_keys {
            Some([]) => {
                return Ok(Page {
                    records: Vec::new(),
                    next_cursor: None,
                });
            }
            Some([key]) if filter.policy.trim().is_empty() => filter.policy.clone_from(key),
            _ => {}
        }
        let mut page = audit::list_records(&self.database, job.actor, &filter, PAGE_SIZE).await?;
        if let Some(keys) = selected_keys {
            page.records.retain(|record| {
                let number = record.policy.as_ref();
                number.is_some_and(|number| keys.binary_search(&number.to_key()).is_ok())
            });
        }
        Ok(Page {
            records: page.records,
            next_cursor: page.next,
        })
    }
}

fn build_columns(language: Language) -> [OutputColumn; 7] {
    [
        OutputColumn::new(language.when(), ColumnType::Text),
        OutputColumn::new(language.account(), ColumnType::Text),
        OutputColumn::new(language.audit_person(), ColumnType::Text),
        OutputColumn::new(language.kind(), ColumnType::Text),
        OutputColumn::new(language.policy_number(), ColumnType::Text),
        OutputColumn::new(language.endorsement(), ColumnType::Number),
        OutputColumn::new(language.what(), ColumnType::Text),
    ]
}

fn build_row(record: AuditRecord, language: Language) -> Vec<String> {
    let endorsement = record.event.as_endorsement();
    vec![
        format_timestamp(record.created_at),
        record.author.unwrap_or_default(),
        record.author_name.unwrap_or_else(|| language.command_line().to_owned()),
        record.event.get_kind().label(language).to_owned(),
        record.policy.map_or_default(|number| number.to_string()),
        endorsement.map_or_default(|endorsement| endorsement.number.to_string()),
        record.event.format_description(language),
    ]
}
