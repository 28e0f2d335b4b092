//! The island that submits a server-rendered page's forms to the JSON API.
//!
//! A form configures its request with these attributes:
//!
//! | Attribute | Meaning |
//! | --- | --- |
//! | `data-call` | The method and the path, such as `POST /accounts`. Forms without it are submitted by the browser |
//! | `data-base-version` | Sent as `base_version`. Only the fields that the user changed are then sent |
//! | `data-done` | On success, the text to show |
//! | `data-then` | On success, the URL to load, followed by the response's `id` |
//! | `data-refresh` | On success, the form is cleared and the page's live fragments reload |
//! | `data-result` | On success, the response's `message` is shown: as an error, unless this key of it is true |
//! | `data-idempotent` | Requests with the same content have the same `Idempotency-Key`, until one succeeds |
//! | `data-persist` | The key under which the form's text survives a reload, until a request succeeds |
//!
//! A form with none of the four attributes for success reloads the page.
//!
//! A submit button with its own `data-call` replaces the form's `data-call` and those four, as `formaction` does. A
//! submit button with `data-confirm` first shows that text in a confirmation dialog. With `data-confirm-if`, it does
//! so only if a control that matches that selector has a value.
//!
//! The key that an element has as `data-shortcut` clicks it. A checkbox with `data-isolated` ignores its key right
//! after another printable key, and any printable key unchecks it.

mod controls;
mod outcome;
mod persistence;
mod request;
mod shortcuts;
mod submission;

use domain::i18n::Language;
use leptos::{prelude::*, task::spawn_local};
use web_sys::{Element, MouseEvent, SubmitEvent};

pub(super) use self::controls::query_controls;
use self::{
    outcome::{clear_outcome, handle_success, show_error},
    persistence::{get_or_create_nonce, read_form_state, restore_form_state, store_form_state},
    request::build_request,
    shortcuts::handle_shortcut,
    submission::Submission,
};
use crate::{
    browser::{
        dom::{add_shortcut_listener, find_element},
        island_context::IslandProps,
    },
    widgets::{Dialog, render_reactive_view},
};

/// The submission that is waiting for the user's confirmation.
type UnconfirmedSubmission = RwSignal<Option<Submission>, LocalStorage>;

/// Handles the `submit` event of every form on the page that has `data-call`. It renders only the confirmation dialog.
#[island]
pub fn ApiForms(island_props: IslandProps) -> impl IntoView {
    island_props.set_api_user();
    let language = island_props.language;
    let unconfirmed: UnconfirmedSubmission = RwSignal::new_local(None);
    Effect::new(move || {
        prepare_forms();
        add_shortcut_listener(handle_shortcut);
        window_event_listener(leptos::ev::click, ignore_repeated_click);
        window_event_listener(leptos::ev::submit, move |event: SubmitEvent| {
            let submission = Submission::from_event(&event);
            if !submission.form.has_attribute("data-call") {
                return;
            }
            event.prevent_default();
            if submission.get_warning().is_some() {
                unconfirmed.set(Some(submission));
            } else {
                spawn_local(send_submission(submission, language));
            }
        });
    });
    render_reactive_view(move || render_confirmation(unconfirmed, language))
}

/// Renders the dialog that sends the `unconfirmed` submission, or returns `None` if there is none.
fn render_confirmation(unconfirmed: UnconfirmedSubmission, language: Language) -> Option<AnyView> {
    let submission = unconfirmed.get()?;
    let warning = submission.get_warning()?;
    let title = submission.get_action_label();
    let confirm_label = title.clone();
    let on_close = Callback::new(move |()| unconfirmed.set(None));
    let on_confirm = Callback::new(move |()| {
        if let Some(submission) = unconfirmed.get_untracked() {
            unconfirmed.set(None);
            spawn_local(send_submission(submission, language));
        }
    });
    let dialog = view! {
        <Dialog title confirm_label cancel_label=language.cancel() is_destructive=true on_confirm on_close>
            <p>{warning}</p>
        </Dialog>
    };
    Some(dialog.into_any())
}

/// Enables the submit buttons in `parent`. The server renders them disabled, so that the browser never submits a
/// password in a query string.
pub(super) fn enable_submit_buttons(parent: &Element) {
    for button in query_controls(parent, "[data-call] button") {
        button.set_disabled(false);
    }
}

/// Enables the forms, and restores their unsent text.
fn prepare_forms() {
    let Some(main) = find_element("main") else {
        return;
    };
    enable_submit_buttons(&main);
    for form in query_controls(&main, "[data-persist]") {
        restore_form_state(&form);
    }
    window_event_listener(leptos::ev::input, |event| {
        if let Ok(Some(form)) = event_target::<Element>(&event).closest("[data-persist]") {
            store_form_state(&form);
        }
    });
}

/// Cancels the second click of a double click. After a fast response, it would hit a cleared form or another row.
fn ignore_repeated_click(event: MouseEvent) {
    let button = event_target::<Element>(&event).closest("[data-call] button");
    if event.detail() > 1 && matches!(button, Ok(Some(_))) {
        event.prevent_default();
    }
}

/// Sends `submission` and shows its outcome. Does nothing while an earlier request of its form is in flight.
async fn send_submission(submission: Submission, language: Language) {
    let form = &submission.form;
    if form.has_attribute("aria-busy") {
        return;
    }
    _ = form.set_attribute("aria-busy", "true");
    clear_outcome(form);
    store_form_state(form);
    let sent_state = read_form_state(form);

    let mut request = build_request(&submission);
    if let Some(nonce) = get_or_create_nonce(form) {
        request = request.with_content_key(&nonce);
    }
    match request.fetch_text(language).await {
        Ok(body) => handle_success(
            &submission,
            &sent_state,
            &serde_json::from_str(&body).unwrap_or_default(),
        ),
        Err(problem) => show_error(form, &problem),
    }
    _ = form.remove_attribute("aria-busy");
}
