//! The summary of a policy as of a date or an endorsement.

use chrono::{DateTime, NaiveDate, Utc};
use domain::{
    api::{FieldError, MaskedPolicy},
    i18n::Language,
    policy::{Policy, Section, ValidationContext},
    values::PolicyNumber,
};
use leptos::prelude::*;

use super::toolbar::render_toolbar;
use crate::{
    components::section_summary::{SummaryContext, format_policy_subtitle, render_section_summary},
    islands::static_page_islands::PrintButton,
    pages::{layout::PageLayout, query_field::QueryField},
    widgets::render_status_badge,
};

/// Which state of a policy a summary shows.
#[derive(Clone, Copy)]
pub enum SummaryDate {
    /// The state that was in effect on this date.
    On(NaiveDate),
    /// The state before the first endorsement.
    AtIssue,
    /// The state after the given policy's latest endorsement, which took effect on this date.
    AfterLatestEndorsement(NaiveDate),
}

/// Returns the summary in `result`, or the errors of the date if it is `Err`. `date_text` is the requested date; if it
/// is empty, the user came to enter one, and its input gets the focus.
pub fn render_summary_page(
    layout: PageLayout,
    number: &PolicyNumber,
    date_text: Option<String>,
    result: Result<(MaskedPolicy, SummaryDate), Vec<FieldError>>,
) -> String {
    let language = layout.language;
    let now = layout.now;
    let title = [language.policy_summary(), number.as_str()].join(" · ");
    layout.render_page(&title, || {
        let errors = result.as_ref().err().map_or_default(Vec::as_slice);
        let actions = view! {
            {render_date_form(number, date_text, errors, language)}
            <PrintButton language />
        };
        let document = match &result {
            Ok((policy, date)) => render_document(policy, *date, now, language),
            Err(_) => view! { <h1 class="visually-hidden">{language.policy_summary()}</h1> }.into_any(),
        };
        view! { {render_toolbar(number, actions.into_any(), language)}{document} }.into_any()
    })
}

fn render_date_form(
    number: &PolicyNumber,
    date_text: Option<String>,
    errors: &[FieldError],
    language: Language,
) -> AnyView {
    let date_field = QueryField {
        name: "on",
        label: language.as_of_date(),
        placeholder: language.date_hint(),
        autofocus: date_text.as_deref() == Some("") || !errors.is_empty(),
        value: date_text.unwrap_or_default(),
    };
    view! {
        <form class="filters" action=number.to_url_path() + "/summary">
            {date_field.render_field(errors)}
            <button>{language.view()}</button>
        </form>
    }
    .into_any()
}

fn render_document(policy: &Policy, date: SummaryDate, now: DateTime<Utc>, language: Language) -> AnyView {
    let (today, caption) = match date {
        SummaryDate::On(date) => (date, language.as_of(language.format_date(date))),
        SummaryDate::AtIssue => (policy.issued_on, language.as_at_issue().to_owned()),
        SummaryDate::AfterLatestEndorsement(date) => {
            (date, language.after_endorsement(policy.latest_endorsement_number))
        }
    };
    let validation_context = ValidationContext {
        today,
        ..policy.build_validation_context(now)
    };
    let context = SummaryContext {
        policy,
        validation_context,
        language,
        can_reveal: false,
    };
    let sections: Vec<AnyView> = Section::ALL
        .into_iter()
        .map(|section| render_section(context, section))
        .collect();
    view! {
        <article class="print-document">
            <header>
                <div class="row">
                    <h1>{language.policy_summary()}</h1>
                    {render_status_badge(policy.status, language)}
                    <b class="align-end">{caption}</b>
                </div>
                <p class="muted">{format_policy_subtitle(policy, validation_context, language)}</p>
            </header>
            {sections}
        </article>
    }
    .into_any()
}

fn render_section(context: SummaryContext<'_>, section: Section) -> AnyView {
    let title = section.label(context.language);
    view! {
        <section aria-label=title>
            <h2>{title}</h2>
            {render_section_summary(context, section)}
        </section>
    }
    .into_any()
}
