//! The change feed: the endorsements of all policies, behind one cursor.
//!
//! An endorsement's id is assigned before its transaction commits, so it can't be the cursor: a reader could skip an
//! id that commits later. A position in the feed is assigned only after the commit.

use domain::{
    api::{Feed, FeedEntry},
    error::ValidationError,
};

use super::{records::parse_endorsement, repository, service::PolicyService};
use crate::{
    error::{Result, ServiceError},
    infra::postgres::parse_column,
};

/// The default and the maximum number of endorsements in a page of the feed.
pub const FEED_PAGE_SIZE: u16 = 500;
/// The position before the first endorsement.
const START_POSITION: i64 = 0;

impl PolicyService {
    /// Returns up to `limit` endorsements that follow the cursor `after`, oldest first. An empty cursor is the start
    /// of the feed. Fails with `Invalid` if the cursor names no position.
    pub async fn read_change_feed(&self, after: &str, limit: u16) -> Result<Feed> {
        let build_cursor_error = || ServiceError::invalid_field("after", ValidationError::BadCursor);
        let mut position = START_POSITION;
        if !after.is_empty() {
            position = after.parse().map_err(|_| build_cursor_error())?;
        }

        let has_position = repository::sequence_feed_entries(&self.database, FEED_PAGE_SIZE, position).await?;
        // A restore never reissues a position, so a cursor from the discarded part of the feed names no row.
        if position != START_POSITION && !has_position {
            return Err(build_cursor_error());
        }

        let rows = repository::select_feed_rows(&self.database, position, limit.clamp(1, FEED_PAGE_SIZE)).await?;
        let mut endorsements = Vec::with_capacity(rows.len());
        for row in rows {
            position = row.position;
            endorsements.push(FeedEntry {
                policy: parse_column(&row.policy_number)?,
                endorsement: parse_endorsement(&row.record)?,
            });
        }
        Ok(Feed {
            endorsements,
            next: position.to_string(),
        })
    }
}
