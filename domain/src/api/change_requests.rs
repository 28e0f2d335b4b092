//! Change requests: changes that wait to be keyed, for approval, or for their date.

use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{StatusChange, UserSummary, Warning};
use crate::{
    policy::{ChangeType, Difference, Intake, PremiumChange, Section},
    values::{PolicyNumber, choices},
};

choices!(
    /// The stage of a change request.
    RequestState {
        Received = "received" request_received,
        PendingApproval = "pending_approval" request_pending_approval,
        Returned = "returned" request_returned,
        Approved = "approved" request_approved,
        Scheduled = "scheduled" request_scheduled,
        Committed = "committed" request_committed,
        Rejected = "rejected" request_rejected,
        Withdrawn = "withdrawn" request_withdrawn,
    }
);

choices!(
    /// A step of a change request.
    RequestEventKind {
        Received = "received" step_received,
        Submitted = "submitted" step_submitted,
        Scheduled = "scheduled" step_scheduled,
        Approved = "approved" step_approved,
        Returned = "returned" step_returned,
        Failed = "failed" step_failed,
        Rejected = "rejected" step_rejected,
        Withdrawn = "withdrawn" step_withdrawn,
        Committed = "committed" step_committed,
        Reassigned = "reassigned" step_reassigned,
    }
);

impl RequestState {
    /// Whether a request in this state can still change.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Committed | Self::Rejected | Self::Withdrawn)
    }
}

/// A change request, as of its latest revision. Identity numbers are masked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeRequest {
    pub id: Uuid,
    /// The number by which people refer to it.
    pub number: i64,
    pub policy: PolicyNumber,
    /// The name of the policy's owner.
    pub owner: String,
    pub state: RequestState,
    /// Numbered from 1. It is 0 until the change is keyed.
    pub revision: i32,
    pub change_types: Vec<ChangeType>,
    pub sections: Vec<Section>,
    pub differences: Vec<Difference>,
    /// Null unless this is a change of status.
    pub status: Option<StatusChange>,
    /// The number of the endorsement that it reverses, if it is a reversal.
    pub reverses: Option<i32>,
    /// The premium before and after. Null unless the coverage changes.
    pub premium: Option<PremiumChange>,
    /// The author's reason for the change. Until the change is keyed, what the applicant asked for.
    pub reason: Option<String>,
    /// Null if the change takes effect on the day that it commits.
    pub effective_on: Option<NaiveDate>,
    /// The name of the insured, if their consent was required and recorded.
    pub consenting_insured: Option<String>,
    /// The names of the irrevocable beneficiaries who consented.
    pub consenting_names: Vec<String>,
    pub intake: Intake,
    /// Who keyed the latest revision.
    pub author: Option<UserSummary>,
    /// Who approved the latest revision.
    pub approver: Option<UserSummary>,
    /// Who acts next. Null if any approver may.
    pub assignee: Option<UserSummary>,
    /// The day by which the next step is due.
    pub due_on: Option<NaiveDate>,
    /// Why it was returned or rejected: the approver's words, or the cause of a failed commit in the caller's language.
    pub decision_reason: Option<String>,
    /// The number of its endorsement, once it is committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub endorsement: Option<i32>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

/// A change request, with all that an approver needs to decide it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeRequestDetails {
    #[serde(flatten)]
    pub request: ChangeRequest,
    /// The rules that the policy would violate after the change, none of which prevents it.
    pub warnings: Vec<Warning>,
    /// Why the change could not commit on the policy as it is now, in the caller's language.
    pub obstacles: Vec<String>,
    /// Whether a rule requires an attachment that the request lacks.
    pub needs_attachment: bool,
    /// Whether the caller may approve, return or reject it now.
    pub can_decide: bool,
    /// Whether the caller may withdraw it now.
    pub can_withdraw: bool,
    /// Whether the caller may key it, or send a new revision, now.
    pub can_revise: bool,
    /// Every step, oldest first.
    pub events: Vec<RequestEvent>,
}

/// One step of a change request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RequestEvent {
    pub kind: RequestEventKind,
    pub revision: i32,
    /// Null for a step that a server took by itself.
    pub user: Option<UserSummary>,
    /// The user's reason, or the cause of a failure in the caller's language.
    pub reason: Option<String>,
    /// The new assignee, if the step is `reassigned`.
    pub assignee: Option<UserSummary>,
    /// The request's intake after this step, if it is `received`, `submitted`, `scheduled` or `committed`.
    pub intake: Option<Intake>,
    /// The differences of the revision, if this step sent it.
    pub differences: Vec<Difference>,
    pub created_at: DateTime<Utc>,
}

/// What a policy shows of one of its open requests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenRequest {
    pub id: Uuid,
    pub number: i64,
    pub state: RequestState,
    pub revision: i32,
    pub sections: Vec<Section>,
    pub differences: Vec<Difference>,
    /// The fields that it changes, such as `basic/owner.phone`.
    pub fields: Vec<String>,
    /// Null unless this is a change of status.
    pub status: Option<StatusChange>,
    pub effective_on: Option<NaiveDate>,
    pub author: Option<UserSummary>,
}

/// The response to a change that was held for approval or scheduled, and so has not committed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeldChange {
    pub request: ChangeRequest,
}

/// Selects a page of change requests, newest first. An empty field matches every request.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RequestFilter {
    /// A request's `state`, such as `pending_approval`.
    pub state: String,
    /// A policy number.
    pub policy: String,
    /// An account name.
    pub assignee: String,
    /// The `next` cursor of the previous page.
    pub after: String,
    /// The maximum number of requests on the page: 50 by default, and 200 at most.
    pub limit: Option<usize>,
}

/// One page of change requests.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RequestPage {
    pub requests: Vec<ChangeRequest>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
}

/// A request that was received and is to be keyed later.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReceivedRequest {
    pub intake: Intake,
    /// What the applicant asks for.
    pub description: String,
    /// The account that is to key it. Defaults to the caller.
    pub assignee: Option<String>,
}

/// The approval of one revision.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// The revision that the approver read.
    pub revision: i32,
}

/// The return or the rejection of one revision.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The revision that the approver read.
    pub revision: i32,
    /// Why. For a return, everything that is missing.
    #[serde(default)]
    pub reason: String,
}
