//! The work queue: each user's work, the team's backlog, and reassignment.

use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{DraftSummary, UserSummary};
use crate::{
    i18n::Language,
    policy::ChangeType,
    values::{PolicyNumber, choices},
};

/// The value at which a count of one user's work stops.
pub const MAX_WORK_COUNT: usize = 100;
/// The most items on a page of the backlog, and in one reassignment.
pub const MAX_BACKLOG_PAGE_SIZE: usize = 200;
/// The `assignee` that selects the items which have none. No account name starts with a hyphen.
pub const NO_ASSIGNEE: &str = "-";

choices!(
    /// The state of an open change request, or `task`.
    WorkKind {
        Received = "received" request_received,
        PendingApproval = "pending_approval" request_pending_approval,
        Returned = "returned" request_returned,
        Task = "task" work_task,
        Approved = "approved" request_approved,
        Scheduled = "scheduled" request_scheduled,
    }
);

choices!(
    /// When an item is due, relative to today in the office's time zone.
    DueGroup {
        Overdue = "overdue" work_overdue,
        Today = "today" work_due_today,
        Later = "later" work_due_later,
    }
);

choices!(
    /// The time since an item's `received_at`.
    AgeGroup {
        UnderTwoDays = "under_2_days" age_under_two_days,
        TwoToSevenDays = "2_to_7_days" age_two_to_seven_days,
        SevenToThirtyDays = "7_to_30_days" age_seven_to_thirty_days,
        OverThirtyDays = "over_30_days" age_over_thirty_days,
    }
);

choices!(
    /// The order of the backlog: earliest due date first, or oldest first.
    BacklogOrder {
        Due = "due" sort_by_due_date,
        Age = "age" sort_by_age,
    }
);

choices!(
    /// What happened to one item of a reassignment. Only `reassigned` changes it.
    ReassignmentOutcome {
        Reassigned = "reassigned" step_reassigned,
        Unchanged = "unchanged" reassignment_unchanged,
        Changed = "changed" reassignment_changed,
        Closed = "closed" reassignment_closed,
        NotFound = "not_found" reassignment_not_found,
        OwnRequest = "own_request" reassignment_own_request,
        RoleRequired = "role_required" reassignment_role_required,
        AssigneeRequired = "assignee_required" reassignment_assignee_required,
    }
);

impl WorkKind {
    /// The kinds that wait for a person, and so are in the backlog.
    pub const WAITING: [Self; 4] = [Self::Received, Self::PendingApproval, Self::Returned, Self::Task];
}

impl AgeGroup {
    /// Returns the age in days at which this group begins. It ends where the next one begins.
    pub const fn get_minimum_days(self) -> i64 {
        match self {
            Self::UnderTwoDays => 0,
            Self::TwoToSevenDays => 2,
            Self::SevenToThirtyDays => 7,
            Self::OverThirtyDays => 30,
        }
    }
}

/// An open change request or task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorkItem {
    /// The id of the request, or of the task's note.
    pub id: Uuid,
    pub kind: WorkKind,
    /// An opaque value that changes with the item's state, revision and assignee. A reassignment sends it back.
    pub stamp: String,
    pub policy: PolicyNumber,
    /// The name of the policy's owner.
    pub owner: String,
    /// The request that this item is, or that this task is about.
    pub request: Option<Uuid>,
    pub request_number: Option<i64>,
    pub change_types: Vec<ChangeType>,
    /// What the applicant asked for, why the request was returned, or the text of the task.
    pub description: Option<String>,
    /// Who keyed or logged the request, or wrote the task. Null for a task that a server created.
    pub author: Option<UserSummary>,
    /// Null if any supervisor may act. For a submitted request whose author is disabled, it is that author.
    pub assignee: Option<UserSummary>,
    /// Null if it waits for no person.
    pub due_on: Option<NaiveDate>,
    pub effective_on: Option<NaiveDate>,
    pub created_at: DateTime<Utc>,
    /// The time from which its age is counted: `created_at`, or the start of an earlier `intake.received_on`.
    pub received_at: DateTime<Utc>,
}

/// The first items of one group of a user's work.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct WorkGroup {
    /// The number of items in the group. It stops at 100.
    pub count: usize,
    pub items: Vec<WorkItem>,
}

