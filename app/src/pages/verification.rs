//! The panel in which an agent checks a caller's answer against the policy.

use domain::{
    api::{VerifiedDetail, VerifiedParty},
    i18n::Language,
    values::PolicyNumber,
};
use leptos::prelude::*;

use super::controls::{OnSuccess, render_api_form, render_input, render_select_field, render_submit_button};

/// Renders the collapsed panel of the policy `number`. Its page needs the `ApiForms` island.
pub(super) fn render_verification_panel(number: &PolicyNumber, language: Language) -> AnyView {
    let parties = VerifiedParty::list_options(language);
    let details = VerifiedDetail::list_options(language);
    let controls = vec![
        render_select_field(language.caller_party(), "party", parties, ""),
        render_select_field(language.verified_detail(), "method", details, ""),
        render_input(language.caller_answer(), "value", "text", ""),
        render_submit_button("", language.check_answer(), None),
    ];
    let route = format!("POST {}/verifications", number.to_url_path());
    view! {
        <details class="card verification">
            <summary>{language.verify_caller()}</summary>
            {render_api_form("form", route, OnSuccess::ShowResult("matches"), controls)}
        </details>
    }
    .into_any()
}
