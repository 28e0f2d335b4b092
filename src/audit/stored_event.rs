//! The stored form of an audit event. The `audit` table is append-only, so no name in this file may change, whatever
//! happens to the API's [`AuditEvent`].

use domain::{
    api::{
        AccountEvent, AuditEvent, Calendar, ExportSubject, LockId, Role, SignInOutcome, VerificationOutcome,
        VerifiedDetail, VerifiedParty,
    },
    form::RowId,
    policy::{ApprovalRules, Section},
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::endorsement_record::EndorsementRecordV2;

/// The columns `audit.kind` and `audit.detail`. SQL statements write `sign_in`, `forced_release`, `status_change`,
/// `attachment_withdrawal`, `verification` and `reassignment` records too. A `save` is read from
/// `endorsements.record`.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub(super) enum StoredAuditEvent {
    Save(EndorsementRecordV2),
    NewPolicy {},
    StatusChange(EndorsementRecordV2),
    ForcedRelease {
        lock: LockId,
        section: Section,
        holder: String,
        reason: String,
    },
    Reveal {
        field: String,
        row: Option<RowId>,
        #[serde(rename = "whose")]
        subject_name: String,
    },
    SignIn {
        outcome: SignInOutcome,
    },
    Import {
        file: String,
        update: bool,
    },
    Export {
        subject: ExportSubject,
        identities_revealed: bool,
    },
    AccountChange {
        account: String,
        event: AccountEvent,
        role: Role,
        /// Absent in format 1, and unless `event` is a change of role.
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
        request: Option<i64>,
        task: Option<Uuid>,
        previous_assignee: Option<String>,
        assignee: Option<String>,
    },
}

/// Implements `From<$source> for $target`. The compiler rejects it if either enum gains a variant or a field.
macro_rules! implement_conversion {
    ($source:ident => $target:ident) => {
        impl From<$source> for $target {
            fn from(event: $source) -> Self {
                match event {
                    $source::Save(endorsement) => Self::Save(endorsement.into()),
                    $source::NewPolicy {} => Self::NewPolicy {},
                    $source::StatusChange(endorsement) => Self::StatusChange(endorsement.into()),
                    $source::ForcedRelease {
                        lock,
                        section,
                        holder,
                        reason,
                    } => Self::ForcedRelease {
                        lock,
                        section,
                        holder,
                        reason,
                    },
                    $source::Reveal {
                        field,
                        row,
                        subject_name,
                    } => Self::Reveal {
                        field,
                        row,
                        subject_name,
                    },
                    $source::SignIn { outcome } => Self::SignIn { outcome },
                    $source::Import { file, update } => Self::Import { file, update },
                    $source::Export {
                        subject,
                        identities_revealed,
                    } => Self::Export {
                        subject,
                        identities_revealed,
                    },
                    $source::AccountChange {
                        account,
                        event,
                        role,
                        previous_role,
                    } => Self::AccountChange {
                        account,
                        event,
                        role,
                        previous_role,
                    },
                    $source::ApprovalRules { before, after } => Self::ApprovalRules { before, after },
                    $source::Calendar { before, after } => Self::Calendar { before, after },
                    $source::AttachmentDownload {
                        attachment,
                        name,
                        preview,
                    } => Self::AttachmentDownload {
                        attachment,
                        name,
                        preview,
                    },
                    $source::AttachmentWithdrawal {
                        attachment,
                        name,
                        reason,
                    } => Self::AttachmentWithdrawal {
                        attachment,
                        name,
                        reason,
                    },
                    $source::Verification {
                        party,
                        method,
                        outcome,
                    } => Self::Verification {
                        party,
                        method,
                        outcome,
                    },
                    $source::Reassignment {
                        request,
                        task,
                        previous_assignee,
                        assignee,
                    } => Self::Reassignment {
                        request,
                        task,
                        previous_assignee,
                        assignee,
                    },
                }
            }
        }
    };
}

implement_conversion!(AuditEvent => StoredAuditEvent);
implement_conversion!(StoredAuditEvent => AuditEvent);

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn preserves_the_stored_keys_and_values() {
        let id = "01900000-0000-7000-8000-000000000000";
        let rules = json!({
            "change_types": ["coverage_change"],
            "thresholds": [{ "currency": "USD", "face_amount": "50000.00" }],
            "attachment_required": ["owner_change"],
            "version": 1,
        });
        let calendar = json!({
            "time_zone": "UTC",
            "working_weekdays": ["monday"],
            "holidays": ["2027-01-01"],
            "extra_working_days": [],
            "version": 1,
        });
        let records = [
            ("approval_rules", json!({ "before": rules, "after": rules })),
            ("calendar", json!({ "before": calendar, "after": calendar })),
            (
                "attachment_download",
                json!({ "attachment": id, "name": "form.pdf", "preview": true }),
            ),
            (
                "attachment_withdrawal",
                json!({ "attachment": id, "name": "form.pdf", "reason": "Misfiled" }),
            ),
            (
                "verification",
                json!({ "party": "owner", "method": "birth_date", "outcome": "mismatch" }),
            ),
            (
                "reassignment",
                json!({ "request": 7, "task": null, "previous_assignee": null, "assignee": "sam" }),
            ),
            ("new_policy", json!({})),
            (
                "forced_release",
                json!({ "lock": id, "section": "basic", "holder": "sam", "reason": "On leave" }),
            ),
            ("reveal", json!({ "field": "owner.id", "row": null, "whose": "Sam" })),
            ("sign_in", json!({ "outcome": "refused" })),
            ("import", json!({ "file": "policies.csv", "update": true })),
            ("export", json!({ "subject": "policies", "identities_revealed": false })),
            (
                "account_change",
                json!({ "account": "sam", "event": "role_changed", "role": "agent" }),
            ),
        ];
        for (kind, detail) in records {
            let expected = json!({ "kind": kind, "detail": detail });
            let stored: StoredAuditEvent = serde_json::from_value(expected.clone()).unwrap();
            let event = AuditEvent::from(stored);
            assert_eq!(json!(StoredAuditEvent::from(event)), expected);
        }
    }
}
