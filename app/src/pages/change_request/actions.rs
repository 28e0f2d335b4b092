//! The forms with which an approver decides a request, and its author revises or withdraws it.

use domain::{
    api::{ChangeRequest, ChangeRequestDetails, RequestState},
    i18n::Language,
};
use leptos::prelude::*;

use super::{NEXT_REQUEST_PREFIX, render_key_hint};
use crate::{
    islands::request_watcher::REASON_FIELD_ID,
    pages::controls::{
        FormOptions, OnSuccess, render_api_form, render_api_form_with, render_confirmed_button, render_hidden_number,
        render_textarea,
    },
    widgets::render_card,
};

const OPEN_NEXT_REQUEST: OnSuccess = OnSuccess::Navigate(NEXT_REQUEST_PREFIX);
const REASON_CONTROLS_SELECTOR: &str = ".return-form :is(textarea, :checked)";

/// Renders the approver's forms, or returns `None` if the user may not decide the request now.
pub(super) fn render_decision_card(details: &ChangeRequestDetails, language: Language) -> Option<AnyView> {
    if !details.can_decide {
        return None;
    }
    let forms = vec![
        render_approval_form(&details.request, language),
        render_return_form(&details.request, language),
    ];
    Some(render_card(language.decision_heading(), forms.into_any()))
}

/// The checkbox is required and starts unchecked on every page. So a held key, a double press or a double click that
/// carries over to the next request can't approve it. Enter in the checkbox submits the form; no letter does, since
/// a user may type a word while the focus is outside the reason. For the same cause the checkbox is
/// `data-isolated`, and an approval needs confirmation while a reason is entered.
fn render_approval_form(request: &ChangeRequest, language: Language) -> AnyView {
    let controls = view! {
        <label class="checkbox">
            <input
                type="checkbox"
                required
                autocomplete="off"
                data-shortcut="a"
                data-isolated=""
                aria-keyshortcuts="a"
            />
            {language.decision_checked(request.revision)}
            {render_key_hint("a")}
        </label>
        <button
            class="primary align-end"
            data-confirm=language.approval_with_reason_warning()
            data-confirm-if=REASON_CONTROLS_SELECTOR
            data-confirm-label=language.approve_button()
            disabled
        >
            {language.approve_button()}
            {render_key_hint("Enter")}
        </button>
    };
    let contents = vec![render_hidden_number("revision", request.revision), controls.into_any()];
    render_api_form(
        "row padded request-action",
        build_route(request, "approval"),
        OPEN_NEXT_REQUEST,
        contents,
    )
}

fn render_return_form(request: &ChangeRequest, language: Language) -> AnyView {
    let reason_field = render_textarea(language.decision_reason_label(), "reason", REASON_FIELD_ID, "");
    let buttons = view! {
        <div class="row request-action">
            <label class="muted" for=REASON_FIELD_ID data-shortcut="r" aria-hidden="true">
                {language.type_reason_hint()}
                {render_key_hint("r")}
            </label>
            <button class="align-end" aria-keyshortcuts="Control+Enter" disabled>
                {language.return_button()}
                {render_key_hint("Ctrl Enter")}
            </button>
            <button
                class="danger"
                data-call=build_route(request, "rejection")
                data-then=NEXT_REQUEST_PREFIX
                data-confirm=language.reject_warning(request.number)
                disabled
            >
                {language.reject_button()}
            </button>
        </div>
    };
    let options = FormOptions {
        persist_key: Some(format!("decision-{}", request.id)),
        ..FormOptions::default()
    };
    let contents = vec![
        render_hidden_number("revision", request.revision),
        render_usual_items(language),
        reason_field,
        buttons.into_any(),
    ];
    render_api_form_with(
        "form return-form",
        build_route(request, "return"),
        OPEN_NEXT_REQUEST,
        options,
        contents,
    )
}

/// Renders a checkbox for each usual reason. `RequestWatcher` adds the line of a checked one to the reason.
fn render_usual_items(language: Language) -> AnyView {
    let lines = [
        language.missing_signed_form(),
        language.missing_identity_copy(),
        language.missing_consent(),
        language.missing_relationship_proof(),
        language.unreadable_scan(),
        language.keyed_incorrectly(),
    ];
    let mut checkboxes = Vec::new();
    for (line, key) in lines.into_iter().zip(["1", "2", "3", "4", "5", "6"]) {
        let checkbox = view! {
            <label class="checkbox">
                <input type="checkbox" autocomplete="off" data-line=line data-shortcut=key aria-keyshortcuts=key />
                {line}
                {render_key_hint(key)}
            </label>
        };
        checkboxes.push(checkbox.into_any());
    }
    let label = language.usual_missing_items();
    view! { <div class="usual-items request-action" role="group" aria-label=label>{checkboxes}</div> }.into_any()
}

/// Renders the buttons that key, revise and withdraw the request, as far as the user may.
pub(super) fn render_author_actions(details: &ChangeRequestDetails, language: Language) -> AnyView {
    let request = &details.request;
    let mut actions = Vec::new();
    if details.can_revise {
        actions.push(render_revise_action(request, language));
    }
    if request.state == RequestState::PendingApproval && !details.can_decide {
        actions.push(view! { <p class="muted">{language.awaits_second_person()}</p> }.into_any());
    }
    if details.can_withdraw {
        let warning = language.withdraw_request_warning(request.number);
        let button = render_confirmed_button(language.withdraw_request_button(), warning, None);
        let route = build_route(request, "withdrawal");
        actions.push(render_api_form("row align-end", route, OnSuccess::Reload, vec![button]));
    }
    view! { <div class="row author-actions request-action">{actions}</div> }.into_any()
}

/// A request that changes sections is first copied to the user's drafts. Any other needs only the link.
fn render_revise_action(request: &ChangeRequest, language: Language) -> AnyView {
    let editor_url = format!("{}?request={}", request.policy.to_url_path(), request.id);
    let label = match request.state {
        RequestState::Received => language.key_change_button(),
        _ => language.revise_button(),
    };
    if request.sections.is_empty() {
        return view! { <a class="button primary" href=editor_url>{label}</a> }.into_any();
    }
    view! {
        <form class="row" data-call=build_route(request, "drafts") data-then=editor_url>
            <button class="primary" disabled>{label}</button>
            <output></output>
        </form>
    }
    .into_any()
}

fn build_route(request: &ChangeRequest, action: &str) -> String {
    format!("POST /change-requests/{}/{action}", request.id)
}
