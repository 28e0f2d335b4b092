//! The JSON types of the HTTP API and of the WebSocket.
//!
//! Doc comments on these types become the descriptions in the OpenAPI document, so they use the JSON field names.
//! A doc comment on a unit variant also changes the enum's schema, from `enum` to `oneOf`.

mod accounts;
mod attachments;
mod audit;
mod board;
mod calendar;
mod change_requests;
mod database_status;
mod drafts;
mod endorsements;
mod exports;
mod imports;
mod insights;
mod lock_queue;
mod locks;
mod mappings;
mod masked;
mod notes;
mod permissions;
mod policies;
mod problem;
mod request_reveal;
mod saves;
mod socket;
mod timeline;
mod transfers;
mod verification;
mod work;

pub use accounts::{
    Account, AccountChange, NewAccount, NewToken, PasswordChange, Preferences, Token, USER_HEADER, User,
    encode_user_header,
};
pub use attachments::{
    Attachment, AttachmentFilter, AttachmentFormat, AttachmentKind, AttachmentLinkRequest, AttachmentList,
    AttachmentOptions, AttachmentPanel, AttachmentWithdrawal, AttachmentWithdrawalRequest, DownloadOptions,
    MAX_ATTACHMENT_BYTES, MAX_ATTACHMENT_MEGABYTES, RequestReference,
};
pub use audit::{
    AccountEvent, AuditEvent, AuditFilter, AuditKind, AuditPage, AuditRecord, ExportSubject, SignInOutcome,
};
pub use board::{Board, BoardFilter, BoardRow, IDLE_AFTER_SECONDS};
pub use calendar::{Calendar, CalendarRequest, DateList, Weekday};
pub use change_requests::{
    Approval, ChangeRequest, ChangeRequestDetails, Decision, HeldChange, OpenRequest, ReceivedRequest, RequestEvent,
    RequestEventKind, RequestFilter, RequestPage, RequestState,
};
pub use database_status::{DatabaseStatus, SaveObstacle};
pub use drafts::{DraftList, DraftRequest, DraftSummary, DraftVersion, PolicyDrafts, StoredDraft};
pub use endorsements::{
    Endorsement, EndorsementPage, Feed, FeedEntry, INITIAL_HISTORY_LENGTH, Protection, Reversal, ReversalRequest,
    StatusChange, StatusRequest,
};
pub use exports::{ExportFormat, ExportRequest};
pub use imports::{
    ColumnMapping, ColumnProfile, DateOrder, FileProfile, Import, ImportIssue, ImportOutcome, ImportRunRequest,
    ImportStatus, IssueGroup, Mapping, PreviewRow, UploadOptions,
};
pub use insights::{
    ActivityBucket, ActivityCounts, BucketLayout, Insights, InsightsFilter, Period, PolicyContention,
    SectionContention, Turnaround,
};
pub use lock_queue::{
    HolderRequest, HolderRequestBody, HolderRequestKind, MAX_HOLDER_MESSAGE_LENGTH, UserSummary, WaitQueue,
};
pub use locks::{EditorId, ForcedRelease, Grant, Grants, HeldLock, LockId, LockMode, LockRequest};
pub use mappings::{
    CodeReview, ColumnReview, ImportChange, MappingQuestion, MappingReview, SampleReview, SavedMapping, TemplateRequest,
};
pub use masked::{MaskedPolicy, MaskedSectionData, RevisionFn, Warning};
pub use notes::{MAX_NOTE_LENGTH, NewNote, Note, NoteFilter, NoteKind, NotePage, NotePin};
pub use permissions::{Permission, Role};
pub use policies::{PolicyPage, PolicySummary, RevealRequest, SearchFilter, SearchScope};
pub use problem::{ErrorCode, FieldError, Problem};
pub use request_reveal::{RevealedIdentities, RevealedIdentity, RevisionReveal};
pub use saves::{SaveRequest, SaveResult, SaveWithdrawal, SectionChange};
pub use socket::{
    ClientMessage, LeaseHeartbeat, PolicyListState, PolicyState, PollRequest, PollResponse, RenewalResult,
    RenewalStatus, ServerMessage,
};
pub use timeline::{PolicyActivity, TimelineAttachment, TimelineEntry, TimelinePage, TimelineStep};
pub use transfers::{Progress, Transfer, TransferState};
pub use verification::{VerificationOutcome, VerificationRequest, VerificationResult, VerifiedDetail, VerifiedParty};
pub use work::{
    AgeGroup, AgeTotal, AssigneeTotal, Backlog, BacklogCounts, BacklogFilter, BacklogOrder, BacklogTotals, DueGroup,
    MAX_BACKLOG_PAGE_SIZE, MAX_WORK_COUNT, MyWork, MyWorkFilter, NO_ASSIGNEE, Reassignment, ReassignmentItem,
    ReassignmentOutcome, ReassignmentReport, ReassignmentResult, WorkCount, WorkGroup, WorkItem, WorkKind,
    describe_reassignment,
};

/// The path prefix of the JSON API.
pub const API_PREFIX: &str = "/api/v1";

/// The cookie in which a page sends its browser's offset from UTC, in minutes east.
pub const UTC_OFFSET_COOKIE: &str = "policydesk-utc-offset";
