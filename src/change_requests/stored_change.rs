//! The JSON that is stored for a request's revisions, its failures and its idempotent responses.
//!
//! Each name ends in the storage format that last changed the type. Its keys are permanent.

use std::collections::BTreeMap;

use domain::{
    api::{DraftVersion, ErrorCode, StatusChange},
    i18n::Language,
    policy::{Difference, EndorsementDetails, PremiumChange, Section, SectionData},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::{error::ToProblem, policies::SectionRecordV1};

/// The JSON of `change_request_revisions.change_set`: a change as it was after validation. Its identity numbers are
/// unmasked, so no response may include it.
#[derive(Serialize, Deserialize)]
pub struct StoredChangeV1 {
    /// The sections that it changes. It is empty for a change of status.
    pub sections: BTreeMap<Section, StoredSectionV1>,
    pub status: Option<StatusChange>,
    /// The reason, the date, the intake, and only those consents that the change needed. `read_basic_version` is the
    /// version of the basic info against which it was validated, and `request` is `None`.
    pub details: EndorsementDetails,
    /// The name that each row in `details.beneficiary_consents` had when the change was sent, in that order.
    pub consenting_names: Vec<String>,
    /// The number of the endorsement that it reverses.
    pub reverses: Option<i32>,
    /// The author's offset from UTC, east.
    pub utc_offset_seconds: i32,
    /// The versions of the author's drafts that it includes. The SQL function `is_draft_submitted()` reads them.
    pub drafts: Vec<DraftVersion>,
}

/// The whole of one section after a stored change.
#[derive(Serialize, Deserialize)]
pub struct StoredSectionV1 {
    /// The version that the change was made to.
    pub base_version: i32,
    /// A [`SectionRecordV1`], so every row has its id.
    pub data: Value,
}

impl StoredSectionV1 {
    /// Returns `data` as the data of `section`, unmasked. Fails if it is that of another section.
    pub fn parse_data(&self, section: Section) -> serde_json::Result<SectionData> {
        SectionRecordV1::parse_json(section, &self.data.to_string())
    }
}

/// The JSON of `change_request_revisions.summary`, in which identity numbers are masked.
/// [`domain::api::ChangeRequest`] describes the fields.
#[derive(Default, Serialize, Deserialize)]
pub struct RevisionSummaryV1 {
    pub differences: Vec<Difference>,
    pub status: Option<StatusChange>,
    pub reverses: Option<i32>,
    pub premium: Option<PremiumChange>,
    pub reason: Option<String>,
    pub consenting_insured: Option<String>,
    pub consenting_names: Vec<String>,
}

/// The JSON of `change_requests.failure`: why a revision could not commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailureRecordV1 {
    pub code: ErrorCode,
    #[serde(rename = "en")]
    english: String,
    #[serde(rename = "zh")]
    chinese: String,
}

impl FailureRecordV1 {
    /// Returns the record of `error`. If it has field errors, the record has each of their messages once.
    pub fn from_error(error: &impl ToProblem) -> Self {
        Self {
            code: error.to_problem(Language::English).code,
            english: list_causes(error, Language::English).join(" "),
            chinese: list_causes(error, Language::Chinese).concat(),
        }
    }

    /// Returns the cause in `language`.
    pub fn get_message(&self, language: Language) -> &str {
        match language {
            Language::English => &self.english,
            Language::Chinese => &self.chinese,
        }
    }
}

fn list_causes(error: &impl ToProblem, language: Language) -> Vec<String> {
    let problem = error.to_problem(language);
    let mut messages = Vec::new();
    for field_error in problem.errors {
        if !messages.contains(&field_error.message) {
            messages.push(field_error.message);
        }
    }
    if messages.is_empty() {
        messages.push(problem.detail);
    }
    messages
}

/// The JSON of `idempotency_keys.response` for a call that stored a change request and made no endorsement.
#[derive(Serialize, Deserialize)]
pub struct HeldResponseRecordV1 {
    pub request: Uuid,
}
