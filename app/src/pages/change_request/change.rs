//! The latest revision of a request: its differences, date, premium, consents and reason.

use chrono::NaiveDate;
use domain::{
    api::{ChangeRequest, Permission, RequestState, Role},
    i18n::Language,
    policy::{ChangeKind, Difference, Policy},
    presentation::FormattedChange,
};
use leptos::prelude::*;

use crate::{
    components::timeline::render_endorsement_link,
    pages::{
        controls::{OnSuccess, render_api_form, render_hidden_number, render_submit_button},
        print::list_premium_figures,
    },
    widgets::{Tone, render_badge, render_description_item, render_table, render_table_row, render_with_subtitle},
};

/// Renders what `request` would change in `policy`. Until it is keyed, that is only the applicant's description.
pub(super) fn render_change_card(
    request: &ChangeRequest,
    policy: &Policy,
    today: NaiveDate,
    role: Role,
    language: Language,
) -> AnyView {
    let title = language.requested_change();
    let mut revision_badge = None;
    let contents = if request.revision == 0 {
        view! { <p class="padded multiline-text">{request.reason.clone()}</p> }.into_any()
    } else {
        revision_badge = Some(render_badge(Tone::Neutral, language.revision_label(request.revision)));
        view! {
            {render_changes(request, language)}
            {render_reveal_form(request, role, language)}
            <dl>{render_terms(request, policy, today, language)}</dl>
        }
        .into_any()
    };
    view! {
        <section class="card requested-change" aria-label=title>
            <header><h2>{title}</h2>{revision_badge}</header>
            {contents}
        </section>
    }
    .into_any()
}

fn render_changes(request: &ChangeRequest, language: Language) -> AnyView {
    let mut changes: Vec<FormattedChange> = request
        .differences
        .iter()
        .map(|difference| difference.format_change(language))
        .collect();
    if let Some(status) = request.status {
        changes.push(FormattedChange::from_status(status.before, status.after, language));
    }
    let mut rows = Vec::new();
    for change in changes {
        rows.push(render_table_row(vec![
            (
                "",
                render_with_subtitle(change.subject.into_any(), change.section.to_owned()),
            ),
            ("muted", change.before.into_any()),
            ("new-value", change.after.into_any()),
        ]));
    }
    let columns = [
        (language.item_changed(), ""),
        (language.before(), ""),
        (language.after(), ""),
    ];
    render_table(&columns, rows.into_any())
}

/// Renders the button that reveals the revision's new identity numbers. Returns `None` if it has none, or if `role`
/// may not decide requests.
fn render_reveal_form(request: &ChangeRequest, role: Role, language: Language) -> Option<AnyView> {
    if !role.has_permission(Permission::DecideRequests) || !request.differences.iter().any(sets_identity_number) {
        return None;
    }
    let contents = vec![
        render_hidden_number("revision", request.revision),
        render_submit_button("", language.reveal_new_identities(), None),
        view! { <span class="muted">{language.reveal_audit_hint()}</span> }.into_any(),
    ];
    let route = format!("POST /change-requests/{}/reveals", request.id);
    Some(render_api_form(
        "row padded reveal-form",
        route,
        OnSuccess::ShowResult("found"),
        contents,
    ))
}

fn sets_identity_number(difference: &Difference) -> bool {
    const NUMBER_FIELD: &str = "identity.number";
    match difference.change {
        ChangeKind::Changed => difference.field.ends_with(NUMBER_FIELD) && !difference.after.is_empty(),
        ChangeKind::Added => !difference.fields.get_text(NUMBER_FIELD).is_empty(),
        ChangeKind::Removed | ChangeKind::Reordered => false,
    }
}

fn render_date_badge(date: NaiveDate, today: NaiveDate, language: Language) -> AnyView {
    if date < today {
        render_badge(Tone::Warning, language.backdated_badge())
    } else {
        render_badge(Tone::Info, language.future_date_badge())
    }
}

fn render_terms(request: &ChangeRequest, policy: &Policy, today: NaiveDate, language: Language) -> Vec<AnyView> {
    let render_item = |class, label, text: String| render_description_item(class, label, text.into_any());
    let mut items = Vec::new();
    match request.effective_on {
        Some(date) => {
            let badge = (request.state.is_open() && date != today).then(|| render_date_badge(date, today, language));
            let value = view! { {language.format_date(date)}" "{badge} };
            items.push(render_description_item("", language.effective_on(), value.into_any()));
        }
        // The endorsement has the date.
        None if request.state == RequestState::Committed => {}
        None => {
            let text = language.effective_when_applied().to_owned();
            items.push(render_item("", language.effective_on(), text));
        }
    }
    if let Some(premium) = request.premium {
        let last_change_date = policy.jurisdiction.get_today(request.updated_at);
        let effective_on = request.effective_on.unwrap_or(last_change_date);
        for (label, text) in list_premium_figures(premium, effective_on, policy.currency, language) {
            items.push(render_item("", label, text));
        }
    }
    if let Some(number) = request.reverses {
        let link = render_endorsement_link(&request.policy, number, language);
        items.push(render_description_item("", language.change_type_reversal(), link));
    }
    let mut consenters = request.consenting_names.clone();
    if let Some(name) = &request.consenting_insured {
        consenters.insert(0, language.with_remark(name, language.insured()));
    }
    if !consenters.is_empty() {
        items.push(render_item(
            "wide",
            language.consents(),
            consenters.join(language.list_separator()),
        ));
    }
    if let Some(reason) = request.reason.clone() {
        items.push(render_item("wide", language.reason(), reason));
    }
    items
}
