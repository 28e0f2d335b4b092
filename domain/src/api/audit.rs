//! The audit trail: who did what, and when.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Calendar, Endorsement, LockId, Role, VerificationOutcome, VerifiedDetail, VerifiedParty, describe_reassignment,
};
use crate::{
    form::RowId,
    i18n::Language,
    policy::{ApprovalRules, ChangeType, Section},
    values::{PolicyNumber, choices, format_thousands},
};

choices!(
    /// The variant of an [`AuditEvent`], without its data.
    AuditKind {
        Save = "save" audit_save,
        NewPolicy = "new_policy" audit_new_policy,
        StatusChange = "status_change" audit_status_change,
        ForcedRelease = "forced_release" audit_forced_release,
        Reveal = "reveal" audit_reveal,
        SignIn = "sign_in" audit_sign_in,
        Import = "import" import,
        Export = "export" export,
        AccountChange = "account_change" audit_account_change,
        ApprovalRules = "approval_rules" audit_approval_rules,
        Calendar = "calendar" working_calendar,
        AttachmentDownload = "attachment_download" audit_attachment_download,
        AttachmentWithdrawal = "attachment_withdrawal" audit_attachment_withdrawal,
        Verification = "verification" audit_verification,
        Reassignment = "reassignment" reassignment,
    }
);

choices!(
    /// The result of a sign-in, or a sign-out.
    SignInOutcome {
        SignedIn = "signed_in" event_signed_in,
        Rejected = "refused" event_rejected,
        SignedOut = "signed_out" event_signed_out,
    }
);

choices!(
    /// A change to an account or to its tokens.
    AccountEvent {
        Added = "added" event_added,
        Disabled = "disabled" event_disabled,
        Enabled = "enabled" event_enabled,
        RoleChanged = "role_changed" event_role_changed,
        Renamed = "renamed" event_renamed,
        PasswordChanged = "password_changed" event_password_changed,
        TokenIssued = "token_issued" event_token_issued,
        TokenRevoked = "token_revoked" event_token_revoked,
    }
);

choices!(
    /// The type of record that an export contains.
    ExportSubject as "Subject" {
        Policies = "policies" policies,
        Endorsements = "endorsements" endorsements,
        Audit = "audit" audit_trail,
    }
);

/// An audited action. `kind` determines the fields of `detail`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub enum AuditEvent {
    Save(Endorsement),
    NewPolicy {},
    StatusChange(Endorsement),
    ForcedRelease {
        lock: LockId,
        section: Section,
        holder: String,
        reason: String,
    },
    Reveal {
        field: String,
        row: Option<RowId>,
        /// The name of the person whose identity number was revealed.
        #[serde(rename = "whose")]
        subject_name: String,
    },
    SignIn {
        outcome: SignInOutcome,
    },
    Import {
        file: String,
        /// Whether the import was allowed to update existing policies.
        update: bool,
    },
    Export {
        subject: ExportSubject,
        identities_revealed: bool,
    },
    AccountChange {
        account: String,
        event: AccountEvent,
        /// The account's role after the change.
        role: Role,
        /// The role before a `role_changed` event. Older records lack it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        previous_role: Option<Role>,
    },
    ApprovalRules {
        before: ApprovalRules,
        after: ApprovalRules,
    },
    Calendar {
        before: Calendar,
        after: Calendar,
    },
    AttachmentDownload {
        attachment: Uuid,
        name: String,
        /// Whether it was requested for display in a browser.
        preview: bool,
    },
    AttachmentWithdrawal {
        attachment: Uuid,
        name: String,
        reason: String,
    },
    Verification {
        party: VerifiedParty,
        method: VerifiedDetail,
        outcome: VerificationOutcome,
    },
    Reassignment {
        /// The number of the change request. Null for a task.
        request: Option<i64>,
        /// The id of the task. Null for a change request.
        task: Option<Uuid>,
        previous_assignee: Option<String>,
        assignee: Option<String>,
    },
}

impl AuditEvent {
    /// Returns the variant, whose code is the `kind` in JSON.
    pub fn get_kind(&self) -> AuditKind {
        match self {
            Self::Save(_) => AuditKind::Save,
            Self::NewPolicy {} => AuditKind::NewPolicy,
            Self::StatusChange(_) => AuditKind::StatusChange,
            Self::ForcedRelease { .. } => AuditKind::ForcedRelease,
            Self::Reveal { .. } => AuditKind::Reveal,
            Self::SignIn { .. } => AuditKind::SignIn,
            Self::Import { .. } => AuditKind::Import,
            Self::Export { .. } => AuditKind::Export,
            Self::AccountChange { .. } => AuditKind::AccountChange,
            Self::ApprovalRules { .. } => AuditKind::ApprovalRules,
            Self::Calendar { .. } => AuditKind::Calendar,
            Self::AttachmentDownload { .. } => AuditKind::AttachmentDownload,
            Self::AttachmentWithdrawal { .. } => AuditKind::AttachmentWithdrawal,
            Self::Verification { .. } => AuditKind::Verification,
            Self::Reassignment { .. } => AuditKind::Reassignment,
        }
    }

