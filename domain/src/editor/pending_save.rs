//! A save whose outcome is not known yet, and the notices about it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::HeldRequest;
use crate::{api::SaveRequest, form::Form, policy::Section};

/// A save request with its idempotency key, and the forms from which it was built. It is stored in `sessionStorage`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingSave {
    pub key: Uuid,
    pub request: SaveRequest,
    pub(super) forms: BTreeMap<Section, Form>,
}

impl PendingSave {
    /// Whether the save includes `section`.
    pub fn has_section(&self, section: Section) -> bool {
        self.forms.contains_key(&section)
    }
}

/// A save that was sent, with its retry state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SentSave {
    pub save: PendingSave,
    /// Whether a request got no definite response, and so may have committed or may still commit.
    pub is_in_doubt: bool,
    /// Whether it must not be sent again.
    pub is_withdrawn: bool,
    /// Whether to retry or withdraw it as soon as no request is in flight.
    pub is_due: bool,
}

impl SentSave {
    /// Returns the state of `save` when it is first sent.
    pub fn new(save: PendingSave) -> Self {
        Self {
            save,
            is_in_doubt: false,
            is_withdrawn: false,
            is_due: false,
        }
    }

    /// Prevents any retry, and schedules the request that withdraws the save.
    pub fn schedule_withdrawal(&mut self) {
        self.is_withdrawn = true;
        self.is_due = true;
    }
}

/// What the user must be told about a press of Save that did not commit immediately.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SaveNotice {
    /// There was no response, and the same request will be sent again.
    WillRetry,
    /// The form changed after the press, so the save is not sent.
    ChangedAfterSave,
    /// The save waits for the outcome of an earlier one.
    WaitingForEarlierSave,
    /// Nothing was stored.
    NotSaved,
    /// The change was sent for approval or scheduled, as this request.
    Held(HeldRequest),
    /// An earlier save was sent for approval or scheduled, as this request, which lacks the input since.
    EarlierSaveHeld(HeldRequest),
    /// An earlier save committed, as this endorsement if it changed anything.
    EarlierSaveCommitted(Option<i32>),
    /// An earlier save committed, and only its reason, date or intake has been changed since. The form has closed, so
    /// the notice has the reason and the date as they were last entered.
    LaterDetailsDiscarded {
        endorsement_number: i32,
        reason: String,
        effective_on: String,
    },
}
