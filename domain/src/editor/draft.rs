//! One user's unsaved form for one section, with the version on which it is based.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    api::{DraftRequest, DraftVersion, StoredDraft},
    form::{Form, MergeConflict, RowId, merge_forms},
    policy::{Difference, EndorsementDetails, Section, Versioned, compute_differences},
    values::Currency,
};

/// An unsaved form. It is stored in `sessionStorage`, so its serialized names are fixed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    /// The saved state of the section from which `form` derives.
    pub base: Versioned<Form>,
    pub form: Form,
    #[serde(rename = "particulars")]
    pub details: EndorsementDetails,
    /// The changes that were saved while this draft was being edited, and that were merged into it.
    #[serde(rename = "theirs")]
    pub remote_changes: Vec<Difference>,
    /// The conflicts to resolve before this draft can be saved.
    #[serde(rename = "clashes")]
    pub conflicts: Vec<MergeConflict>,
    #[serde(rename = "stamp")]
    version: DraftVersion,
    /// The version that the server is known to have.
    #[serde(rename = "kept")]
    persisted_version: Option<DraftVersion>,
    /// Whether the draft has changed since `persisted_version`.
    #[serde(rename = "unkept")]
    is_dirty: bool,
    /// The draft was loaded from the server, and has not been edited on this page.
    #[serde(rename = "is_borrowed")]
    pub(super) is_remote_copy: bool,
    /// The user pressed Save on this state, and the request has not been sent yet.
    #[serde(default)]
    pub is_save_requested: bool,
    /// A copy of the section's save group id, which restores the group when the draft is loaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) save_group: Option<Uuid>,
}

impl Draft {
    /// Returns an unchanged draft of `base`. `writer_id` must differ from that of every other draft.
    pub fn new(base: Versioned<Form>, writer_id: Uuid) -> Self {
        Self {
            form: base.data.clone(),
            base,
            version: DraftVersion { writer_id, sequence: 0 },
            ..Self::default()
        }
    }

    /// Whether the form differs from its base, or has unresolved conflicts.
    pub fn is_changed(&self) -> bool {
        self.form != self.base.data || !self.conflicts.is_empty()
    }

    /// Whether the user has changed the form, or has entered a reason, an effective date or an intake field.
    pub fn has_input(&self) -> bool {
        self.is_changed() || self.details.has_text()
    }

    /// Whether the server has every edit, which is also true if there are none.
    pub fn is_persisted(&self) -> bool {
        !self.is_dirty
    }

    /// Returns the request that stores this draft of `section` on the server.
    pub fn to_request(&self, section: Section) -> DraftRequest {
        DraftRequest {
            base_version: self.base.version,
            data: section.get_schema().to_json(&self.form),
            details: self.details.clone(),
            remote_changes: self.remote_changes.clone(),
            conflicts: self.conflicts.clone(),
            save_group: self.save_group,
            version: Some(self.version),
            replaced_version: self.persisted_version,
        }
    }

    /// Returns a copy of `stored` with a new `writer_id`, or `None` if its data does not match the schema of `section`.
    pub(super) fn from_stored(section: Section, stored: StoredDraft, writer_id: Uuid) -> Option<Self> {
        let base = section.parse_editable_form(stored.base_version, stored.base.as_json())?;
        let form = section.get_schema().parse_json(&stored.data, &mut RowId::nil).ok()?;
        Some(Self {
            form,
            details: stored.details,
            remote_changes: stored.remote_changes,
            conflicts: stored.conflicts,
            save_group: stored.save_group,
            persisted_version: Some(stored.version),
            is_remote_copy: true,
            ..Self::new(base, writer_id)
        })
    }

    /// Whether the server has a draft, and it equals this state.
    pub(super) fn is_stored(&self) -> bool {
        self.persisted_version.is_some() && self.is_persisted()
    }

    pub(super) fn mark_dirty(&mut self) {
        self.version.sequence += 1;
        self.is_dirty = true;
    }

    /// Sets the change request that this draft keys or revises. A draft without input is not persisted for that alone.
    pub(super) fn set_request(&mut self, request_id: Option<Uuid>) {
        self.details.request = request_id;
        if !self.list_server_versions().is_empty() {
            self.mark_dirty();
        }
    }

