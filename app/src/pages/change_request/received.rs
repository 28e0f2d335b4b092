//! The form that logs a request as received, for someone to key later.

use chrono::NaiveDate;
use domain::{
    api::MaskedPolicy,
    i18n::Language,
    policy::{Channel, VerificationMethod},
};
use leptos::prelude::*;

use crate::{
    pages::{
        controls::{
            FormOptions, OnSuccess, render_api_form_with, render_assignee_field, render_input, render_select_field,
            render_submit_button, render_textarea,
        },
        layout::PageLayout,
        verification::render_verification_panel,
    },
    widgets::prepend_blank_option,
};

/// Returns the page that logs a request about `policy`. `today` is the default date of receipt.
pub fn render_received_request_page(layout: PageLayout, policy: MaskedPolicy, today: NaiveDate) -> String {
    let language = layout.language;
    let heading = language.log_request_heading();
    let policy_path = policy.number.to_url_path();
    let owner_name = &policy.sections.basic.data.owner.name;
    let subtitle = [policy.number.as_str(), owner_name].join(" · ");
    layout.render_page_with_forms(&[heading, policy.number.as_str()].join(" · "), || {
        let route = format!("POST {policy_path}/change-requests");
        let options = FormOptions {
            is_idempotent: true,
            persist_key: Some(format!("received-{}", policy.number)),
        };
        let buttons = view! {
            <div class="row">
                <a class="button align-end" href=policy_path>{language.cancel()}</a>
                {render_submit_button("primary", language.log_request_button(), None)}
            </div>
        };
        let contents = vec![
            view! { <p class="muted">{language.log_request_text()}</p> }.into_any(),
            render_textarea(
                language.log_request_description(),
                "description",
                "request-description",
                "",
            ),
            view! { <div class="fields">{render_fields(owner_name, today, language)}</div> }.into_any(),
            buttons.into_any(),
        ];
        let form = render_api_form_with(
            "form",
            route,
            OnSuccess::Navigate("/change-requests/"),
            options,
            contents,
        );
        view! {
            <header class="title"><h1>{heading}</h1><p class="muted">{subtitle}</p></header>
            <div class="request-columns">
                <section class="card" aria-label=heading>{form}</section>
                <aside>{render_verification_panel(&policy.number, language)}</aside>
            </div>
        }
        .into_any()
    })
}

fn render_fields(owner_name: &str, today: NaiveDate, language: Language) -> Vec<AnyView> {
    let build_name = |field: &str| format!(r#"["intake","{field}"]"#);
    let channels = prepend_blank_option(language.choose(), Channel::list_options(language));
    let methods = prepend_blank_option(language.choose(), VerificationMethod::list_options(language));
    vec![
        render_input(language.intake_applicant(), build_name("applicant"), "text", owner_name),
        render_select_field(language.intake_channel(), build_name("channel"), channels, ""),
        render_select_field(language.intake_verification(), build_name("verification"), methods, ""),
        render_input(language.intake_signed_on(), build_name("signed_on"), "text", ""),
        render_input(
            language.intake_received_on(),
            build_name("received_on"),
            "text",
            today.to_string(),
        ),
        render_assignee_field(language.log_request_assignee(), "assignee", language),
    ]
}