/// The caller's work. Each group of items has the earliest due date first.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct MyWork {
    /// The date in the office's time zone.
    pub today: NaiveDate,
    /// The returned requests that the caller is to revise.
    pub returned: WorkGroup,
    /// The received requests that the caller is to key.
    pub received: WorkGroup,
    /// The pending requests that the caller may decide, unless they are assigned to another user.
    pub approvals: WorkGroup,
    /// The tasks that are overdue or due today. A supervisor's include those with no assignee.
    pub tasks_due: WorkGroup,
    pub tasks_later: WorkGroup,
    /// The caller's own requests that are pending, approved or scheduled, newest first.
    pub in_progress: WorkGroup,
    /// The caller's latest drafts.
    pub drafts: Vec<DraftSummary>,
    /// Whether the caller has more drafts than those in `drafts`.
    pub has_more_drafts: bool,
}

/// Limits the lists of the caller's work.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MyWorkFilter {
    /// The maximum number of items in each group: 10 by default, and 100 at most.
    pub limit: Option<usize>,
}

/// How much work waits for the caller.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct WorkCount {
    /// The total of `returned`, `received`, `approvals` and `tasks_due`. It stops at 100.
    pub count: i32,
}

/// Selects a page of the backlog. An empty field matches every item.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BacklogFilter {
    /// An account name, or `-` for the items with no assignee.
    pub assignee: String,
    /// `received`, `pending_approval`, `returned` or `task`; `approved` or `scheduled` for a disabled author's.
    pub kind: String,
    /// `overdue`, `today` or `later`.
    pub due: String,
    /// `under_2_days`, `2_to_7_days`, `7_to_30_days` or `over_30_days`.
    pub age: String,
    /// `due`, the default, or `age`.
    pub sort: String,
    /// The `next` cursor of the previous page.
    pub after: String,
    /// The maximum number of items on the page: 25 by default, and 200 at most.
    pub limit: Option<usize>,
}

impl BacklogFilter {
    /// Returns the filter for the largest page of the items of the account `name`.
    pub fn from_assignee(name: &str) -> Self {
        Self {
            assignee: name.to_owned(),
            limit: Some(MAX_BACKLOG_PAGE_SIZE),
            ..Self::default()
        }
    }
}

/// One page of the requests and tasks that wait for a person.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Backlog {
    /// The date in the office's time zone.
    pub today: NaiveDate,
    pub items: Vec<WorkItem>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
    /// The number of items that match the filter, on all pages.
    pub match_count: i64,
    /// The totals of the whole backlog, whatever the filter.
    pub totals: BacklogTotals,
}

/// The size of the backlog. If it has over 1,000 items, the totals may be up to 2 s old.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct BacklogTotals {
    #[serde(flatten)]
    pub counts: BacklogCounts,
    /// Every age group, youngest first.
    pub by_age: Vec<AgeTotal>,
    /// Each assignee who has an item: nobody first, then the disabled accounts, then by overdue items and by all.
    pub by_assignee: Vec<AssigneeTotal>,
}

/// Counts of items.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct BacklogCounts {
    pub open: i64,
    pub overdue: i64,
    pub due_today: i64,
}

/// The items of one age group.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AgeTotal {
    pub age: AgeGroup,
    #[serde(flatten)]
    pub counts: BacklogCounts,
}

/// The items of one assignee.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AssigneeTotal {
    /// Null for the items with no assignee.
    pub assignee: Option<UserSummary>,
    /// Whether the assignee's account is disabled.
    pub disabled: bool,
    #[serde(flatten)]
    pub counts: BacklogCounts,
}

/// Gives up to 200 requests and tasks to one user.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reassignment {
    /// The name of an enabled account, or `-` to leave approvals and tasks to any supervisor. Defaults to the caller.
    #[serde(default)]
    pub assignee: String,
    pub items: Vec<ReassignmentItem>,
}

/// One request or task to reassign.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReassignmentItem {
    pub id: Uuid,
    /// The item's `stamp` when the caller read it. Without one, the item is reassigned as it is now.
    #[serde(default)]
    pub stamp: Option<String>,
}

/// The result for each item of a reassignment, in their order.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReassignmentReport {
    pub results: Vec<ReassignmentResult>,
}

/// The result for one item of a reassignment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReassignmentResult {
    pub id: Uuid,
    /// Null if no request or note has this id.
    pub policy: Option<PolicyNumber>,
    pub outcome: ReassignmentOutcome,
}

/// Describes the reassignment of the request `request_number`, or of a task if that is `None`, between two accounts.
pub fn describe_reassignment(
    request_number: Option<i64>,
    previous_assignee: Option<&str>,
    assignee: Option<&str>,
    language: Language,
) -> String {
    let subject = match request_number {
        Some(number) => language.request_link_text(number),
        None => language.work_task().to_owned(),
    };
    let unassigned = language.work_unassigned();
    language.reassigned_between(
        subject,
        previous_assignee.unwrap_or(unassigned),
        assignee.unwrap_or(unassigned),
    )
}
