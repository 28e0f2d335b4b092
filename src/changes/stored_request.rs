//! Reads the latest revision of a change request, with all that its commit depends on.

use chrono::{DateTime, FixedOffset, NaiveDate, Utc};
use domain::{
    api::{Permission, Role, User},
    policy::{ApprovalRequirement, ChangeType, Section},
    values::PolicyNumber,
};
use enum_map::EnumMap;
use uuid::Uuid;

use super::{
    change_set::{Author, ChangeContent, ChangeSet, SectionEdit, SectionEdits, StatusEdit},
    error::Result,
    repository::{StoredRevision, to_code_array},
    request::{SaverLocks, to_lock_id_array},
    request_rejection::RequestRejection,
};
use crate::{
    actor::Actor,
    change_requests::{StoredChangeV1, parse_codes},
    clock::Clock,
    error::ServiceError,
    infra::postgres::{Database, parse_column},
};

/// A keyed change request, as of its latest revision. Identity numbers are unmasked.
pub(super) struct StoredRequest {
    pub id: Uuid,
    pub policy_number: PolicyNumber,
    pub revision: i32,
    /// Whether it is approved, or scheduled for a date that has begun on PostgreSQL's clock.
    pub is_due: bool,
    pub change_types: Vec<ChangeType>,
    pub change: StoredChangeV1,
    /// The author with their current names and role, and in the time zone from which they sent the revision.
    pub author: Actor,
    pub approver: Option<Author>,
    is_author_disabled: bool,
    effective_on: Option<NaiveDate>,
    due_at: Option<DateTime<Utc>>,
    /// PostgreSQL's time when it was read.
    read_at: DateTime<Utc>,
}

impl StoredRequest {
    /// Returns the request `id`, or `None` if there is none or it has not been keyed. Fails if PostgreSQL does.
    pub async fn load_request(database: &Database, id: Uuid) -> Result<Option<Self>> {
        let row = sqlx::query!(
            r#"select policies.number as "policy_number!", request.revision as "revision!",
                      is_request_due(request) is true as "is_due!", request.change_types as "change_types!",
                      request.effective_on, request.due_at, now() as "read_at!", change_set::text as "change_set!",
                      author.id as "author_id!", author.name as "author_name!", author.role as "author_role!",
                      author.full_name as "author_full_name!", author.disabled as "is_author_disabled!",
                      approver.id as "approver_id?", approver.name as "approver_name?",
                      approver.full_name as "approver_full_name?"
               from change_requests request
               join change_request_revisions latest on latest.request_id = $1 and latest.revision = request.revision
               join policies on policies.key = request.policy
               join users author on author.id = request.author_id
               left join users approver on approver.id = request.approver_id
               where request.id = $1"#,
            id,
        )
        .fetch_optional(database)
        .await?;
        let Some(row) = row else {
            return Ok(None);
        };

        let change: StoredChangeV1 = serde_json::from_str(&row.change_set)?;
        let utc_offset = FixedOffset::east_opt(change.utc_offset_seconds)
            .ok_or_else(|| ServiceError::internal("utc_offset_seconds of a stored revision is out of range"))?;
        let author = Actor {
            id: row.author_id,
            user: User {
                name: row.author_name,
                full_name: row.author_full_name,
                role: parse_column(&row.author_role)?,
            },
            utc_offset,
            // It has no usable credential either.
            ..Actor::for_command_line()
        };
        let approver = row.approver_id.map(|user_id| Author {
            user_id,
            username: row.approver_name.unwrap_or_default(),
            full_name: row.approver_full_name.unwrap_or_default(),
        });

        Ok(Some(Self {
            id,
            policy_number: parse_column(&row.policy_number)?,
            revision: row.revision,
            is_due: row.is_due,
            change_types: parse_codes(&row.change_types)?,
            change,
            author,
            approver,
            is_author_disabled: row.is_author_disabled,
            effective_on: row.effective_on,
            due_at: row.due_at,
            read_at: row.read_at,
        }))
    }

    /// Returns the change as its author sent it, on its original base versions.
    pub fn to_change_set(&self) -> ChangeSet {
        let mut details = self.change.details.clone();
        details.effective_on = self.effective_on.map_or_default(|date| date.to_string());
        details.schedule = self.due_at.is_some();

        let content = if let Some(status) = self.change.status {
            ChangeContent::Status(Box::new(StatusEdit {
                base_status: Some(status.before),
                status: status.after,
                details,
            }))
        } else {
            let sections = EnumMap::from_fn(|section: Section| {
                self.change.sections.get(&section).map(|stored| SectionEdit {
                    base_version: stored.base_version,
                    data: stored.data.clone(),
                })
            });
            ChangeContent::Sections(Box::new(SectionEdits {
                sections,
                details,
                reverses: self.change.reverses,
            }))
        };
        ChangeSet {
            policy_number: self.policy_number.clone(),
            author: Author::from_actor(&self.author),
            content,
        }
    }

    /// Returns the time of `clock` in the author's time zone. It is not before a `due_at` that has passed for
    /// PostgreSQL, so a server whose clock is slightly behind agrees that the date has begun.
    pub fn get_local_time(&self, clock: &Clock) -> DateTime<FixedOffset> {
        let mut now = clock.now();
        if let Some(due_at) = self.due_at
            && due_at <= self.read_at
        {
            now = now.max(due_at);
        }
        now.with_timezone(&self.author.utc_offset)
    }

    /// Fails if the author was disabled, or could not make the change, when the request was read.
    pub fn check_author(&self) -> Result<()> {
        if self.is_author_disabled {
            return Err(RequestRejection::AuthorDisabled.into_error(self.id));
        }
        if !self.list_author_roles().contains(&self.author.user.role) {
            return Err(RequestRejection::AuthorForbidden.into_error(self.id));
        }
        Ok(())
    }

    /// Returns what PostgreSQL checks before it commits this revision under `requirement`, past `saver_locks`.
    pub fn to_stored_revision(
        &self,
        requirement: ApprovalRequirement,
        saver_locks: Option<SaverLocks>,
    ) -> StoredRevision {
        StoredRevision {
            request_id: self.id,
            revision: self.revision,
            approver_id: self.approver.as_ref().map(|approver| approver.user_id),
            effective_on: self.effective_on,
            needs_approval: requirement.needs_approval,
            needs_attachment: requirement.needs_attachment,
            author_roles: to_code_array(&self.list_author_roles(), Role::code),
            saver_id: saver_locks.map(|saver| saver.user_id),
            saver_lock_ids: saver_locks.map_or_default(|saver| to_lock_id_array(&saver.locks)),
        }
    }

    /// Returns the roles that may make this change.
    fn list_author_roles(&self) -> Vec<Role> {
        let mut roles = Role::ALL.to_vec();
        if self.change.status.is_some() {
            roles.retain(|role| role.has_permission(Permission::ChangeStatus));
        }
        roles
    }
}
