//! One section's card: its lock status, and its summary or its form.

use domain::{
    api::Warning,
    editor::{LockState, SectionState},
    form::{FieldLevel, Row},
    i18n::Language,
    policy::{Policy, Section},
};
use leptos::{
    html,
    prelude::*,
    task::{spawn_local, tick},
};

use super::{
    controller::PolicyController,
    edit_form::render_edit_form,
    holder_requests::render_holder_requests,
    lock_actions::render_lock_actions,
    lock_status::{render_draft_status, render_lock_holders, render_lock_status},
    notices::render_save_notice,
    open_requests::{render_open_requests, render_waiting_request},
    queue_notices::render_queue_notice,
    warmup::warm_up_form_while_queued,
};
use crate::{
    browser::dom::{focus_first_match, is_focus_lost},
    components::section_summary::{SummaryContext, render_section_summary},
    islands::force_release::render_force_release_buttons,
    widgets::{Tone, render_alert, render_reactive_view},
};

/// Renders the card of `section`.
pub(super) fn render_section_card(controller: PolicyController, section: Section) -> AnyView {
    let title = section.label(controller.context.language);
    let other_locks = Memo::new(move |_| controller.list_other_locks(section));
    let has_draft = Memo::new(move |_| controller.has_draft(section));
    let is_editing = Memo::new(move |_| has_draft.get() && controller.read_section(section, SectionState::is_editing));
    let get_class = move || {
        let is_own = is_editing.get() || controller.has_lock(section);
        let has_other_locks = !other_locks.read().is_empty();
        if is_own {
            "card own-lock"
        } else if has_other_locks {
            "card other-lock"
        } else {
            "card"
        }
    };

    warm_up_form_while_queued(controller, section);
    let card_ref = NodeRef::<html::Section>::new();
    restore_focus_on_close(card_ref, has_draft);

    // A draft without a lock is shown below the saved data, so that the user can tell them apart.
    let summary = render_reactive_view(move || (!is_editing.get()).then(|| render_saved_section(controller, section)));
    let form = render_reactive_view(move || {
        has_draft
            .get()
            .then(|| untrack(|| render_edit_form(controller, section, other_locks)))
    });
    view! {
        <section id=format!("{}-card", section.code()) class=get_class aria-label=title node_ref=card_ref>
            <header>
                <h2>{title}</h2>
                <div class="row status" aria-live="polite">
                    {render_lock_status(controller, section)}
                    {render_lock_holders(controller, section, other_locks)}
                </div>
                {render_draft_status(controller, section)}
                {render_force_release_buttons(other_locks)}
                {render_lock_actions(controller, section, other_locks)}
            </header>
            {render_lock_error(controller, section)}
            {render_queue_notice(controller, section)}
            {render_save_notice(controller, section)}
            {render_waiting_request(controller, section)}
            {render_holder_requests(controller, section)}
            {render_open_requests(controller, Some(section))}
            {render_warnings(controller, section)}
            {summary}
            {form}
        </section>
    }
    .into_any()
}

/// Focuses the header's last button when the form closes, if the focus was in the form.
fn restore_focus_on_close(card_ref: NodeRef<html::Section>, has_draft: Memo<bool>) {
    Effect::new(move |had_draft: Option<bool>| {
        if had_draft == Some(true) && !has_draft.get() {
            spawn_local(async move {
                tick().await;
                if let Some(card) = card_ref.get_untracked()
                    && is_focus_lost()
                {
                    focus_first_match(&card, "header button:last-of-type");
                }
            });
        }
        has_draft.get()
    });
}

/// Renders the error of the last request, while the page neither holds nor requests the lock on `section`.
fn render_lock_error(controller: PolicyController, section: Section) -> AnyView {
    let message = Memo::new(move |_| {
        controller.read_section(section, |state| match (&state.lock_state, &state.last_error) {
            (LockState::None, Some(problem)) => Some(problem.get_message()),
            _ => None,
        })
    });
    render_reactive_view(move || message.get().map(|message| render_alert(Tone::Error, message)))
}

/// Renders the summary of `section`. A change of another section does not render it again, which would mask a
/// revealed identity number.
fn render_saved_section(controller: PolicyController, section: Section) -> AnyView {
    let dependencies = Memo::new(move |_| {
        let version = controller.policy.read().sections.get_version(section);
        let sum_insured = (section == Section::Beneficiaries).then(|| controller.sum_insured.get());
        (version, sum_insured)
    });
    render_reactive_view(move || {
        dependencies.track();
        let validation_context = controller.validation_context.get();
        let context = SummaryContext {
            policy: &controller.policy.read_untracked(),
            validation_context,
            language: controller.context.language,
            can_reveal: true,
        };
        Some(render_section_summary(context, section))
    })
}

/// Renders the rules that the saved data of `section` violates, if there are any.
fn render_warnings(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    let messages = Memo::new(move |_| {
        let policy = controller.policy.read();
        policy
            .warnings
            .iter()
            .filter(|warning| warning.section == section)
            .map(|warning| format_warning(warning, &policy, language))
            .collect::<Vec<String>>()
    });
    render_reactive_view(move || {
        let items: Vec<AnyView> = messages
            .get()
            .into_iter()
            .map(|message| view! { <li>{message}</li> }.into_any())
            .collect();
        if items.is_empty() {
            return None;
        }
        let alert = view! {
            <div class="alert tone-warning with-list">
                <b>{language.existing_violations()}</b>
                <ul>{items}</ul>
            </div>
        };
        Some(alert.into_any())
    })
}

/// Returns the message of `warning`, prefixed with its field's label if it is about one field.
fn format_warning(warning: &Warning, policy: &Policy, language: Language) -> String {
    let section = warning.section;
    let level = FieldLevel::from_row(warning.row);
    if section.get_schema().find_field(level, &warning.field).is_none() {
        return warning.message.clone();
    }
    let form = policy.sections.to_form(section);
    let row_title = warning.row.and_then(|row_id| form.find_row(row_id)).map(Row::get_title);
    let label = section.format_field_label(row_title, &warning.field, language);
    language.invalid_at(label, &warning.message)
}
