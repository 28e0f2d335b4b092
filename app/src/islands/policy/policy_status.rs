//! The restriction that the policy's status imposes, and the dialog that changes the status.

use domain::{
    api::{Permission, RequestState, StatusRequest},
    editor::{Event, ExpectedOutcome, Input},
    policy::{ChangeProfile, ChangeSummary, Section, Status},
    values::ParseInput,
};
use leptos::{prelude::*, task::spawn_local};
use serde_json::Value;
use uuid::Uuid;

use super::{
    controller::PolicyController,
    request_link::{find_linkable_request, render_status_request_notice},
};
use crate::{
    browser::api,
    components::{forms::DialogForm, held_change::build_request_path},
    widgets::{Dialog, Tone, render_alert, render_reactive_view, render_select},
};

/// The signals of the button and its dialog.
#[derive(Clone, Copy)]
struct StatusDialog {
    controller: PolicyController,
    form: DialogForm,
    /// The policy's status when the dialog opened. The dialog is open while this is set.
    base_status: RwSignal<Option<Status>>,
    new_status: RwSignal<Status>,
    /// The linked request, unless it is known to change sections.
    request_id: Memo<Option<Uuid>>,
}

/// Renders an alert while the status restricts changes. Every such status restricts the coverage.
pub(super) fn render_status_restriction(controller: PolicyController) -> AnyView {
    let language = controller.context.language;
    render_reactive_view(move || {
        let restriction = controller.status.get().get_restriction(Section::Coverage)?;
        Some(render_alert(Tone::Warning, restriction.format_message(language)))
    })
}

/// Renders the button that opens the status dialog. Returns `None` without `Permission::ChangeStatus`. The dialog
/// opens by itself if the page is linked to a change of status that was returned.
pub(super) fn render_change_status_button(controller: PolicyController) -> Option<AnyView> {
    if !controller.context.role.has_permission(Permission::ChangeStatus) {
        return None;
    }
    let state = StatusDialog {
        controller,
        form: DialogForm::new(controller.context.language),
        base_status: RwSignal::new(None),
        new_status: RwSignal::new(Status::default()),
        request_id: Memo::new(move |_| {
            let request_id = controller.linked_request_id.get()?;
            let request = find_linkable_request(controller, request_id);
            request
                .is_none_or(|request| request.sections.is_empty())
                .then_some(request_id)
        }),
    };
    Effect::new(move || {
        if state.request_id.get().is_some() && untrack(|| state.find_returned_change()).is_some() {
            state.open_dialog();
        }
    });
    let dialog = render_reactive_view(move || {
        state.base_status.get()?;
        Some(untrack(|| state.render_dialog()))
    });
    let button_and_dialog = view! {
        <button type="button" disabled=move || !controller.can_send_requests() on:click=move |_| state.open_dialog()>
            {controller.context.language.change_status()}
        </button>
        {dialog}
    };
    Some(button_and_dialog.into_any())
}

impl StatusDialog {
    /// Returns the id and the new status of the linked request, if it is a change of status that was returned.
    fn find_returned_change(self) -> Option<(Uuid, Status)> {
        let request = find_linkable_request(self.controller, self.request_id.get()?)?;
        let status = request.status.filter(|_| request.state == RequestState::Returned)?;
        Some((request.id, status.after))
    }

    fn open_dialog(self) {
        let current_status = self.controller.status.get_untracked();
        self.controller.reload_approval_rules();
        self.form.reset_form();
        self.new_status.set(current_status);
        if let Some((request_id, status)) = untrack(|| self.find_returned_change()) {
            self.new_status.set(status);
            spawn_local(self.load_returned_details(request_id));
        }
        self.base_status.set(Some(current_status));
    }

    /// Fills in the reason and the date of the request `request_id`, unless the user has entered details meanwhile.
    async fn load_returned_details(self, request_id: Uuid) {
        let request = api::build_get(build_request_path(request_id));
        if let Ok(returned) = request.fetch_json::<Value>(self.controller.context.language).await
            && !self.form.details.read_untracked().has_text()
        {
            let get_text = |field: &str| returned[field].as_str().unwrap_or_default().to_owned();
            self.form.apply_input(Input::Reason(get_text("reason")));
            self.form.apply_input(Input::EffectiveOn(get_text("effective_on")));
        }
    }

    async fn send_status(self) {
        let details = self.form.details.get_untracked();
        let request_id = self.request_id.get_untracked();
        let body = StatusRequest {
            status: self.new_status.get_untracked(),
            reason: details.reason,
            from: self.base_status.get_untracked(),
            effective_on: details.effective_on,
            schedule: details.schedule,
            intake: details.intake,
            request: request_id,
        };
        let request = api::build_post(self.controller.build_path("/status"), &body);
        match self.form.send_change(request).await {
            Some(Ok(held)) => {
                self.base_status.set(None);
                self.controller.dispatch_event(Event::StatusSent { request_id, held });
            }
            Some(Err(problem)) => self.form.error.set(Some(problem)),
            None => {}
        }
    }

    fn render_dialog(self) -> AnyView {
        let controller = self.controller;
        let language = controller.context.language;
        let selected_code = Memo::new(move |_| self.new_status.get().code());
        let on_change = Callback::new(move |code: String| {
            if let Ok(status) = Status::parse(&code) {
                self.new_status.set(status);
            }
        });
        let select = render_select(
            language.status(),
            Status::list_options(language),
            selected_code,
            on_change,
        );

        let outcome = Memo::new(move |_| {
            let requirement = controller
                .approval_rules
                .read()
                .find_requirement(&ChangeProfile::from_status());
            let today = controller.validation_context.get().today;
            ExpectedOutcome::from_details(requirement, &self.form.details.read(), today)
        });
        let currency = controller.validation_context.get().currency;
        let form = self
            .form
            .to_endorsement_form(currency, Memo::new(|_| ChangeSummary::default()), outcome);
        let on_confirm = Callback::new(move |()| spawn_local(self.send_status()));
        let on_close = Callback::new(move |()| self.base_status.set(None));
        view! {
            <Dialog
                title=language.change_status_title()
                confirm_label=language.change_status_title()
                cancel_label=language.cancel()
                is_destructive=true
                outcome
                on_confirm
                on_close
            >
                <p>{language.change_status_text()}</p>
                {render_status_request_notice(controller, self.request_id)}
                <div class="field"><label><span>{language.status()}</span>{select}</label></div>
                {form.render_details()}
                {self.form.render_error()}
            </Dialog>
        }
        .into_any()
    }
}
