//! A section's open form, with its notices and its buttons.

use domain::{
    api::HeldLock,
    editor::{Draft, Event, ExpectedOutcome, Input, SectionState},
    policy::{EndorsementDetails, Section, SectionData, ValidationResult},
    values::Money,
};
use leptos::{
    ev::SubmitEvent,
    html,
    prelude::*,
    task::{spawn_local, tick},
};

use super::{
    controller::PolicyController,
    merge::render_merge_panel,
    notices::{render_form_notices, render_omitted_sections_notice},
    open_requests::render_overlap_warning,
    save_action::SaveAction,
    validation::create_validation_memo,
};
use crate::{
    browser::dom::{focus_first_match, is_focus_lost, is_input_focused},
    components::forms::{EndorsementForm, SectionForm, render_add_buttons, render_section_form},
    widgets::{Dialog, render_reactive_text, render_reactive_view},
};

/// Renders the form for the draft of `section`. It is read-only while the user's other tab holds the lock.
pub(super) fn render_edit_form(
    controller: PolicyController,
    section: Section,
    other_locks: Memo<Vec<HeldLock>>,
) -> AnyView {
    let language = controller.context.language;
    let editor = controller.editor;
    let draft = create_draft_memo(controller, section);
    let save_group = Memo::new(move |_| editor.read().list_save_group(section));
    let details = Memo::new(move |_| editor.read().collect_details(section));
    let validation = create_validation_memo(controller, section, draft, details);
    let form = create_section_form(controller, section, draft, validation);
    let sum_insured = create_sum_insured_memo(controller, validation);
    let outcome = controller.create_outcome_memo(validation);
    let endorsement_form = render_endorsement_form(controller, form, save_group, details, validation, outcome);

    let form_ref = NodeRef::<html::Form>::new();
    let is_editing = Memo::new(move |_| controller.read_section(section, SectionState::is_editing));
    focus_form_on_open(form_ref, is_editing, section, save_group);

    let save_action = SaveAction::new(controller, section, save_group, validation);
    Effect::new(move || {
        if !form.binding.server_errors.read().is_empty() {
            save_action.focus_error();
        }
    });
    let handle_submit = move |event: SubmitEvent| {
        event.prevent_default();
        save_action.submit_change();
    };
    let save_label = render_reactive_text(move || {
        let held_label = outcome.get().format_button_label(language);
        held_label.unwrap_or_else(|| match save_group.read().len() {
            1 => language.save().to_owned(),
            section_count => language.save_sections(section_count),
        })
    });

    let is_discard_open = RwSignal::new(false);
    let handle_cancel = move |_| {
        if draft.read_untracked().is_changed() {
            is_discard_open.set(true);
        } else {
            controller.dispatch_event(Event::Cancel(section));
        }
    };
    let discard_dialog = render_reactive_view(move || {
        is_discard_open
            .get()
            .then(|| render_discard_dialog(controller, section, is_discard_open))
    });
    let is_read_only =
        move || !is_editing.get() && other_locks.read().iter().any(|lock| controller.is_own_edit_lock(lock));
    let is_first_attempt = create_first_attempt_memo(controller, section, form_ref);
    let is_cancel_disabled = move || editor.read().is_saving(section) || is_read_only();

    view! {
        <form
            id=section.code()
            class:inactive=move || !is_editing.get()
            node_ref=form_ref
            novalidate
            on:submit=handle_submit
        >
            {render_form_notices(controller, section)}
            {render_merge_panel(controller, section, draft, form.binding.on_input)}
            <fieldset class="form" disabled=is_read_only>{render_section_form(form, sum_insured)}</fieldset>
            <div class="form-footer">
                <fieldset disabled=move || is_read_only() || is_first_attempt.get()>{endorsement_form}</fieldset>
                {render_omitted_sections_notice(controller, section)}
                {render_overlap_warning(controller, section)}
                <footer>
                    <fieldset class="row" disabled=is_read_only>{render_add_buttons(form)}</fieldset>
                    <button
                        type="button"
                        class="align-end"
                        aria-keyshortcuts="Escape"
                        disabled=is_cancel_disabled
                        on:click=handle_cancel
                    >
                        {language.cancel()}
                    </button>
                    <button class="primary" aria-keyshortcuts="Control+S" disabled=move || !save_action.can_save.get()>
                        {save_label}
                        <kbd aria-hidden="true">"Ctrl S"</kbd>
                    </button>
                </footer>
            </div>
        </form>
        {save_action.render_confirmation(outcome)}
        {discard_dialog}
    }
    .into_any()
}

/// Returns a memo of the draft of `section`. It keeps the last draft after the editor drops it, because the form's
/// effects can run once more before the form is unmounted.
fn create_draft_memo(controller: PolicyController, section: Section) -> Memo<Draft> {
    Memo::new(move |previous_draft: Option<&Draft>| {
        let draft = controller.read_section(section, |state| state.draft.as_ref().or(previous_draft).cloned());
        draft.unwrap_or_default()
    })
}

