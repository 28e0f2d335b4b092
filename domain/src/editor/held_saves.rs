//! Saves that the server stored as a change request, and did not commit.

use chrono::NaiveDate;
use serde_json::Value;
use uuid::Uuid;

use super::{Editor, LockIntent, LockState, SaveNotice, SectionState};
use crate::{
    api::{LockMode, OpenRequest, RequestState},
    i18n::Language,
    values::ParseInput,
};

/// The change request that holds a change for approval, or until its date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldRequest {
    pub id: Uuid,
    pub number: i64,
    /// The state at the time of the response. The response to a retry may have any state.
    pub state: RequestState,
    pub effective_on: Option<NaiveDate>,
}

impl HeldRequest {
    /// Returns the `request` object of the response `body`, or `None` if it has none, as when the change committed.
    // Deserializing the whole `ChangeRequest` would add several kilobytes to the WebAssembly.
    pub fn from_response(body: &str) -> Option<Self> {
        let response: Value = serde_json::from_str(body).ok()?;
        let request = &response["request"];
        let effective_on = request["effective_on"].as_str();
        Some(Self {
            id: Uuid::try_parse(request["id"].as_str()?).ok()?,
            number: request["number"].as_i64()?,
            state: RequestState::parse(request["state"].as_str()?).ok()?,
            effective_on: effective_on.and_then(|text| NaiveDate::parse(text).ok()),
        })
    }

    /// Returns the sentence that tells the author what became of their change.
    pub fn format_outcome(self, language: Language) -> String {
        match (self.state, self.effective_on) {
            (RequestState::PendingApproval, _) => language.was_sent_for_approval().to_owned(),
            (RequestState::Scheduled, Some(date)) => language.was_scheduled_for(language.format_date(date)),
            (state, _) => language.was_sent_earlier(state.label(language)),
        }
    }
}

impl Editor {
    /// Returns the request that holds this page's last change of status, until that request changes its state.
    pub fn get_held_status_request(&self) -> Option<HeldRequest> {
        self.held_status_request
    }

    /// Closes the sections of the save with `key`, which `request` holds.
    ///
    /// If there was input after the press of Save, every draft of the save is retained whole. The policy has not
    /// changed, so the user can withdraw the request and send the corrected form.
    pub(super) fn handle_held_save(&mut self, key: Uuid, request: HeldRequest) {
        let Some(sent) = self.take_sent_save(key) else {
            return;
        };
        let save = sent.save;
        let mut has_later_input = self.has_new_details_only(&save);
        for (section, sent_form) in &save.forms {
            let draft = self.sections[*section].draft.as_ref();
            has_later_input |= draft.is_some_and(|draft| draft.form != *sent_form);
        }
        let notice = if has_later_input {
            SaveNotice::EarlierSaveHeld(request)
        } else {
            SaveNotice::Held(request)
        };

        let mut sections_to_relock = Vec::new();
        for &section in save.forms.keys() {
            self.cancel_save_request(section, &SaveNotice::NotSaved);
            let state = &mut self.sections[section];
            match &mut state.draft {
                Some(draft) if has_later_input && draft.is_changed() => {
                    // The save deleted the stored draft.
                    draft.mark_dirty();
                    if state.lock_state != LockState::None && state.mode == LockMode::Edit {
                        sections_to_relock.push(section);
                    }
                    *state = SectionState::from_draft(state.draft.take());
                }
                Some(_) => *state = SectionState::default(),
                // The user canceled, and may have requested the section's lock again since.
                None => state.last_error = None,
            }
            state.save_notice = Some(notice.clone());
        }
        self.detach_request(request.id);
        self.request_lock(&LockIntent::for_edit(&sections_to_relock));
    }

    /// Removes each notice about a held request that has left the state that the notice reports. A request that no
    /// update has listed yet keeps its notice, because an update can be older than the response to the save.
    pub(super) fn clear_obsolete_held_notices(&mut self, open_requests: &[OpenRequest]) {
        let current_states = open_requests.iter().map(|open| (open.id, open.state)).collect();
        let previous_states = std::mem::replace(&mut self.open_request_states, current_states);
        let is_obsolete = |request: &HeldRequest| {
            let entry = (request.id, request.state);
            previous_states.contains(&entry) && !self.open_request_states.contains(&entry)
        };
        self.held_status_request.take_if(|request| is_obsolete(request));
        for state in self.sections.values_mut() {
            if let Some(SaveNotice::Held(request)) = &state.save_notice
                && is_obsolete(request)
            {
                state.save_notice = None;
            }
        }
    }
}
