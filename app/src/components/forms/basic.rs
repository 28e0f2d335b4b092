//! The form for the owner and the insured.

use domain::{editor::Input, form::FieldPath, policy::Relation};
use leptos::prelude::*;

use super::{field_group::FieldGroup, name_question::render_name_question, section_form::SectionForm};
use crate::{
    browser::island_context::use_language,
    widgets::{render_checkbox, render_reactive_view},
};

const RELATION_FIELD: &str = "owner_relation";

/// Renders the owner's fields, and the insured's unless the owner is the insured.
pub(super) fn render_basic_form(form: SectionForm) -> AnyView {
    let language = use_language();
    let binding = form.binding;
    let group = FieldGroup::new(binding, None);
    let relation = group.create_text_memo(RELATION_FIELD);
    let is_same_person = Memo::new(move |_| *relation.read() == Relation::Oneself.code());
    let on_toggle = Callback::new(move |is_checked: bool| binding.on_input.run(Input::OwnerIsInsured(is_checked)));

    let relation_field =
        render_reactive_view(move || (!is_same_person.get()).then(|| group.render_field(RELATION_FIELD)));
    let insured_fields = render_reactive_view(move || {
        if is_same_person.get() {
            return None;
        }
        Some(untrack(|| {
            render_party_fields(form, group, "insured.", language.insured())
        }))
    });
    view! {
        {render_party_fields(form, group, "owner.", language.owner())}
        <div class="fields">
            {render_checkbox(language.same_person().to_owned(), is_same_person, on_toggle)}
            {relation_field}
        </div>
        {insured_fields}
    }
    .into_any()
}

/// Renders the fields whose names start with `field_prefix`.
fn render_party_fields(form: SectionForm, group: FieldGroup, field_prefix: &str, title: &'static str) -> AnyView {
    let mut fields = Vec::new();
    for field in form.binding.schema.fields {
        if field.name.starts_with(field_prefix) {
            fields.push(group.render_field(field.name));
        }
    }
    let name_question = render_name_question(form, FieldPath::new(None, [field_prefix, "name"].concat()));
    view! {
        <fieldset>
            <legend>{title}</legend>
            <div class="fields">{fields}</div>
            {name_question}
        </fieldset>
    }
    .into_any()
}
