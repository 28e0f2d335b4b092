//! The form for the base cover and its riders.

use domain::{
    form::RowId,
    policy::{ItemRole, SectionData},
};
use leptos::prelude::*;

use super::{
    change_signal::create_change_signal,
    field_group::FieldGroup,
    fields::render_derived_field,
    rows::{add_row, render_list_errors, render_remove_button},
    section_form::SectionForm,
};
use crate::{
    browser::island_context::use_language,
    widgets::{render_button, render_keyed_list, render_reactive_view},
};

/// Renders the payment frequency, the total premium and one row for each item.
pub(super) fn render_coverage_form(form: SectionForm) -> AnyView {
    let binding = form.binding;
    let row_ids = Memo::new(move |_| {
        let draft = binding.draft.read();
        draft.form.rows.iter().map(|row| row.id).collect::<Vec<RowId>>()
    });
    let total_premium = Memo::new(move |_| {
        let SectionData::Coverage(coverage) = &form.parsed_section.read().data else {
            return String::new();
        };
        let validation_context = form.validation_context.get();
        let premium = coverage.get_current_premium(validation_context);
        premium.amount.format_amount(validation_context.currency)
    });
    view! {
        <div class="fields">
            {FieldGroup::new(binding, None).render_field("frequency")}
            {render_derived_field(use_language().total_premium(), total_premium)}
        </div>
        {render_keyed_list(row_ids, move |row_id| render_row(form, row_id))}
        {render_list_errors(binding, |_| None)}
    }
    .into_any()
}

/// Renders the button that adds a rider.
pub(super) fn render_add_button(form: SectionForm) -> AnyView {
    render_button("link", use_language().add_rider(), move || add_rider(form))
}

/// Adds a rider that starts today and ends with the base cover.
fn add_rider(form: SectionForm) {
    let rows = form.binding.draft.read_untracked().form.rows.clone();
    let base_row = rows.iter().find(|row| row.get_text("role") == ItemRole::Base.code());
    let today = form.validation_context.get_untracked().today.to_string();
    let values = [
        ("role", ItemRole::Rider.code()),
        ("starts_on", &today),
        ("ends_on", base_row.map_or("", |row| row.get_text("ends_on"))),
    ];
    add_row(form.binding, &values);
}

fn render_row(form: SectionForm, row_id: RowId) -> AnyView {
    let binding = form.binding;
    // A saved rider cannot be removed; it gets an end date instead.
    let is_removable = create_change_signal(move || {
        let draft = binding.draft.read();
        let saved_row = draft.base.data.find_row(row_id);
        saved_row.is_none_or(|row| row.get_text("role") != ItemRole::Rider.code())
    });
    let remove_button = render_reactive_view(move || is_removable.get().then(|| render_remove_button(binding, row_id)));
    view! {
        <div class="item" id=row_id.to_string()>
            <div class="fields">{FieldGroup::new(binding, Some(row_id)).render_all_fields()}</div>
            {remove_button}
        </div>
    }
    .into_any()
}
