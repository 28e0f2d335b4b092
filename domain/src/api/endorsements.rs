//! Endorsements: their history, the change feed, changes of status, and reversals.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    form::RowId,
    i18n::Language,
    policy::{ChangeSummary, Difference, Intake, PremiumChange, Section, Status},
    presentation::FormattedChange,
    values::{Money, PolicyNumber},
};

/// The number of endorsements that a policy's page shows until the user requests more.
pub const INITIAL_HISTORY_LENGTH: u16 = 5;

/// What protected a save against concurrent saves: a `lock`, or only the `version_check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    Lock,
    VersionCheck,
}

/// The permanent record of one save or one change of status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Endorsement {
    /// Numbered from 1 within the policy.
    pub number: i32,
    /// The sections that changed.
    pub sections: Vec<Section>,
    pub differences: Vec<Difference>,
    /// The account name of the user who saved it.
    #[serde(rename = "by")]
    pub author: String,
    /// That user's full name.
    #[serde(rename = "by_name")]
    pub author_name: String,
    /// When it was saved.
    #[serde(rename = "at")]
    pub created_at: DateTime<Utc>,
    pub effective_on: NaiveDate,
    pub reason: Option<String>,
    /// Whether the insured's consent was required and recorded.
    pub insured_consent: bool,
    /// The name of the insured who consented, if this endorsement replaced them as the insured.
    // Always serialized: the constraint `record_is_format_2` requires the key.
    #[serde(default)]
    pub consenting_insured: Option<String>,
    /// The row ids of the irrevocable beneficiaries who consented.
    pub beneficiary_consents: Vec<RowId>,
    /// The names of those beneficiaries.
    pub consenting_names: Vec<String>,
    /// The change in premium per installment, or per year if the frequency changed.
    pub premium_difference: Money,
    /// The premium before and after. Present if the coverage changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub premium: Option<PremiumChange>,
    /// Null for a change of status, which takes no lock.
    pub protection: Option<Protection>,
    /// Null unless this is a change of status.
    pub status: Option<StatusChange>,
    /// The number of the endorsement that this one reverses, if it is a reversal.
    pub reverses: Option<i32>,
    /// The number of the endorsement that reversed this one, unless that reversal was itself reversed. Only a policy's
    /// history has it; the change feed and the audit trail don't.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reversed_by: Option<i32>,
    /// The account name of the second person who approved it, if anyone did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// That user's full name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by_name: Option<String>,
    /// The id of the change request that it completed, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}

impl Endorsement {
    /// Returns the labels of the changed sections, and of the status if it changed, as a list in `language`.
    pub fn format_subject(&self, language: Language) -> String {
        let mut labels: Vec<&str> = self.sections.iter().map(|section| section.label(language)).collect();
        if self.status.is_some() {
            labels.push(language.status());
        }
        labels.join(language.list_separator())
    }

    /// Returns each difference, and then the change of status, as a row of a table in `language`.
    pub fn format_changes(&self, language: Language) -> Vec<FormattedChange> {
        let mut changes = Vec::new();
        for difference in &self.differences {
            changes.push(difference.format_change(language));
        }
        if let Some(status) = self.status {
            changes.push(FormattedChange::from_status(status.before, status.after, language));
        }
        changes
    }
}

/// One page of a policy's endorsements, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EndorsementPage {
    pub endorsements: Vec<Endorsement>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
}

/// One page of the endorsements of all policies, oldest first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Feed {
    pub endorsements: Vec<FeedEntry>,
    /// The cursor for the next request, now or later. It is present even if `endorsements` is empty.
    pub next: String,
}

/// An endorsement with the number of its policy.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FeedEntry {
    pub policy: PolicyNumber,
    #[serde(flatten)]
    pub endorsement: Endorsement,
}

/// A policy's status before and after an endorsement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StatusChange {
    pub before: Status,
    pub after: Status,
}

/// A change of a policy's status.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusRequest {
    /// The new status.
    pub status: Status,
    #[schemars(length(min = 1, max = 500))]
    pub reason: String,
    /// The status as it was read. If given, the change is rejected if the policy has any other.
    pub from: Option<Status>,
    /// If empty, the change takes effect today.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub effective_on: String,
    /// Whether a future `effective_on` schedules the change. Otherwise such a date is rejected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub schedule: bool,
    /// Who asked for the change, how, and when.
    #[serde(default, skip_serializing_if = "Intake::is_empty")]
    pub intake: Intake,
    /// The id of the received or returned change request that this change keys or revises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}

/// A preview of the reversal of an endorsement.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reversal {
    pub summary: ChangeSummary,
    /// The section versions from which the preview was computed.
    pub versions: BTreeMap<Section, i32>,
    /// Whether the approval rules would hold the reversal.
    pub needs_approval: bool,
    /// Whether its request would need an attachment.
    pub needs_attachment: bool,
    /// Today's date in the policy's jurisdiction.
    pub today: NaiveDate,
}

/// The reversal of an endorsement.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["reason"]))]
pub struct ReversalRequest {
    /// The `versions` of the preview. The reversal is rejected if one of them is no longer current.
    pub versions: BTreeMap<Section, i32>,
    #[schemars(length(min = 1, max = 500))]
    pub reason: String,
    /// If empty, the reversal takes effect today.
    pub effective_on: String,
    /// Whether the insured consented to the reversal.
    pub insured_consent: bool,
    /// The row ids of the irrevocable beneficiaries who consented.
    pub beneficiary_consents: Vec<RowId>,
    /// Whether a future `effective_on` schedules the reversal. Otherwise such a date is rejected.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub schedule: bool,
    /// Who asked for the reversal, how, and when.
    #[serde(skip_serializing_if = "Intake::is_empty")]
    pub intake: Intake,
    /// The id of the received or returned change request that this reversal keys or revises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Uuid>,
}