    /// Returns the endorsement of a save or a change of status, or `None` for any other event.
    pub fn as_endorsement(&self) -> Option<&Endorsement> {
        match self {
            Self::Save(endorsement) | Self::StatusChange(endorsement) => Some(endorsement),
            _ => None,
        }
    }

    /// Returns the event's data on one line, in `language`. It is empty for a new policy.
    pub fn format_description(&self, language: Language) -> String {
        match self {
            Self::Save(endorsement) | Self::StatusChange(endorsement) => describe_endorsement(endorsement, language),
            Self::NewPolicy {} => String::new(),
            Self::ForcedRelease {
                section,
                holder,
                reason,
                ..
            } => language.forced_release_description(holder, section.label(language), reason),
            Self::Reveal { subject_name, .. } => [subject_name, language.identity_number()].join(" · "),
            Self::SignIn { outcome } => outcome.label(language).to_owned(),
            Self::Import { file, update: true } => language.with_remark(file, language.with_updates()),
            Self::Import { file, .. } => file.clone(),
            Self::Export {
                subject,
                identities_revealed: true,
            } => language.with_remark(subject.label(language), language.identities_revealed()),
            Self::Export { subject, .. } => subject.label(language).to_owned(),
            Self::AccountChange {
                account,
                event,
                role,
                previous_role,
            } => {
                let roles = previous_role.iter().chain([role]);
                let role_labels: Vec<&str> = roles.map(|role| role.label(language)).collect();
                let account = language.with_remark(account, role_labels.join(" → "));
                [event.label(language), &account].join(" · ")
            }
            Self::ApprovalRules { before, after } => {
                [describe_rules(before, language), describe_rules(after, language)].join(" → ")
            }
            Self::Calendar { before, after } => after.describe_changes(before, language),
            Self::AttachmentDownload { name, preview, .. } => {
                let action = if *preview {
                    language.attachment_preview()
                } else {
                    language.download_attachment()
                };
                [action, name].join(" · ")
            }
            Self::AttachmentWithdrawal { name, reason, .. } => format!("{name} “{reason}”"),
            Self::Verification { party, method, outcome } => {
                [party.label(language), method.label(language), outcome.label(language)].join(" · ")
            }
            Self::Reassignment {
                request,
                previous_assignee,
                assignee,
                ..
            } => describe_reassignment(*request, previous_assignee.as_deref(), assignee.as_deref(), language),
        }
    }
}

fn describe_endorsement(endorsement: &Endorsement, language: Language) -> String {
    let description = match endorsement.status {
        Some(status) => [status.before.label(language), status.after.label(language)].join(" → "),
        None => endorsement.format_subject(language),
    };
    match &endorsement.reason {
        Some(reason) => format!("{description} “{reason}”"),
        None => description,
    }
}

fn describe_rules(rules: &ApprovalRules, language: Language) -> String {
    let format_types = |change_types: &[ChangeType]| {
        let labels: Vec<&str> = change_types
            .iter()
            .map(|change_type| change_type.label(language))
            .collect();
        labels.join(language.list_separator())
    };
    let mut parts = Vec::new();
    if !rules.change_types.is_empty() {
        parts.push(language.audited_rule_types(format_types(&rules.change_types)));
    }
    for threshold in &rules.thresholds {
        let amount = format_thousands(&threshold.face_amount);
        parts.push(language.audited_rule_threshold(threshold.currency.code(), amount));
    }
    if !rules.attachment_required.is_empty() {
        parts.push(language.audited_rule_attachments(format_types(&rules.attachment_required)));
    }
    if parts.is_empty() {
        return language.audited_rules_empty().to_owned();
    }
    parts.join(" · ")
}

/// One record of the audit trail. `kind` determines the fields of `detail`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AuditRecord {
    #[serde(rename = "at")]
    pub created_at: DateTime<Utc>,
    /// The account name of the user who acted. Null for the command line.
    #[serde(rename = "by")]
    pub author: Option<String>,
    /// That user's full name.
    #[serde(rename = "by_name")]
    pub author_name: Option<String>,
    pub policy: Option<PolicyNumber>,
    #[serde(flatten)]
    pub event: AuditEvent,
}

/// Selects audit records. An empty field matches every record.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditFilter {
    /// A policy number.
    pub policy: String,
    /// An account's name, its full name, or both as `Full name (name)`. If no account matches exactly, every account
    /// whose names contain all of these words does.
    pub person: String,
    /// A record's `kind`, such as `save`.
    pub kind: String,
    /// The first date to include, in `zone`.
    pub from: String,
    /// The last date to include, in `zone`.
    pub to: String,
    /// A time zone, such as `Asia/Shanghai`. Defaults to UTC.
    pub zone: String,
    /// The `next` cursor of the previous page.
    pub after: String,
}

/// One page of audit records, newest first.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct AuditPage {
    pub records: Vec<AuditRecord>,
    /// The cursor of the next page. Null on the last page.
    pub next: Option<String>,
}
