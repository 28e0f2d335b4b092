//! Links the page's drafts to the received request that they key, or to the returned one that they revise.

use uuid::Uuid;

use super::{Editor, LockIntent, SaveNotice};
use crate::{
    api::{OpenRequest, RequestState},
    policy::Section,
};

/// The request that the page was opened for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestLink {
    pub id: Uuid,
    /// The sections whose forms name the request when they open.
    sections: Vec<Section>,
    /// Whether the server has made drafts from the request, which the page is to open.
    is_returned: bool,
}

impl RequestLink {
    /// Returns the link to `request`, or `None` unless it is received or returned. A received request may change any
    /// section, and a returned one is linked only to those that it changed.
    pub fn from_request(request: &OpenRequest) -> Option<Self> {
        let sections = match request.state {
            RequestState::Received => Section::ALL.to_vec(),
            RequestState::Returned => request.sections.clone(),
            _ => return None,
        };
        Some(Self {
            id: request.id,
            sections,
            is_returned: request.state == RequestState::Returned,
        })
    }
}

impl Editor {
    /// Returns the id of the request that the page was opened for, until it is sent or detached, or its drafts open.
    pub fn get_linked_request_id(&self) -> Option<Uuid> {
        self.request_link.as_ref().map(|link| link.id)
    }

    /// Makes each open form in the link's sections name the linked request, unless it names one already.
    pub(super) fn apply_request_link(&mut self) {
        let Some(link) = &self.request_link else {
            return;
        };
        for &section in &link.sections {
            let state = &mut self.sections[section];
            if state.is_editing()
                && let Some(draft) = &mut state.draft
                && draft.details.request.is_none()
            {
                draft.set_request(Some(link.id));
                state.is_autosave_due = true;
            }
        }
    }

    /// Requests the locks for the drafts of a linked request that was returned, which merges them onto the current
    /// policy. The drafts name the request, so the link ends, and a reload does not request the locks again.
    pub(super) fn open_returned_drafts(&mut self) {
        let Some(link) = self.request_link.as_ref().filter(|link| link.is_returned) else {
            return;
        };
        let sections = self.list_sections_where(|state| {
            let draft = state.draft.as_ref();
            draft.is_some_and(|draft| draft.is_changed() && draft.details.request == Some(link.id))
        });
        if !sections.is_empty() {
            self.request_link = None;
            self.request_lock(&LockIntent::for_edit(&sections));
        }
    }

    /// Removes `request_id` from the link and from every draft. An unsent press of Save on such a draft is canceled,
    /// because it confirmed a change for that request.
    pub(super) fn detach_request(&mut self, request_id: Uuid) {
        self.request_link.take_if(|link| link.id == request_id);
        for section in Section::ALL {
            let state = &mut self.sections[section];
            if let Some(draft) = &mut state.draft
                && draft.details.request == Some(request_id)
            {
                draft.set_request(None);
                state.is_autosave_due = true;
                self.cancel_save_request(section, &SaveNotice::ChangedAfterSave);
            }
        }
    }
}
