//! Searching for policies, and revealing an identity number.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HeldLock;
use crate::{
    form::RowId,
    policy::Status,
    values::{Phone, PolicyNumber, choices},
};

choices!(
    /// The set of policies in which to search.
    SearchScope as "Scope" {
        All = "all" all_policies,
        Recent = "recent" recently_opened,
        BeingEdited = "being_edited" being_edited,
    }
);

/// Selects a page of policies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Search")]
pub struct SearchFilter {
    /// A policy number, or the name, phone or identity number of the owner or the insured.
    pub q: String,
    pub status: Option<Status>,
    pub scope: SearchScope,
    /// Finds the other policies of this policy's owner and insured, instead of matching `q`.
    pub customer_of: Option<PolicyNumber>,
    /// The `next` cursor of the previous page.
    pub after: Option<String>,
    /// The maximum number of policies on the page.
    pub limit: Option<usize>,
}

/// A policy in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PolicySummary {
    pub number: PolicyNumber,
    /// The owner's name.
    pub owner: String,
    /// The insured's name.
    pub insured: String,
    /// The owner's phone.
    pub phone: Option<Phone>,
    /// The plan of the base cover.
    pub plan: String,
    pub status: Status,
    pub issued_on: NaiveDate,
    pub locks: Vec<HeldLock>,
    /// The number of its change requests that are not committed, rejected or withdrawn.
    #[serde(default)]
    pub open_request_count: u32,
}

/// One page of policies.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PolicyPage {
    pub policies: Vec<PolicySummary>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
}

/// Selects the identity number to reveal.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Reveal")]
pub struct RevealRequest {
    /// `owner.identity.number`, `insured.identity.number`, or `identity.number` together with `row`.
    pub field: String,
    /// The row id of a beneficiary.
    pub row: Option<RowId>,
}
