//! Save groups: the sections that are saved as one endorsement.
//!
//! Sections that were opened together share an id, which is stored with their drafts. A save includes only those that
//! the page is editing, so a lock that is denied or lost does not block the others. Such a section rejoins them when
//! it is locked again.

use enum_map::EnumMap;

use super::{Draft, Editor, SaveNotice};
use crate::{
    api::LockMode,
    policy::{EndorsementDetails, Section},
};

impl Editor {
    /// Returns `section` and the sections that are saved together with it, in section order. If the page is not
    /// editing `section`, they are those that it would resume together.
    pub fn list_save_group(&self, section: Section) -> Vec<Section> {
        let state = &self.sections[section];
        if state.save_group.is_none() {
            return vec![section];
        }
        self.list_sections_where(|other| {
            other.save_group == state.save_group && other.is_editing() == state.is_editing()
        })
    }

    /// Returns the sections with changes that were made together with `section`, but that its save would omit. It is
    /// empty unless the page is editing `section`.
    pub fn list_omitted_sections(&self, section: Section) -> Vec<Section> {
        let state = &self.sections[section];
        if state.save_group.is_none() || !state.is_editing() {
            return Vec::new();
        }
        self.list_sections_where(|other| {
            let is_changed = other.draft.as_ref().is_some_and(Draft::is_changed);
            other.save_group == state.save_group && !other.is_editing() && is_changed
        })
    }

    /// Returns the merged details of the save group of `section`, which its endorsement would have.
    pub fn collect_details(&self, section: Section) -> EndorsementDetails {
        let mut details = EndorsementDetails::default();
        for member in self.list_save_group(section) {
            if let Some(draft) = &self.sections[member].draft {
                details.merge_details(&draft.details);
            }
        }
        details
    }

    /// Whether every section in the save group of `section` is being edited, and has no unresolved conflict.
    pub fn can_save(&self, section: Section) -> bool {
        let mut members = self.list_save_group(section).into_iter();
        members.all(|member| self.sections[member].can_save())
    }

    /// Creates a save group of those of `sections` whose edit lock this page holds or awaits.
    pub(super) fn group_edited_sections(&mut self, mut sections: Vec<Section>) {
        sections.retain(|section| {
            let state = &self.sections[*section];
            state.has_or_awaits_lock() && state.mode == LockMode::Edit
        });
        self.create_save_group(&sections);
    }

    /// Makes `sections` one change, for which no earlier press of Save or consent counts.
    fn create_save_group(&mut self, sections: &[Section]) {
        let group_id = self.generate_id();
        for &section in sections {
            self.cancel_save_request(section, &SaveNotice::NotSaved);
            self.clear_group_consents(section);
            self.sections[section].save_group = Some(group_id);
        }
    }

    /// Removes the consents of the save group of `section`, because they were given for a different change.
    pub(super) fn clear_group_consents(&mut self, section: Section) {
        for member in self.list_save_group(section) {
            if let Some(draft) = &mut self.sections[member].draft
                && draft.details.has_consents()
            {
                draft.details.clear_consents();
                draft.mark_dirty();
            }
        }
    }

    /// Makes `sections`, whose locks are being requested, one change. They keep an id that they already share.
    pub(super) fn group_requested_sections(&mut self, sections: &[Section]) {
        let Some(&first) = sections.first() else {
            return;
        };
        let group_id = self.sections[first].save_group;
        if group_id.is_some()
            && sections
                .iter()
                .all(|section| self.sections[*section].save_group == group_id)
        {
            // A member may have been saved or discarded in another window since the consents were given.
            self.clear_group_consents(first);
        } else if sections.len() > 1 {
            self.create_save_group(sections);
        }
    }

    /// Gives the draft of `section`, whose form has just opened, the reason, the date and the intake that the rest of
    /// its save group shows. The user may have corrected them while `section` had no lock.
    pub(super) fn adopt_group_details(&mut self, section: Section) {
        let mut shown = EndorsementDetails::default();
        for member in self.list_save_group(section) {
            if member != section
                && let Some(draft) = &self.sections[member].draft
            {
                shown.merge_details(&draft.details);
            }
        }
        let Some(draft) = &mut self.sections[section].draft else {
            return;
        };
        shown.merge_details(&draft.details);
        if draft.details.has_text() && has_different_text(&draft.details, &shown) {
            draft.details.reason = shown.reason;
            draft.details.effective_on = shown.effective_on;
            draft.details.schedule = shown.schedule;
            draft.details.intake = shown.intake;
            draft.mark_dirty();
        }
    }

    /// Gives `section` the save group of its draft, which was just loaded, unless this page has grouped it.
    pub(super) fn adopt_draft_save_group(&mut self, section: Section) {
        let state = &mut self.sections[section];
        if let Some(draft) = &state.draft
            && (state.save_group.is_none() || !state.has_or_awaits_lock())
        {
            state.save_group = draft.save_group;
        }
    }

    /// Copies each section's group id to its draft. If a save would now include other sections than in
    /// `previous_groups`, cancels its unsent press of Save and its consents.
    pub(super) fn reconcile_save_groups(&mut self, previous_groups: &EnumMap<Section, Vec<Section>>) {
        for state in self.sections.values_mut() {
            if state.draft.is_none() && !state.has_or_awaits_lock() {
                state.save_group = None;
            }
            if let Some(draft) = &mut state.draft
                && draft.save_group != state.save_group
            {
                draft.save_group = state.save_group;
                if draft.is_changed() {
                    draft.mark_dirty();
                    state.is_autosave_due = true;
                }
            }
        }
        for section in Section::ALL {
            if self.sections[section].is_editing() && self.list_save_group(section) != previous_groups[section] {
                self.cancel_save_request(section, &SaveNotice::NotSaved);
                self.clear_group_consents(section);
            }
        }
    }
}

/// Whether `first` and `second` differ in the reason, the effective date or the intake.
pub(super) fn has_different_text(first: &EndorsementDetails, second: &EndorsementDetails) -> bool {
    first.reason != second.reason || first.effective_on != second.effective_on || first.intake != second.intake
}
