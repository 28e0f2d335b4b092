//! The state of a dialog that sends a change with no section form: a reversal, or a change of status.

use domain::{
    api::Problem,
    editor::{Draft, ExpectedOutcome, HeldRequest, Input},
    i18n::Language,
    policy::{ChangeSummary, EndorsementDetails},
    values::Currency,
};
use leptos::prelude::*;

use super::endorsement_form::EndorsementForm;
use crate::{
    browser::api::{ApiResult, Request},
    components::held_change::render_problem_alert,
    widgets::render_reactive_view,
};

/// The details that the dialog has, and the state of its request. Create it outside the dialog, since a response can
/// arrive after the dialog has closed.
#[derive(Clone, Copy)]
pub struct DialogForm {
    pub details: Memo<EndorsementDetails>,
    /// The error in the dialog. The next input clears it.
    pub error: RwSignal<Option<Box<Problem>>>,
    /// Only its `details` are used.
    draft: RwSignal<Draft>,
    is_sending: StoredValue<bool>,
    language: Language,
}

impl DialogForm {
    /// Returns an empty form.
    pub fn new(language: Language) -> Self {
        let draft = RwSignal::new(Draft::default());
        Self {
            details: Memo::new(move |_| draft.read().details.clone()),
            error: RwSignal::new(None),
            draft,
            is_sending: StoredValue::new(false),
            language,
        }
    }

    /// Empties the details, and removes the error.
    pub fn reset_form(self) {
        self.draft.set(Draft::default());
        self.error.set(None);
    }

    /// Applies `input` to the details, and removes the error.
    pub fn apply_input(self, input: Input) {
        self.draft.write().apply_input(input);
        self.error.set(None);
    }

    /// Removes the consents from the details.
    pub fn clear_consents(self) {
        self.draft.write().details.clear_consents();
    }

    /// Returns the form that edits the details of the change in `summary`. The server validates them.
    pub fn to_endorsement_form(
        self,
        currency: Currency,
        summary: Memo<ChangeSummary>,
        outcome: Memo<ExpectedOutcome>,
    ) -> EndorsementForm {
        EndorsementForm {
            currency,
            summary,
            outcome,
            details: self.details,
            on_input: Callback::new(move |input: Input| self.apply_input(input)),
            violations: Memo::new(|_| Vec::new()),
            server_errors: Memo::new(move |_| self.error.get().map_or_default(|problem| problem.errors)),
            was_submitted: RwSignal::new(true),
            always_requires_reason: true,
        }
    }

    /// Sends `request`, and returns the change request that holds the change, or `Ok(None)` if the change committed.
    /// Returns `None`, and sends nothing, while an earlier request is in flight.
    pub async fn send_change(self, request: Request) -> Option<ApiResult<Option<HeldRequest>>> {
        if self.is_sending.get_value() {
            return None;
        }
        self.is_sending.set_value(true);
        self.error.set(None);
        let response = request.fetch_text(self.language).await;
        self.is_sending.set_value(false);
        Some(response.map(|body| HeldRequest::from_response(&body)))
    }

    /// Renders `error` while there is one.
    pub fn render_error(self) -> AnyView {
        render_reactive_view(move || Some(render_problem_alert(self.error.read().as_ref()?, self.language)))
    }
}
