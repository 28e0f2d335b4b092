//! Exports a row for each change in each endorsement.

use std::fs::File;

use domain::{
    api::{Endorsement, Protection},
    i18n::Language,
};

use super::{
    exporter::{ExportJob, Exporter},
    pages::{PAGE_SIZE, Page, stream_pages},
    timestamp::format_timestamp,
};
use crate::{
    error::Result,
    infra::spreadsheet::{ColumnType, OutputColumn, write_table},
    policies::EndorsementRecordV2,
};

struct EndorsementRow {
    policy_key: String,
    number: i32,
    /// The policy's number as it is written.
    policy_number: String,
    /// The stored JSON.
    record: String,
}

/// A page begins after this endorsement. The default is before the first.
#[derive(Default)]
struct EndorsementCursor {
    policy_key: String,
    number: i32,
}

impl Exporter {
    pub(super) async fn export_endorsements(&self, job: &ExportJob<'_>, mut file: File) -> Result<()> {
        let selected_keys = self.collect_policy_keys(job).await?;
        let selected_keys = selected_keys.as_deref();
        if selected_keys.is_none() {
            let query = sqlx::query_scalar!(r#"select count(*) as "count!" from endorsements"#);
            job.progress
                .set_total(query.fetch_one(&self.database).await?.unsigned_abs());
        }
        let fetch_page = |cursor: EndorsementCursor| async move {
            let page = match selected_keys {
                Some(keys) => self.fetch_selected_endorsements(keys, cursor).await?,
                None => self.fetch_all_endorsements(cursor).await?,
            };
            parse_page(page)
        };
        let format = job.request.format;
        let language = job.language;
        stream_pages(
            job.progress,
            EndorsementCursor::default(),
            fetch_page,
            move |endorsements| {
                let mut rows = endorsements
                    .flat_map(|(policy_number, endorsement)| build_change_rows(&policy_number, &endorsement, language))
                    .map(Ok);
                write_table(format, &build_columns(language), &mut rows, &mut file)
            },
        )
        .await
    }

    async fn fetch_all_endorsements(
        &self,
        cursor: EndorsementCursor,
    ) -> Result<Page<EndorsementRow, EndorsementCursor>> {
        let query = sqlx::query_as!(
            EndorsementRow,
            r#"select policy as policy_key, number, record::text as "record!",
                   (select number from policies where key = policy) as "policy_number!"
               from endorsements where (policy, number) > ($1, $2)
               order by policy, number limit $3"#,
            cursor.policy_key,
            cursor.number,
            PAGE_SIZE as i64,
        );
        let records = query.fetch_all(&self.database).await?;
        let next_cursor = get_next_cursor(&records);
        Ok(Page { records, next_cursor })
    }

    /// `keys` are sorted. Each page reads the endorsements of at most [`PAGE_SIZE`] of them.
    async fn fetch_selected_endorsements(
        &self,
        keys: &[String],
        cursor: EndorsementCursor,
    ) -> Result<Page<EndorsementRow, EndorsementCursor>> {
        let remaining_keys = &keys[keys.partition_point(|key| *key < cursor.policy_key)..];
        let (page_keys, later_keys) = remaining_keys.split_at(remaining_keys.len().min(PAGE_SIZE));
        let query = sqlx::query_as!(
            EndorsementRow,
            r#"select policy as policy_key, number, record::text as "record!",
                   (select number from policies where key = policy) as "policy_number!"
               from endorsements where policy = any($1) and (policy, number) > ($2, $3)
               order by policy, number limit $4"#,
            page_keys,
            cursor.policy_key,
            cursor.number,
            PAGE_SIZE as i64,
        );
        let records = query.fetch_all(&self.database).await?;
        let next_cursor = get_next_cursor(&records).or_else(|| {
            let policy_key = later_keys.first()?.clone();
            Some(EndorsementCursor { policy_key, number: 0 })
        });
        Ok(Page { records, next_cursor })
    }
}

/// Returns `None` unless the page is full.
fn get_next_cursor(rows: &[EndorsementRow]) -> Option<EndorsementCursor> {
    let last_row = rows.get(PAGE_SIZE - 1)?;
    Some(EndorsementCursor {
        policy_key: last_row.policy_key.clone(),
        number: last_row.number,
    })
}

/// Returns each endorsement with its policy's number. Fails if a stored record is unreadable.
fn parse_page(page: Page<EndorsementRow, EndorsementCursor>) -> Result<Page<(String, Endorsement), EndorsementCursor>> {
    let mut records = Vec::new();
    for row in page.records {
        let record: EndorsementRecordV2 = serde_json::from_str(&row.record)?;
        records.push((row.policy_number, record.into()));
    }
    Ok(Page {
        records,
        next_cursor: page.next_cursor,
    })
}

fn build_columns(language: Language) -> [OutputColumn; 14] {
    [
        OutputColumn::new(language.policy_number(), ColumnType::Text),
        OutputColumn::new(language.endorsement(), ColumnType::Number),
        OutputColumn::new(language.effective_on(), ColumnType::Date),
        OutputColumn::new(language.recorded_at(), ColumnType::Text),
        OutputColumn::new(language.account(), ColumnType::Text),
        OutputColumn::new(language.recorded_by(), ColumnType::Text),
        OutputColumn::new(language.reason(), ColumnType::Text),
        OutputColumn::new(language.consents(), ColumnType::Text),
        OutputColumn::new(language.protection(), ColumnType::Text),
        OutputColumn::new(language.section(), ColumnType::Text),
        OutputColumn::new(language.item_changed(), ColumnType::Text),
        OutputColumn::new(language.before(), ColumnType::Text),
        OutputColumn::new(language.after(), ColumnType::Text),
        OutputColumn::new(language.premium_difference(), ColumnType::Number),
    ]
}

/// Only the first row has the premium difference, so that the column can be summed.
fn build_change_rows(policy_number: &str, endorsement: &Endorsement, language: Language) -> Vec<Vec<String>> {
    let protection = match endorsement.protection {
        Some(Protection::Lock) => language.by_lock(),
        Some(_) => language.saved_without_lock(),
        None => "",
    };
    let common_cells = [
        policy_number.to_owned(),
        endorsement.number.to_string(),
        endorsement.effective_on.to_string(),
        format_timestamp(endorsement.created_at),
        endorsement.author.clone(),
        endorsement.author_name.clone(),
        endorsement.reason.clone().unwrap_or_default(),
        format_consents(endorsement, language),
        protection.to_owned(),
    ];
    let mut rows = Vec::new();
    for change in endorsement.format_changes(language) {
        let premium_difference = if rows.is_empty() {
            endorsement.premium_difference.to_string()
        } else {
            String::new()
        };
        let mut row = common_cells.to_vec();
        row.extend([
            change.section.to_owned(),
            change.subject,
            change.before,
            change.after,
            premium_difference,
        ]);
        rows.push(row);
    }
    rows
}

fn format_consents(endorsement: &Endorsement, language: Language) -> String {
    let mut names = Vec::new();
    if endorsement.insured_consent {
        names.push(language.insured());
    }
    names.extend(endorsement.consenting_names.iter().map(String::as_str));
    names.join(language.list_separator())
}
