//! Loads pages of a policy's timeline.

use std::sync::Arc;

use domain::{
    api::{
        Endorsement, INITIAL_HISTORY_LENGTH, Note, PolicyActivity, TimelineAttachment, TimelineEntry, TimelinePage,
        TimelineStep,
    },
    error::ValidationError,
    i18n::Language,
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{
    cursor::{ActivityPosition, TimelineCursor},
    merge::{Merged, take_newest},
    repository::{self, ActivityRow},
};
use crate::{
    change_requests::parse_failure_message,
    error::{Result, ServiceError},
    infra::postgres::{Database, parse_column},
    notes::{load_highlighted_notes, load_notes},
    policies::PolicyService,
};

const FULL_PAGE_SIZE: u16 = 50;

/// Reads timelines. It takes no lock, and never uses Redis.
pub struct TimelineService {
    database: Database,
    policies: Arc<PolicyService>,
}

impl TimelineService {
    /// Returns the service. It has no background task.
    pub fn new(database: Database, policies: Arc<PolicyService>) -> Self {
        Self { database, policies }
    }

    /// Returns the highlighted notes of the policy `number`, and its [`Self::load_latest_entries`].
    pub async fn load_policy_activity(
        &self,
        number: &PolicyNumber,
        latest_endorsement_number: i32,
        activity_version: i32,
        language: Language,
    ) -> Result<PolicyActivity> {
        let mut highlighted_notes = Vec::new();
        if activity_version != 0 {
            highlighted_notes = load_highlighted_notes(&self.database, number, language).await?;
        }
        let timeline = self
            .load_latest_entries(number, latest_endorsement_number, activity_version, language)
            .await?;
        Ok(PolicyActivity {
            highlighted_notes,
            timeline,
        })
    }

    /// Returns the entries that the page of the policy `number` shows, with no endorsement after
    /// `latest_endorsement_number`. It reads no endorsement if that is 0, and nothing else if `activity_version` is 0.
    pub async fn load_latest_entries(
        &self,
        number: &PolicyNumber,
        latest_endorsement_number: i32,
        activity_version: i32,
        language: Language,
    ) -> Result<TimelinePage> {
        let mut cursor = TimelineCursor::from_latest(latest_endorsement_number);
        if activity_version == 0 {
            cursor.activity = ActivityPosition::End;
        }
        self.load_entries(number, &cursor, INITIAL_HISTORY_LENGTH, language)
            .await
    }

    /// Returns the 50 entries of the policy `number` from the cursor `after` on, or the latest ones if that is empty.
    /// Fails with `Invalid` if `after` is not a cursor.
    pub async fn load_page(
        &self,
        number: &PolicyNumber,
        latest_endorsement_number: i32,
        after: &str,
        language: Language,
    ) -> Result<TimelinePage> {
        let cursor = match after {
            "" => TimelineCursor::from_latest(latest_endorsement_number),
            _ => TimelineCursor::from_text(after)
                .ok_or_else(|| ServiceError::invalid_field("after", ValidationError::BadCursor))?,
        };
        self.load_entries(number, &cursor, FULL_PAGE_SIZE, language).await
    }

    async fn load_entries(
        &self,
        number: &PolicyNumber,
        cursor: &TimelineCursor,
        page_size: u16,
        language: Language,
    ) -> Result<TimelinePage> {
        // The first item of each list that the page does not take is where the next page begins.
        let limit = page_size + 1;
        let endorsements = self.load_endorsements(number, cursor.endorsement_number, limit).await?;
        let activity = repository::select_activity(&self.database, &number.to_key(), &cursor.activity, limit).await?;
        let (items, next_cursor) = merge_page(endorsements, activity, page_size);

        let mut note_ids: Vec<Uuid> = Vec::new();
        for item in &items {
            if let Merged::Activity(row) = item
                && row.source == "note"
            {
                note_ids.push(row.id);
            }
        }
        let mut notes = load_notes(&self.database, &note_ids, language).await?.into_iter();
        let mut entries = Vec::new();
        for item in items {
            entries.push(match item {
                Merged::Endorsement(endorsement) => TimelineEntry::Endorsement(Box::new(endorsement)),
                Merged::Activity(row) => parse_activity(row, &mut notes, language)?,
            });
        }
        let next = (!next_cursor.is_at_end()).then(|| next_cursor.to_text());
        Ok(TimelinePage { entries, next })
    }

    /// Returns up to `limit` endorsements, from `newest_number` down.
    async fn load_endorsements(
        &self,
        number: &PolicyNumber,
        newest_number: i32,
        limit: u16,
    ) -> Result<Vec<Endorsement>> {
        if newest_number == 0 {
            return Ok(Vec::new());
        }
        let before = Some(newest_number.saturating_add(1));
        Ok(self
            .policies
            .list_endorsements(number, before, limit)
            .await?
            .endorsements)
    }
}

/// Returns the newest `page_size` items of both lists, and the cursor of the rest. An endorsement follows the steps of
/// its own transaction, so it is the newer of two items with the same time.
fn merge_page(
    endorsements: Vec<Endorsement>,
    activity: Vec<ActivityRow>,
    page_size: u16,
) -> (Vec<Merged<Endorsement, ActivityRow>>, TimelineCursor) {
    let mut endorsements = endorsements.into_iter().peekable();
    let mut activity = activity.into_iter().peekable();
    let items = take_newest(
        &mut endorsements,
        &mut activity,
        page_size.into(),
        |row, endorsement| row.created_at > endorsement.created_at,
    );
    let next_cursor = TimelineCursor {
        endorsement_number: endorsements.next().map_or(0, |endorsement| endorsement.number),
        activity: activity
            .next()
            .map_or(ActivityPosition::End, |row| ActivityPosition::At {
                time: row.created_at,
                sort_key: row.sort_key,
            }),
    };
    (items, next_cursor)
}

/// Returns the entry of `row`. If that is a note, it is the next of `notes`.
fn parse_activity(
    row: ActivityRow,
    notes: &mut impl Iterator<Item = Note>,
    language: Language,
) -> Result<TimelineEntry> {
    match row.source.as_str() {
        "note" => {
            let note = notes
                .next()
                .ok_or_else(|| ServiceError::internal("a note of the timeline is missing"))?;
            Ok(TimelineEntry::Note(Box::new(note)))
        }
        "step" => parse_step(row, language).map(TimelineEntry::RequestStep),
        _ => Ok(TimelineEntry::Attachment(TimelineAttachment {
            id: row.id,
            name: row.file_name.unwrap_or_default(),
            uploader_name: row.user_name.unwrap_or_default(),
            is_withdrawn: row.is_withdrawn.unwrap_or_default(),
            created_at: row.created_at,
        })),
    }
}

fn parse_step(row: ActivityRow, language: Language) -> Result<TimelineStep> {
    let failure_message = parse_failure_message(row.failure.as_deref(), language)?;
    Ok(TimelineStep {
        id: row.step_id.unwrap_or_default(),
        request_id: row.id,
        request_number: row.request_number.unwrap_or_default(),
        kind: parse_column(&row.step_kind.unwrap_or_default())?,
        user_name: row.user_name,
        reason: failure_message.or(row.reason),
        assignee_name: row.assignee_name,
        created_at: row.created_at,
    })
}
