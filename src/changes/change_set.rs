//! A change to one policy, as plain data.

use domain::{
    policy::{EndorsementDetails, Section, Status},
    values::PolicyNumber,
};
use enum_map::EnumMap;
use serde_json::Value;

use crate::actor::Actor;

/// What an author wants to change. It is not validated, and refers to no lock, request or connection, so it can be
/// applied at any later time. It may contain unmasked identity numbers.
pub(super) struct ChangeSet {
    pub policy_number: PolicyNumber,
    pub author: Author,
    pub content: ChangeContent,
}

/// A user whom an endorsement names.
pub(super) struct Author {
    pub user_id: i32,
    pub username: String,
    pub full_name: String,
}

/// One endorsement changes either sections or the status.
pub(super) enum ChangeContent {
    Sections(Box<SectionEdits>),
    Status(Box<StatusEdit>),
}

/// New data for some sections.
#[derive(Clone)]
pub(super) struct SectionEdits {
    /// `None` for a section that is not part of the change.
    pub sections: EnumMap<Section, Option<SectionEdit>>,
    pub details: EndorsementDetails,
    /// The number of the endorsement that this change reverses.
    pub reverses: Option<i32>,
}

/// The whole of one section, as its author edited it.
#[derive(Clone)]
pub(super) struct SectionEdit {
    /// The version that the author started from.
    pub base_version: i32,
    pub data: Value,
}

/// A new status.
pub(super) struct StatusEdit {
    /// The status that the author read. With `None`, any status may be replaced.
    pub base_status: Option<Status>,
    pub status: Status,
    /// Its reason has been parsed, and is not empty.
    pub details: EndorsementDetails,
}

impl ChangeSet {
    /// Returns the details that accompany the change.
    pub fn get_details(&self) -> &EndorsementDetails {
        match &self.content {
            ChangeContent::Sections(edits) => &edits.details,
            ChangeContent::Status(edit) => &edit.details,
        }
    }

    /// Returns the sections that the change includes, in their order. A change of status includes none.
    pub fn list_sections(&self) -> Vec<Section> {
        match &self.content {
            ChangeContent::Sections(edits) => edits.iter_sections().map(|(section, _)| section).collect(),
            ChangeContent::Status(_) => Vec::new(),
        }
    }
}

impl Author {
    /// Returns the author with the id and the current names of `actor`.
    pub fn from_actor(actor: &Actor) -> Self {
        Self {
            user_id: actor.id,
            username: actor.user.name.clone(),
            full_name: actor.user.full_name.clone(),
        }
    }
}

impl SectionEdits {
    /// Returns the included sections and their edits, in the order of the sections.
    pub fn iter_sections(&self) -> impl Iterator<Item = (Section, &SectionEdit)> {
        self.sections
            .iter()
            .filter_map(|(section, edit)| Some((section, edit.as_ref()?)))
    }
}
