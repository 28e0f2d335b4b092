//! The island that previews the reversal of an endorsement, and saves it.

use domain::{
    api::{ErrorCode, Reversal, ReversalRequest},
    editor::{ExpectedOutcome, HeldRequest},
    i18n::Language,
    policy::ApprovalRequirement,
    values::{Currency, PolicyNumber},
};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    browser::{
        api::{self, ApiResult},
        dom::navigate_to,
        island_context::IslandProps,
    },
    components::{forms::DialogForm, held_change::render_held_alert},
    widgets::{Dialog, Tone, render_alert, render_button, render_reactive_view},
};

/// The signals of the button and its dialog.
#[derive(Clone, Copy)]
struct ReversalState {
    language: Language,
    currency: Currency,
    policy_path: StoredValue<String>,
    reversal_path: StoredValue<String>,
    /// The dialog is open while this is set.
    preview: RwSignal<Option<Reversal>>,
    form: DialogForm,
    /// Whether a version conflict has replaced `preview` since the user last confirmed.
    is_preview_updated: RwSignal<bool>,
    /// The request that holds the reversal for approval, or until its date. It replaces the button.
    held_request: RwSignal<Option<HeldRequest>>,
    /// Why the dialog could not open, or had to close.
    preview_error: RwSignal<Option<String>>,
    /// Whether the endorsement's changes are already undone. The button is then removed.
    is_undone: RwSignal<bool>,
}

/// A button that loads what reversing the endorsement would change, and opens a dialog to confirm it.
#[island]
pub fn ReversalButton(
    island_props: IslandProps,
    policy_number: PolicyNumber,
    endorsement_number: i32,
    currency: Currency,
) -> impl IntoView {
    let language = island_props.provide_island_context().language;
    let policy_path = policy_number.to_url_path();
    let state = ReversalState {
        language,
        currency,
        reversal_path: StoredValue::new(format!("{policy_path}/endorsements/{endorsement_number}/reversal")),
        policy_path: StoredValue::new(policy_path),
        preview: RwSignal::new(None),
        form: DialogForm::new(language),
        is_preview_updated: RwSignal::new(false),
        held_request: RwSignal::new(None),
        preview_error: RwSignal::new(None),
        is_undone: RwSignal::new(false),
    };

    let button = render_reactive_view(move || {
        if let Some(request) = state.held_request.get() {
            return Some(render_held_alert(request, language));
        }
        if state.is_undone.get() {
            return Some(render_alert(Tone::Warning, language.nothing_to_reverse()));
        }
        let on_click = move || spawn_local(state.open_dialog());
        Some(render_button("", language.reverse_ellipsis(), on_click))
    });
    let is_open = Memo::new(move |_| state.preview.read().is_some());
    let dialog = render_reactive_view(move || is_open.get().then(|| untrack(|| state.render_dialog())));
    let error_alert = render_reactive_view(move || Some(render_alert(Tone::Error, state.preview_error.get()?)));
    vec![button, dialog, error_alert]
}

impl ReversalState {
    async fn open_dialog(self) {
        self.preview_error.set(None);
        self.is_preview_updated.set(false);
        self.form.reset_form();
        self.show_preview(self.fetch_preview().await);
    }

    async fn fetch_preview(self) -> ApiResult<Reversal> {
        let request = api::build_get(self.reversal_path.get_value());
        request.fetch_json(self.language).await
    }

    /// Shows `result` in the dialog. If nothing can be reversed, closes the dialog and shows the cause.
    fn show_preview(self, result: ApiResult<Reversal>) {
        match result {
            Ok(reversal) if reversal.summary.differences.is_empty() => {
                self.preview.set(None);
                self.is_undone.set(true);
            }
            Ok(reversal) => self.preview.set(Some(reversal)),
            Err(problem) => {
                self.preview.set(None);
                self.preview_error.set(Some(problem.get_message()));
            }
        }
    }

    /// Posts the reversal that `preview` shows, and loads the policy's page if it commits. Does nothing while an
    /// earlier request is in flight.
    async fn send_reversal(self) {
        let Some(preview) = self.preview.get_untracked() else {
            return;
        };
        self.is_preview_updated.set(false);
        let details = self.form.details.get_untracked();
        let body = ReversalRequest {
            versions: preview.versions,
            reason: details.reason,
            effective_on: details.effective_on,
            insured_consent: details.insured_consent,
            beneficiary_consents: details.beneficiary_consents,
            schedule: details.schedule,
            intake: details.intake,
            request: None,
        };
        let request = api::build_post(self.reversal_path.get_value(), &body);
        match self.form.send_change(request).await {
            Some(Ok(None)) => navigate_to(&self.policy_path.get_value()),
            Some(Ok(held_request)) => {
                self.preview.set(None);
                self.held_request.set(held_request);
            }
            Some(Err(problem)) if problem.code == ErrorCode::VersionConflict => self.update_stale_preview().await,
            Some(Err(problem)) => self.form.error.set(Some(problem)),
            None => {}
        }
    }

    /// Replaces `preview` after a version conflict. Of the details, only the consents are cleared, since they were
    /// given for the previous preview.
    async fn update_stale_preview(self) {
        let result = self.fetch_preview().await;
        let was_cancelled = self.preview.read_untracked().is_none();
        match result {
            _ if was_cancelled => {}
            Err(problem) if problem.code.is_transient() => self.form.error.set(Some(problem)),
            result => {
                self.form.clear_consents();
                self.is_preview_updated.set(true);
                self.show_preview(result);
            }
        }
    }

    fn predict_outcome(self) -> ExpectedOutcome {
        let Some(preview) = &*self.preview.read() else {
            return ExpectedOutcome::default();
        };
        let requirement = ApprovalRequirement {
            needs_approval: preview.needs_approval,
            needs_attachment: preview.needs_attachment,
        };
        ExpectedOutcome::from_details(requirement, &self.form.details.read(), preview.today)
    }

    fn render_dialog(self) -> AnyView {
        let language = self.language;
        let summary = Memo::new(move |_| self.preview.get().map_or_default(|preview| preview.summary));
        let outcome = Memo::new(move |_| self.predict_outcome());
        let form = self.form.to_endorsement_form(self.currency, summary, outcome);
        let on_confirm = Callback::new(move |()| spawn_local(self.send_reversal()));
        let on_close = Callback::new(move |()| self.preview.set(None));
        let alert = render_reactive_view(move || {
            let is_updated = self.is_preview_updated.get();
            is_updated.then(|| render_alert(Tone::Warning, language.reversal_preview_updated()))
        });
        view! {
            <Dialog
                title=language.reverse_title()
                confirm_label=language.reverse()
                cancel_label=language.cancel()
                is_destructive=true
                outcome
                on_confirm
                on_close
            >
                <p>{language.reverse_text()}</p>
                {form.render_form()}
                {self.form.render_error()}
                {alert}
            </Dialog>
        }
        .into_any()
    }
}