/// Returns a memo of whether a save of `section` is in flight for the first time. A reason that is entered meanwhile
/// could not be stored, so the details are disabled. If that drops the focus and the form stays open, Save gets it.
fn create_first_attempt_memo(
    controller: PolicyController,
    section: Section,
    form_ref: NodeRef<html::Form>,
) -> Memo<bool> {
    let is_first_attempt = Memo::new(move |_| {
        let editor = controller.editor.read();
        editor.is_saving(section) && editor.get_save_notice(section).is_none()
    });
    Effect::new(move |was_first_attempt: Option<bool>| {
        if !is_first_attempt.get() && was_first_attempt == Some(true) {
            spawn_local(async move {
                tick().await;
                if let Some(form) = form_ref.try_get_untracked().flatten()
                    && is_focus_lost()
                {
                    focus_first_match(&form, "footer .primary");
                }
            });
        }
        is_first_attempt.get()
    });
    is_first_attempt
}

fn create_section_form(
    controller: PolicyController,
    section: Section,
    draft: Memo<Draft>,
    validation: Memo<ValidationResult>,
) -> SectionForm {
    let parsed_section = Memo::new(move |_| {
        let parsed_sections = &validation.read().parsed_sections;
        let index = parsed_sections.partition_point(|parsed| parsed.data.get_section() < section);
        parsed_sections[index].clone()
    });
    let server_errors = Memo::new(move |_| {
        controller.read_section(section, |state| {
            state
                .last_error
                .as_ref()
                .map_or_default(|problem| problem.errors.clone())
        })
    });
    let on_input = Callback::new(move |input: Input| controller.apply_input(section, input));
    let was_submitted = controller.was_submitted[section];
    was_submitted.set(false);
    SectionForm::new(
        section,
        draft,
        parsed_section,
        controller.validation_context,
        on_input,
        server_errors,
        was_submitted,
    )
}

/// Returns a memo of the sum that the beneficiaries share: that of the coverage's draft if it is in the save group,
/// and otherwise the saved one.
fn create_sum_insured_memo(controller: PolicyController, validation: Memo<ValidationResult>) -> Memo<Money> {
    Memo::new(move |_| {
        for parsed_section in &validation.read().parsed_sections {
            if let SectionData::Coverage(coverage) = &parsed_section.data {
                return coverage.get_sum_insured();
            }
        }
        controller.sum_insured.get()
    })
}

/// Renders the endorsement's form while there is a change to save, or details, which may be invalid. A save group has
/// one, under its last section.
fn render_endorsement_form(
    controller: PolicyController,
    section_form: SectionForm,
    save_group: Memo<Vec<Section>>,
    details: Memo<EndorsementDetails>,
    validation: Memo<ValidationResult>,
    outcome: Memo<ExpectedOutcome>,
) -> AnyView {
    let section = section_form.section;
    let is_visible = Memo::new(move |_| {
        let has_changes = !validation.read().summary.differences.is_empty();
        save_group.read().last() == Some(&section) && (has_changes || details.read().has_text())
    });
    let form = EndorsementForm {
        currency: controller.validation_context.get_untracked().currency,
        summary: Memo::new(move |_| validation.read().summary.clone()),
        outcome,
        details,
        on_input: Callback::new(move |input: Input| controller.apply_input_to_group(section, &input)),
        violations: Memo::new(move |_| validation.read().violations.clone()),
        server_errors: section_form.binding.server_errors,
        was_submitted: section_form.binding.was_submitted,
        always_requires_reason: false,
    };
    render_reactive_view(move || is_visible.get().then(|| untrack(|| form.render_form())))
}

/// Focuses the form when editing starts, if `section` is the first of its save group and no input has the focus.
fn focus_form_on_open(
    form_ref: NodeRef<html::Form>,
    is_editing: Memo<bool>,
    section: Section,
    save_group: Memo<Vec<Section>>,
) {
    Effect::new(move || {
        if let Some(form) = form_ref.get()
            && is_editing.get()
            && save_group.read_untracked().first() == Some(&section)
            && !is_input_focused()
        {
            // A select keeps the focus only if the form has no input, since an accidental key would change its value.
            focus_first_match(&form, ".form select");
            focus_first_match(&form, ".form input");
        }
    });
}

fn render_discard_dialog(controller: PolicyController, section: Section, is_open: RwSignal<bool>) -> AnyView {
    let language = controller.context.language;
    let on_close = Callback::new(move |()| {
        is_open.try_set(false);
    });
    let on_confirm = Callback::new(move |()| {
        is_open.set(false);
        controller.dispatch_event(Event::Cancel(section));
    });
    view! {
        <Dialog
            title=language.discard_title()
            confirm_label=language.discard()
            cancel_label=language.keep_editing()
            is_destructive=true
            on_confirm
            on_close
        >
            <p>{language.discard_text(section.label(language))}</p>
        </Dialog>
    }
    .into_any()
}
