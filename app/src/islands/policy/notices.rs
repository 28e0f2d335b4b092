//! Alerts that explain why a draft has not been saved, or cannot be.

use domain::{
    api::ErrorCode,
    editor::{Input, LockState, SaveNotice},
    policy::Section,
};
use leptos::prelude::*;
use uuid::Uuid;

use super::{controller::PolicyController, request_link::render_form_request_notice};
use crate::{
    browser::dom::submit_form,
    components::{
        held_change::{render_held_alert, render_request_link, render_view_request_link},
        timeline::render_differences,
    },
    widgets::{Tone, render_alert, render_alert_with_action, render_button, render_reactive_view},
};

/// Renders the alerts at the top of the form of `section`.
pub(super) fn render_form_notices(controller: PolicyController, section: Section) -> AnyView {
    // While the save is in flight, its own request may already have left the state in which it can be keyed.
    let request_id = Memo::new(move |_| {
        let editor = controller.editor.read();
        editor
            .collect_details(section)
            .request
            .filter(|_| !editor.is_saving(section))
    });
    vec![
        render_status_notice(controller, section),
        render_lock_or_error_notice(controller, section),
        render_rating_factors_notice(controller, section),
        render_form_request_notice(controller, request_id),
    ]
    .into_any()
}

/// Renders the outcome of the last save of `section`, if it was held or delayed, or lacks some of the input.
pub(super) fn render_save_notice(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    let text = Memo::new(move |_| describe_save_notice(controller, section));
    let held_request = Memo::new(move |_| match controller.editor.read().get_save_notice(section)? {
        SaveNotice::Held(request) | SaveNotice::EarlierSaveHeld(request) => Some(request),
        _ => None,
    });
    render_reactive_view(move || {
        let held_request = held_request.get();
        let Some(text) = text.get() else {
            return Some(render_held_alert(held_request?, language));
        };
        let link = held_request.map(|request| render_request_link(request.id, request.number, language));
        Some(render_alert_with_action(Tone::Warning, text, link))
    })
}

/// Returns the text of the warning that [`render_save_notice`] renders, or `None` if it renders no warning.
pub(super) fn describe_save_notice(controller: PolicyController, section: Section) -> Option<String> {
    let language = controller.context.language;
    let editor = controller.editor.read();
    let mut sentences = Vec::new();
    match editor.get_save_notice(section)? {
        // `describe_lock_or_error` adds this to the error's message.
        SaveNotice::WillRetry => {}
        // This is no warning.
        SaveNotice::Held(_) => {}
        SaveNotice::EarlierSaveHeld(request) => {
            sentences.push(request.format_outcome(language));
            sentences.push(language.later_input_not_sent().to_owned());
        }
        SaveNotice::ChangedAfterSave => sentences.push(language.changed_after_save().to_owned()),
        SaveNotice::WaitingForEarlierSave => sentences.push(language.save_awaits_earlier_save().to_owned()),
        SaveNotice::NotSaved => sentences.push(language.save_not_committed().to_owned()),
        SaveNotice::LaterDetailsDiscarded {
            endorsement_number,
            reason,
            effective_on,
        } => {
            sentences.push(language.earlier_save_committed(endorsement_number));
            sentences.push(language.later_details_discarded().to_owned());
            if !reason.is_empty() {
                sentences.push(language.discarded_reason(reason));
            }
            if !effective_on.is_empty() {
                sentences.push(language.discarded_date(effective_on));
            }
        }
        SaveNotice::EarlierSaveCommitted(endorsement_number) => {
            if let Some(endorsement_number) = endorsement_number {
                sentences.push(language.earlier_save_committed(endorsement_number));
            }
            if editor.get_section_state(section).draft.is_some() {
                sentences.push(language.later_changes_unsaved().to_owned());
            }
        }
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// Renders an alert while a save of `section` would omit a draft that was made together with it.
pub(super) fn render_omitted_sections_notice(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    let omitted_sections = Memo::new(move |_| controller.editor.read().list_omitted_sections(section));
    render_reactive_view(move || {
        let sections = omitted_sections.get();
        if sections.is_empty() {
            return None;
        }
        let text = language.sections_omitted(Section::format_labels(&sections, language));
        Some(render_alert(Tone::Warning, text))
    })
}

/// Renders an alert while the status forbids every change of `section`. A partial restriction is shown as errors of
/// the restricted fields.
fn render_status_notice(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    render_reactive_view(move || {
        let status = controller.status.get();
        if status.allows_changes(section) {
            return None;
        }
        let message = status.get_restriction(section)?.format_message(language);
        Some(render_alert(
            Tone::Error,
            [&message, language.draft_preserved()].join(" "),
        ))
    })
}

fn render_lock_or_error_notice(controller: PolicyController, section: Section) -> AnyView {
    let notice = Memo::new(move |_| describe_lock_or_error(controller, section));
    let request_id: Memo<Option<Uuid>> =
        Memo::new(move |_| controller.read_section(section, |state| state.last_error.as_ref()?.request));
    render_reactive_view(move || {
        let (tone, text) = notice.get()?;
        let link = request_id
            .get()
            .map(|id| render_view_request_link(id, controller.context.language));
        Some(render_alert_with_action(tone, text, link))
    })
}

/// Returns the alert for a draft that has no lock, or whose last save failed.
fn describe_lock_or_error(controller: PolicyController, section: Section) -> Option<(Tone, String)> {
    let language = controller.context.language;
    let editor = controller.editor.read();
    let state = editor.get_section_state(section);
    let build_error = |detail: &str, consequence: &str| Some((Tone::Error, [detail, consequence].join(" ")));

    if editor.is_saving(section) {
        return None;
    }
    if matches!(state.lock_state, LockState::None | LockState::Queued { .. }) {
        return Some((Tone::Info, language.unsaved_draft_notice().to_owned()));
    }
    if let Some(problem) = &state.last_error
        && editor.get_save_notice(section) == Some(SaveNotice::WillRetry)
    {
        return build_error(&problem.detail, language.will_retry());
    }
    if let LockState::Lost(problem) = &state.lock_state {
        return build_error(&problem.get_message(), language.draft_preserved());
    }
    let problem = state.last_error.as_ref()?;
    match problem.code {
        // `render_rating_factors_notice` shows this error.
        ErrorCode::RatingFactorsChanged => None,
        // `render_status_notice` shows the cause.
        ErrorCode::Invalid if !controller.status.get().allows_changes(section) => None,
        ErrorCode::Invalid => Some((Tone::Error, problem.get_message())),
        _ => build_error(&problem.detail, language.draft_preserved()),
    }
}

/// Renders the rating factors that changed since the coverage's draft began, with a button that confirms the premium
/// and saves again.
fn render_rating_factors_notice(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    let problem = Memo::new(move |_| {
        let last_error = controller.read_section(section, |state| state.last_error.clone());
        last_error.filter(|problem| problem.code == ErrorCode::RatingFactorsChanged)
    });
    render_reactive_view(move || {
        let problem = problem.get()?;
        if section != Section::Coverage {
            return None;
        }
        let basic_version = *problem.read_versions.get(&Section::Basic)?;
        let confirm_button = render_button("primary", language.confirm_premium(), move || {
            controller.apply_input_to_group(section, &Input::Confirm(basic_version));
            submit_form(section.code());
        });
        let changes = render_differences(&problem.rating_factors, language);
        let alert = view! {
            <div class="alert tone-warning with-list" role="alert">
                <b>{problem.detail}</b>
                <ul>{changes}</ul>
                {confirm_button}
            </div>
        };
        Some(alert.into_any())
    })
}
