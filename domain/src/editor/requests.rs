//! Selects the next request to send.

use super::{Editor, EditorRequest};
use crate::policy::Section;

impl Editor {
    /// Returns the next request and marks it as in flight. Returns `None` if one is in flight already, or none is due.
    pub(super) fn take_next_request(&mut self) -> Option<EditorRequest> {
        if self.in_flight.is_some() {
            return None;
        }
        let request = self.select_request()?;
        for (section, state) in &mut self.sections {
            if request.is_save_of(section) {
                state.last_error = None;
            }
        }
        self.in_flight = Some(request.clone());
        Some(request)
    }

    /// Moves the requests that failed transiently back to the priority queue.
    pub(super) fn schedule_retries(&mut self) {
        self.priority_requests.append(&mut self.retry_queue);
    }

    /// Returns the first request that is due, in this order: priority requests, the resolution of a save in doubt,
    /// lock requests, saves, and autosaves of drafts.
    fn select_request(&mut self) -> Option<EditorRequest> {
        if !self.priority_requests.is_empty() {
            return Some(self.priority_requests.remove(0));
        }
        if let Some(request) = self.build_resolving_request() {
            return Some(request);
        }
        // While a save's outcome is unknown, so are the version, the lock and the draft of its sections.
        let mut resolved_sections = Section::ALL.to_vec();
        resolved_sections.retain(|section| !self.has_unresolved_save(*section));
        for &section in &resolved_sections {
            if let Some(request) = self.build_lock_request(section) {
                return Some(request);
            }
        }
        if let Some(request) = self.build_save_request() {
            return Some(request);
        }
        for &section in &resolved_sections {
            if let Some(request) = self.build_draft_request(section) {
                return Some(request);
            }
        }
        None
    }
}
