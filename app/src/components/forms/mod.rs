//! The form of each section and of an endorsement's details, for editing and creating a policy.

mod basic;
mod beneficiaries;
mod binding;
mod change_signal;
mod clicks;
mod control;
mod coverage;
mod dialog_form;
mod endorsement_form;
mod field_group;
mod fields;
mod focus;
mod intake;
mod name_question;
mod rows;
mod section_form;

pub use binding::FormBinding;
pub use clicks::ignore_repeated_clicks;
pub use dialog_form::DialogForm;
use domain::{policy::Section, values::Money};
pub use endorsement_form::EndorsementForm;
pub use field_group::FieldGroup;
pub use focus::{focus_first_error, reveal_element};
use leptos::prelude::*;
pub use section_form::SectionForm;

/// Renders the fields of `form`. `sum_insured` is the amount that the beneficiaries share.
pub fn render_section_form(form: SectionForm, sum_insured: Memo<Money>) -> AnyView {
    match form.section {
        Section::Basic => basic::render_basic_form(form),
        Section::Beneficiaries => beneficiaries::render_beneficiaries_form(form, sum_insured),
        Section::Coverage => coverage::render_coverage_form(form),
    }
}

/// Renders the buttons that add a row to `form`. Returns `None` for a section without rows.
pub fn render_add_buttons(form: SectionForm) -> Option<AnyView> {
    match form.section {
        Section::Basic => None,
        Section::Beneficiaries => Some(beneficiaries::render_add_buttons(form.binding)),
        Section::Coverage => Some(coverage::render_add_button(form)),
    }
}
