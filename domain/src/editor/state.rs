//! The editor's state.

use enum_map::EnumMap;
use uuid::Uuid;

use super::{EditorRequest, HeldRequest, RequestLink, SectionState, pending_save::SentSave};
use crate::{api::RequestState, policy::Section, values::Currency};

/// The state of one open policy in one tab.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Editor {
    pub(super) sections: EnumMap<Section, SectionState>,
    pub(super) in_flight: Option<EditorRequest>,
    /// Requests that release, discard or list. They are sent first, so that they cannot undo a later request.
    pub(super) priority_requests: Vec<EditorRequest>,
    /// Priority requests that failed transiently. They are retried once the server is known to be reachable.
    pub(super) retry_queue: Vec<EditorRequest>,
    /// The saves whose outcome is not known yet.
    pub(super) sent_saves: Vec<SentSave>,
    pub(super) request_link: Option<RequestLink>,
    pub(super) held_status_request: Option<HeldRequest>,
    /// The id and the state of each open change request, as the last `Event::State` listed them.
    pub(super) open_request_states: Vec<(Uuid, RequestState)>,
    pub(super) displayed_basic_version: Option<i32>,
    pub(super) username: String,
    pub(super) currency: Currency,
    last_generated_id: Uuid,
}

impl Editor {
    /// Returns an editor whose first request lists the user's drafts. `seed` must be random: idempotency keys and
    /// draft writer ids are derived from it.
    pub fn new(seed: Uuid) -> Self {
        Self {
            last_generated_id: seed,
            priority_requests: vec![EditorRequest::ListDrafts],
            ..Self::default()
        }
    }

    /// Returns the lock, the draft and the latest error of `section`.
    pub fn get_section_state(&self, section: Section) -> &SectionState {
        &self.sections[section]
    }

    /// Whether the request in flight is a save that includes `section`.
    pub fn is_saving(&self, section: Section) -> bool {
        self.in_flight
            .as_ref()
            .is_some_and(|request| request.is_save_of(section))
    }

    pub(super) fn list_sections_where(&self, predicate: impl Fn(&SectionState) -> bool) -> Vec<Section> {
        let sections = Section::ALL.into_iter();
        sections.filter(|section| predicate(&self.sections[*section])).collect()
    }

    pub(super) fn generate_id(&mut self) -> Uuid {
        self.last_generated_id = Uuid::from_u128(self.last_generated_id.as_u128().wrapping_add(1));
        self.last_generated_id
    }
}