    /// Records that the server has stored `version`. A version of a different writer is ignored.
    pub(super) fn mark_persisted(&mut self, version: DraftVersion) {
        if version.writer_id == self.version.writer_id {
            self.persisted_version = Some(version);
            self.is_dirty = version != self.version;
        }
    }

    /// Returns the versions of this draft that the server may have.
    pub(super) fn list_server_versions(&self) -> Vec<DraftVersion> {
        let mut versions = Vec::new();
        if let Some(persisted) = self.persisted_version
            && !self.version.includes_version(persisted)
        {
            versions.push(persisted);
        }
        if self.version.sequence > 0 {
            versions.push(self.version);
        }
        versions
    }

    /// Merges the edits onto `current`. Edits move to a version that another client saved in no other way.
    pub(super) fn rebase_onto(&mut self, section: Section, current: Versioned<Form>, currency: Currency) {
        if self.is_changed() {
            self.mark_dirty();
            self.remote_changes
                .extend(compute_differences(section, &self.base.data, &current.data));
        }
        self.align_spellings(section, &current.data, currency);
        let merged = section.merge_forms(&self.base.data, &current.data, &self.form, &self.conflicts);
        self.conflicts = merged.conflicts;
        self.form = merged.form;
        self.base = current;
        self.details.clear_consents();
    }

    /// Makes `saved`, which this page has just saved, the base of the later edits. Retains the reason and the date.
    pub(super) fn advance_base(&mut self, saved: Versioned<Form>) {
        self.base = saved;
        self.remote_changes.clear();
        self.details.clear_consents();
        self.mark_dirty();
    }

    /// Replaces the base with `stored`, the same version as the server normalized it.
    pub(super) fn normalize_base(&mut self, stored: Form) {
        self.form = merge_forms(&self.base.data, &stored, &self.form).form;
        self.base.data = stored;
    }

    /// Whether this draft already has every edit of `remote`, which was loaded from the server.
    pub(super) fn includes_draft(&self, remote: &Self) -> bool {
        remote.persisted_version == self.persisted_version
            || remote
                .persisted_version
                .is_some_and(|version| self.version.includes_version(version))
    }

    /// Replaces this draft with `remote`, which the same user edited in another window. That window had every edit
    /// that was persisted, so only unpersisted edits are merged into `remote`.
    pub(super) fn merge_remote_draft(&mut self, section: Section, mut remote: Self, currency: Currency) {
        if remote.base.version < self.base.version {
            remote.rebase_onto(section, self.base.clone(), currency);
        }
        if self.is_dirty && !self.is_remote_copy {
            self.merge_edits_into(section, &mut remote, currency);
        }
        remote.is_save_requested = self.is_save_requested;
        *self = remote;
    }

    /// Respells each value that equals the base's or that of `other_side`, because a merge compares text.
    fn align_spellings(&mut self, section: Section, other_side: &Form, currency: Currency) {
        let schema = section.get_schema();
        schema.align_spellings(&mut self.form, other_side, currency);
        schema.align_spellings(&mut self.form, &self.base.data, currency);
    }

    /// Merges the form, the conflicts and the details of this draft into `remote`, whose base is not older.
    fn merge_edits_into(&mut self, section: Section, remote: &mut Self, currency: Currency) {
        if self.base.version < remote.base.version {
            self.rebase_onto(section, remote.base.clone(), currency);
        }
        remote.align_spellings(section, &self.form, currency);
        self.align_spellings(section, &remote.form, currency);
        let merged = section.merge_forms(&self.base.data, &remote.form, &self.form, &[]);
        remote
            .remote_changes
            .extend(compute_differences(section, &self.base.data, &remote.form));
        remote.form = merged.form;

        remote.conflicts.extend(merged.conflicts);
        self.conflicts.retain(|conflict| !remote.conflicts.contains(conflict));
        remote.conflicts.append(&mut self.conflicts);

        self.details.merge_details(&remote.details);
        remote.details = self.details.clone();
        remote.details.clear_consents();

        remote.is_remote_copy = false;
        remote.mark_dirty();
    }
}
