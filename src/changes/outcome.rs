//! What became of a change that was not rejected.

use domain::{api::ChangeRequest, i18n::Language};
use serde::Deserialize;
use uuid::Uuid;

use super::{error::Result, service::ChangeService};
use crate::{
    change_requests::{HeldResponseRecordV1, load_request},
    policies::{EndorsementRecordV2, SaveResponseRecordV1},
};

/// The result of a save, a reversal or a change of status.
#[derive(Debug)]
pub enum ChangeOutcome<T> {
    /// The policy has the change.
    Committed(T),
    /// The change is stored as this request, which waits for approval or for its date.
    Held(Box<ChangeRequest>),
}

/// What PostgreSQL has written for a change.
pub(super) enum AppliedChange {
    Committed {
        response: SaveResponseRecordV1,
        /// `None` if nothing changed, or if an earlier request with the same idempotency key made the change.
        endorsement: Option<Box<EndorsementRecordV2>>,
    },
    Held {
        request_id: Uuid,
    },
}

/// The JSON of `idempotency_keys.response` for a change.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum StoredResponse {
    Committed(SaveResponseRecordV1),
    Held(HeldResponseRecordV1),
}

impl From<StoredResponse> for AppliedChange {
    fn from(stored: StoredResponse) -> Self {
        match stored {
            StoredResponse::Committed(response) => Self::Committed {
                response,
                endorsement: None,
            },
            StoredResponse::Held(record) => Self::Held {
                request_id: record.request,
            },
        }
    }
}

impl ChangeService {
    /// Returns the request `request_id` as it is now. Only the retry of a change that has since failed to commit gets
    /// any localized text, which is in English. Fails if PostgreSQL does.
    pub(super) async fn load_held_request(&self, request_id: Uuid) -> Result<Box<ChangeRequest>> {
        let request = load_request(&self.database, request_id, Language::English).await?;
        Ok(Box::new(request))
    }
}
