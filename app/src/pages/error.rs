//! The page for a request that failed.

use domain::api::{ErrorCode, Problem};
use leptos::prelude::*;

use super::layout::PageLayout;

/// Returns a page with the status and the message of `problem`, and a retry link if it is transient.
pub fn render_error_page(layout: PageLayout, problem: Problem) -> String {
    let language = layout.language;
    let retry_link = problem
        .code
        .is_transient()
        .then(|| view! { <a class="button" href=layout.current_path.clone()>{language.try_again()}</a> });
    // Without PostgreSQL the navigation bar has no account menu, but signing out still works.
    let sign_out_form = (problem.code == ErrorCode::DatabaseUnavailable)
        .then(|| view! { <form method="post" action="/sign-out"><button>{language.sign_out()}</button></form> });
    layout.render_page(&problem.status.to_string(), || {
        view! {
            <section class="card standalone">
                <h1>{problem.status}</h1>
                <p>{problem.detail}</p>
                <p class="row">
                    {retry_link}
                    <a class="button primary" href="/policies">{language.back_to_policies()}</a>
                </p>
                {sign_out_form}
            </section>
        }
        .into_any()
    })
}
